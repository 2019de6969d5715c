// The list of variants, fastest first within each op. A product or a softmax in f16 follows a
// variant that takes all its problems, so that only tw_neon_select_math picks it.
#include <twincheck/neon.h>

#include "activation/activation.h"
#include "binary/binary.h"
#include "block_matmul/block_matmul.h"
#include "convert/convert.h"
#include "floor/floor.h"
#include "movement/movement.h"
#include "norm/norm.h"
#include "pool2d/pool2d.h"
#include "products/products.h"
#include "reduce/reduce.h"
#include "rope/rope.h"
#include "softmax/softmax.h"
#include "weighted/weighted.h"

// Each stands for an item of the list if the build has such kernels, and otherwise for nothing.
#ifdef __aarch64__
#define A64(kernel) &(kernel),
#else
#define A64(kernel)
#endif
#ifdef TW_HAS_SVE2
#define SVE2(kernel) &(kernel),
#else
#define SVE2(kernel)
#endif
#ifdef TW_HAS_SME2
#define SME2(kernel) &(kernel),
#else
#define SME2(kernel)
#endif

// clang-format off
const tw_kernel *const tw_neon_kernels[] = {
    // pool2d
    SVE2(tw_pool2d_channels_sve2)
    &tw_pool2d_max_f32,
    &tw_pool2d_max_f32_ignore_nan,
    A64(tw_pool2d_max_f16_fp16)
    &tw_pool2d_max_f16,
    &tw_pool2d_max_bf16,
    &tw_pool2d_max_qu8,
    &tw_pool2d_max_qs8,
    &tw_pool2d_max_qs16,
    &tw_pool2d_avg_f32,
    &tw_pool2d_avg_f16,
    &tw_pool2d_avg_bf16,
    &tw_pool2d_avg_qu8,
    &tw_pool2d_avg_qs8,
    &tw_pool2d_avg_qs16,
    &tw_pool2d_l2_f32,
    &tw_pool2d_l2_f16,
    &tw_pool2d_l2_bf16,
    &tw_pool2d_l2_qu8,
    &tw_pool2d_l2_qs8,
    &tw_pool2d_l2_qs16,
    &tw_pool2d_max_indices,

    // activation
    SVE2(tw_activation_table_q8_sve2)
    &tw_activation_table_q8,
    A64(tw_activation_hard_swish_f16_fp16)
    A64(tw_activation_clamp_f16_fp16)
    &tw_activation_ulp_f32,
    &tw_activation_ulp_f16,
    &tw_activation_ulp_bf16,
    &tw_activation_f32,
    &tw_activation_f16,
    &tw_activation_bf16,
    &tw_activation_qs16,

    // floor
    SVE2(tw_floor_f32_sve2)
    &tw_floor_f32,
    A64(tw_floor_f16_fp16)
    &tw_floor_f16,
    &tw_floor_bf16,

    // convert
    &tw_convert_table_q8,
    &tw_convert_lanes,

    // copy, pad, fill, permute, reshape
    &tw_copy_any,
    &tw_pad_any,
    &tw_fill_any,
    &tw_permute_any,
    &tw_reshape_any,

    // add, mul
    &tw_add_fixed_point_q8,
    A64(tw_add_f16_fp16)
    &tw_add_lanes,
    A64(tw_mul_f16_fp16)
    &tw_mul_lanes,

    // softmax
    SVE2(tw_softmax_f32_sve2)
    A64(tw_softmax_rows_f32)
    &tw_softmax_lanes,
    A64(tw_softmax_rows_f16_fp16)

    // norm, rope, reduce
    &tw_norm_float,
    A64(tw_rope_f16_fp16)
    &tw_rope_float,
    A64(tw_reduce_extreme_f16_fp16)
    &tw_reduce_float,
    &tw_reduce_quantized,

    // fully_connected, conv2d
    SME2(tw_fully_connected_sme2)
    SVE2(tw_fully_connected_sve2)
    A64(tw_fully_connected_q8_i8mm)
    A64(tw_fully_connected_q8_dotprod)
    &tw_fully_connected_quantized,
    A64(tw_fully_connected_f16_fp16fml)
    A64(tw_fully_connected_bf16_bfmmla)
    A64(tw_fully_connected_bf16_bfdot)
    A64(tw_fully_connected_float)
    A64(tw_fully_connected_f16_fp16)
    A64(tw_conv2d_pointwise_q8_i8mm)
    A64(tw_conv2d_pointwise_q8_dotprod)
    &tw_conv2d_pointwise_quantized,
    A64(tw_conv2d_pointwise_f16_fp16fml)
    A64(tw_conv2d_pointwise_bf16_bfmmla)
    A64(tw_conv2d_pointwise_float)
    A64(tw_conv2d_pointwise_f16_fp16)
    A64(tw_conv2d_depthwise_3x3_q8_dotprod)
    &tw_conv2d_depthwise_3x3_quantized,
    A64(tw_conv2d_depthwise_3x3_float)
    A64(tw_conv2d_depthwise_3x3_f16_fp16)
    A64(tw_conv2d_depthwise_q8_dotprod)
    &tw_conv2d_depthwise_quantized,
    A64(tw_conv2d_depthwise_float)
    A64(tw_conv2d_depthwise_f16_fp16)
    A64(tw_conv2d_general_q8_i8mm)
    A64(tw_conv2d_general_q8_dotprod)
    &tw_conv2d_general_quantized,
    A64(tw_conv2d_general_f16_fp16fml)
    A64(tw_conv2d_general_bf16_bfmmla)
    A64(tw_conv2d_general_float)
    A64(tw_conv2d_general_f16_fp16)

#ifdef __aarch64__
    // block_matmul
    SME2(tw_block_matmul_int4_sme2)
    &tw_block_matmul_i8mm,
    &tw_block_matmul_dotprod,
    &tw_block_matmul_any,

    // matmul, attention
    &tw_matmul_q8_dotprod,
    &tw_matmul_q8,
    &tw_matmul_f16_fp16fml,
    &tw_matmul_bf16_bfmmla,
    &tw_matmul_float,
    &tw_attention_f16_fp16fml,
    &tw_attention_bf16_bfmmla,
    &tw_attention_float,
#endif
};
// clang-format on

const size_t tw_neon_kernel_count = TW_COUNT(tw_neon_kernels);
