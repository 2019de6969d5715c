// The runner for the operators of XNNPACK, as of November 2024.
#include "operator.h"
#include "type_sets.h"

#include <twincheck/ops/attention.h>
#include <twincheck/ops/block_matmul.h>
#include <twincheck/ops/matmul.h>
#include <twincheck/ops/reduce.h>
#include <twincheck/ops/rope.h>

#define AVERAGE "mode=avg layout=nhwc dilation=1x1"
#define UNCLAMPED "clamp=-inf,inf"
#define SUM "mode=sum|mean"
#define MATMUL "transpose=none|right"
#define ROPE "rank=3 pairs=halves width=all positions=none"
#define ATTENTION "rank=4 bias=no mask=no empty=any"
#define PER_ROW "offsets=no sub_scales=none block=row "
#define PER_BLOCK "offsets=no sub_scales=none block!=row block%32=0 K%block=0 scales=bf16 "
#define QD8 "dynamic=asymmetric dynamic_block=row dynamic_scales=f32"

// The library refuses another output encoding for softmax. With dynamic=none it scales the bias
// too.
static const tw_adapter_entry entries[] = {
    {"xnn_maxpool_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=no dilation=1x1"},
    {"xnn_maxpool_f16", &tw_op_pool2d, F16, FLOAT_MAX "indices=no dilation=1x1"},
    {"xnn_maxpool_q8", &tw_op_pool2d, U8 | S8, BYTE_MAX "dilation=1x1"},
    {"xnn_maxpool_dilated_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=no dilation!=1x1"},
    {"xnn_maxpool_dilated_f16", &tw_op_pool2d, F16, FLOAT_MAX "indices=no dilation!=1x1"},
    {"xnn_maxpool_dilated_q8", &tw_op_pool2d, U8 | S8, BYTE_MAX "dilation!=1x1"},
    {"xnn_argmaxpool_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=yes dilation=1x1 " UNCLAMPED},
    {"xnn_avgpool_f32", &tw_op_pool2d, F32, AVERAGE},
    {"xnn_avgpool_f16", &tw_op_pool2d, F16, AVERAGE},
    {"xnn_avgpool_qu8", &tw_op_pool2d, U8, AVERAGE},

    {"xnn_clamp_f32", &tw_op_activation, F32, "fn=relu|clamp"},
    {"xnn_clamp_f16", &tw_op_activation, F16, "fn=relu|clamp"},
    {"xnn_clamp_q8", &tw_op_activation, U8 | S8, "fn=relu|clamp requantized=no"},
    {"xnn_hard_swish_f32", &tw_op_activation, F32, "fn=hard_swish"},
    {"xnn_hard_swish_f16", &tw_op_activation, F16, "fn=hard_swish"},
    {"xnn_leaky_relu_f32", &tw_op_activation, F32, "fn=leaky_relu"},
    {"xnn_leaky_relu_f16", &tw_op_activation, F16, "fn=leaky_relu"},
    {"xnn_leaky_relu_q8", &tw_op_activation, U8 | S8, "fn=leaky_relu"},
    {"xnn_logistic_f32", &tw_op_activation, F32, "fn=logistic"},
    {"xnn_logistic_f16", &tw_op_activation, F16, "fn=logistic"},
    {"xnn_tanh_f32", &tw_op_activation, F32, "fn=tanh"},
    {"xnn_tanh_f16", &tw_op_activation, F16, "fn=tanh"},
    {"xnn_elu_f32", &tw_op_activation, F32, "fn=elu"},
    {"xnn_elu_f16", &tw_op_activation, F16, "fn=elu"},
    {"xnn_gelu_f32", &tw_op_activation, F32, "fn=gelu"},
    {"xnn_lookup_q8", &tw_op_activation, U8 | S8, "fn=hard_swish|logistic|tanh|elu|gelu"},

    {"xnn_floor_f32", &tw_op_floor, F32, NULL},
    {"xnn_floor_f16", &tw_op_floor, F16, NULL},
    {"xnn_copy", &tw_op_copy, TW_ALL_TYPES, NULL},
    {"xnn_pad", &tw_op_pad, TW_ALL_TYPES, NULL},
    {"xnn_permute", &tw_op_permute, TW_ALL_TYPES, NULL},
    {"xnn_convert_f32_f16", &tw_op_convert, F32, "out_type=f16"},
    {"xnn_convert_f16_f32", &tw_op_convert, F16, "out_type=f32"},
    {"xnn_quantize", &tw_op_convert, F32, "out_type=qu8|qs8"},
    {"xnn_dequantize", &tw_op_convert, U8 | S8, "out_type=f32"},
    {"xnn_requantize_qu8", &tw_op_convert, U8, "out_type=qu8"},
    {"xnn_requantize_qs8", &tw_op_convert, S8, "out_type=qs8"},

    {"xnn_add_f32", &tw_op_add, F32, UNCLAMPED},
    {"xnn_add_f16", &tw_op_add, F16, UNCLAMPED},
    {"xnn_add_q8", &tw_op_add, U8 | S8, UNCLAMPED},
    {"xnn_mul_f32", &tw_op_mul, F32, UNCLAMPED},
    {"xnn_mul_f16", &tw_op_mul, F16, UNCLAMPED},
    {"xnn_mul_q8", &tw_op_mul, U8 | S8, UNCLAMPED},
    {"xnn_reduce_f32", &tw_op_reduce, F32, SUM},
    {"xnn_reduce_f16", &tw_op_reduce, F16, SUM},
    {"xnn_softmax_f32", &tw_op_softmax, F32, "beta=1"},
    {"xnn_softmax_f16", &tw_op_softmax, F16, "beta=1"},
    {"xnn_softmax_qu8", &tw_op_softmax, U8, "beta=1 out_q=0.00390625,0"},
    {"xnn_rope_f32", &tw_op_rope, F32, ROPE},
    {"xnn_rope_f16", &tw_op_rope, F16, ROPE},
    {"xnn_attention_f32", &tw_op_attention, F32, ATTENTION},
    {"xnn_attention_f16", &tw_op_attention, F16, ATTENTION},

    {"xnn_matmul_f32", &tw_op_matmul, F32, MATMUL},
    {"xnn_matmul_f16", &tw_op_matmul, F16, MATMUL},
    {"xnn_fully_connected_f32", &tw_op_fully_connected, F32, NULL},
    {"xnn_fully_connected_f16", &tw_op_fully_connected, F16, NULL},
    {"xnn_fully_connected_qu8", &tw_op_fully_connected, U8, NULL},
    {"xnn_fully_connected_qs8", &tw_op_fully_connected, S8, NULL},
    {"xnn_conv2d_f32", &tw_op_conv2d, F32, NULL},
    {"xnn_conv2d_f16", &tw_op_conv2d, F16, NULL},
    {"xnn_conv2d_qu8", &tw_op_conv2d, U8, NULL},
    {"xnn_conv2d_qs8", &tw_op_conv2d, S8, NULL},
    {"xnn_f32_qc8w", &tw_op_block_matmul, F32, PER_ROW "weights=s8 dynamic=none bias=no"},
    {"xnn_f32_qc4w", &tw_op_block_matmul, F32, PER_ROW "weights=s4 dynamic=none bias=no"},
    {"xnn_qd8_f32_qc8w", &tw_op_block_matmul, F32, PER_ROW "weights=s8 " QD8},
    {"xnn_qd8_f16_qc8w", &tw_op_block_matmul, F16, PER_ROW "weights=s8 " QD8},
    {"xnn_qd8_f32_qc4w", &tw_op_block_matmul, F32, PER_ROW "weights=s4 " QD8},
    {"xnn_qd8_f16_qc4w", &tw_op_block_matmul, F16, PER_ROW "weights=s4 " QD8},
    {"xnn_qd8_f32_qb4w", &tw_op_block_matmul, F32, PER_BLOCK "weights=s4 " QD8},
    {"xnn_qd8_f16_qb4w", &tw_op_block_matmul, F16, PER_BLOCK "weights=s4 " QD8},
};

