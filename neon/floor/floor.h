// FRINTM is exact for every input: huge values, -0, infinities and NaN.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_floor_f32_sve2;
extern const tw_kernel tw_floor_f32;
extern const tw_kernel tw_floor_f16_fp16;
extern const tw_kernel tw_floor_f16;
extern const tw_kernel tw_floor_bf16;
