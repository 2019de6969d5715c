#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_softmax_f32_sve2;
extern const tw_kernel tw_softmax_lanes;
