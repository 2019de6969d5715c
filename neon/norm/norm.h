#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_norm_float;
