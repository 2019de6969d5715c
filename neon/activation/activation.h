#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_activation_table_q8_sve2;
extern const tw_kernel tw_activation_table_q8;
extern const tw_kernel tw_activation_hard_swish_f16_fp16;
extern const tw_kernel tw_activation_clamp_f16_fp16;
// logistic, tanh and elu, which declare their error in units in the last place
extern const tw_kernel tw_activation_ulp_f32;
extern const tw_kernel tw_activation_ulp_f16;
extern const tw_kernel tw_activation_ulp_bf16;
// the other eight functions
extern const tw_kernel tw_activation_f32;
extern const tw_kernel tw_activation_f16;
extern const tw_kernel tw_activation_bf16;
extern const tw_kernel tw_activation_qs16;
