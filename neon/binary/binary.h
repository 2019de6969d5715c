// add and mul. The map broadcasts, so each kernel is one loop over two contiguous inputs.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_add_fixed_point_q8;
extern const tw_kernel tw_add_f16_fp16;
extern const tw_kernel tw_add_lanes;
extern const tw_kernel tw_mul_f16_fp16;
extern const tw_kernel tw_mul_lanes;