static const struct {
    const tw_op *op;
    const tw_kernel *callbacks;
} families[] = {
    {&tw_op_pool2d, &tw_xnn_pool2d},
    {&tw_op_activation, &tw_xnn_unary},
    {&tw_op_floor, &tw_xnn_unary},
    {&tw_op_convert, &tw_xnn_unary},
    {&tw_op_copy, &tw_xnn_copy},
    {&tw_op_pad, &tw_xnn_pad},
    {&tw_op_permute, &tw_xnn_permute},
    {&tw_op_add, &tw_xnn_binary},
    {&tw_op_mul, &tw_xnn_binary},
    {&tw_op_reduce, &tw_xnn_reduce},
    {&tw_op_softmax, &tw_xnn_softmax},
    {&tw_op_rope, &tw_xnn_rope},
    {&tw_op_attention, &tw_xnn_attention},
    {&tw_op_matmul, &tw_xnn_matmul},
    {&tw_op_fully_connected, &tw_xnn_fully_connected},
    {&tw_op_conv2d, &tw_xnn_conv2d},
    {&tw_op_block_matmul, &tw_xnn_block_matmul},
};

static void complete(tw_kernel *kernel) {
    const tw_kernel entry = *kernel;
    for (size_t i = 0; i < TW_COUNT(families); i++) {
        if (families[i].op == entry.op) {
            *kernel = *families[i].callbacks;
        }
    }
    kernel->name = entry.name;
    kernel->op = entry.op;
    kernel->types = entry.types;
    kernel->where = entry.where;
    kernel->limits |= TW_WHOLE_WINDOW_ONLY | TW_NOT_IN_PLACE;
    if (kernel->release == NULL) {
        kernel->state_size = sizeof(tw_xnn_operator);
        kernel->release = tw_xnn_release;
    }
    tw_xnn_declare_contract(kernel);
    if (kernel->op == &tw_op_reduce) {
        kernel->contract.math = TW_MATH_F32; // it sums f16 in f32
    }
}

int main(int argc, char **argv) {
    return tw_xnn_main(argc, argv, entries, TW_COUNT(entries), complete);
}
