// The variants of fully_connected and conv2d. See docs/kernels/weighted.md.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_fully_connected_sme2;
extern const tw_kernel tw_fully_connected_sve2;
extern const tw_kernel tw_fully_connected_q8_i8mm;
extern const tw_kernel tw_fully_connected_q8_dotprod;
extern const tw_kernel tw_fully_connected_quantized;
extern const tw_kernel tw_fully_connected_f16_fp16fml;
extern const tw_kernel tw_fully_connected_bf16_bfmmla;
extern const tw_kernel tw_fully_connected_bf16_bfdot;
extern const tw_kernel tw_fully_connected_float;
extern const tw_kernel tw_fully_connected_f16_fp16;
extern const tw_kernel tw_conv2d_pointwise_q8_i8mm;
extern const tw_kernel tw_conv2d_pointwise_q8_dotprod;
extern const tw_kernel tw_conv2d_pointwise_quantized;
extern const tw_kernel tw_conv2d_pointwise_f16_fp16fml;
extern const tw_kernel tw_conv2d_pointwise_bf16_bfmmla;
extern const tw_kernel tw_conv2d_pointwise_float;
extern const tw_kernel tw_conv2d_pointwise_f16_fp16;
extern const tw_kernel tw_conv2d_depthwise_3x3_q8_dotprod;
extern const tw_kernel tw_conv2d_depthwise_3x3_quantized;
extern const tw_kernel tw_conv2d_depthwise_3x3_float;
extern const tw_kernel tw_conv2d_depthwise_3x3_f16_fp16;
extern const tw_kernel tw_conv2d_depthwise_q8_dotprod;
extern const tw_kernel tw_conv2d_depthwise_quantized;
extern const tw_kernel tw_conv2d_depthwise_float;
extern const tw_kernel tw_conv2d_depthwise_f16_fp16;
extern const tw_kernel tw_conv2d_general_q8_i8mm;
extern const tw_kernel tw_conv2d_general_q8_dotprod;
extern const tw_kernel tw_conv2d_general_quantized;
extern const tw_kernel tw_conv2d_general_f16_fp16fml;
extern const tw_kernel tw_conv2d_general_bf16_bfmmla;
extern const tw_kernel tw_conv2d_general_float;
extern const tw_kernel tw_conv2d_general_f16_fp16;
