#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_softmax_f32_sve2;
extern const tw_kernel tw_softmax_rows_f32;
extern const tw_kernel tw_softmax_lanes;
extern const tw_kernel tw_softmax_rows_f16_fp16;
