#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_reduce_extreme_f16_fp16;
extern const tw_kernel tw_reduce_float;
extern const tw_kernel tw_reduce_quantized;
