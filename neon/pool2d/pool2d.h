#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_pool2d_channels_sve2;
extern const tw_kernel tw_pool2d_max_f32;
extern const tw_kernel tw_pool2d_max_f32_ignore_nan;
extern const tw_kernel tw_pool2d_max_f16_fp16;
extern const tw_kernel tw_pool2d_max_f16;
extern const tw_kernel tw_pool2d_max_bf16;
extern const tw_kernel tw_pool2d_max_qu8;
extern const tw_kernel tw_pool2d_max_qs8;
extern const tw_kernel tw_pool2d_max_qs16;
extern const tw_kernel tw_pool2d_avg_f32;
extern const tw_kernel tw_pool2d_avg_f16;
extern const tw_kernel tw_pool2d_avg_bf16;
extern const tw_kernel tw_pool2d_avg_qu8;
extern const tw_kernel tw_pool2d_avg_qs8;
extern const tw_kernel tw_pool2d_avg_qs16;
extern const tw_kernel tw_pool2d_l2_f32;
extern const tw_kernel tw_pool2d_l2_f16;
extern const tw_kernel tw_pool2d_l2_bf16;
extern const tw_kernel tw_pool2d_l2_qu8;
extern const tw_kernel tw_pool2d_l2_qs8;
extern const tw_kernel tw_pool2d_l2_qs16;
extern const tw_kernel tw_pool2d_max_indices;
