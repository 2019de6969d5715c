// The error of a convolution by Winograd's method, which follows the whole input tile.
#pragma once

#include <twincheck/reference.h>

// Widens the bounds of a conv2d whose results are set, if the contract's `winograd` applies to it.
void tw_ref_allow_winograd(const tw_ref_job *job);
