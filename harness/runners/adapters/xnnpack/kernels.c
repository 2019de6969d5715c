// The runner for XNNPACK's operators.
#include "operator.h"
#include "type_sets.h"

#define AVERAGE "mode=avg layout=nhwc dilation=1x1 window!=global"
#define GLOBAL_AVERAGE "mode=avg window=global pad=0,0,0,0 dilation=1x1 "

// The library refuses other output encodings for logistic, tanh and softmax.
static const tw_adapter_entry entries[] = {
    {"xnn_maxpool_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=no dilation=1x1"},
    {"xnn_maxpool_f16", &tw_op_pool2d, F16, FLOAT_MAX "indices=no dilation=1x1"},
    {"xnn_maxpool_q8", &tw_op_pool2d, U8 | S8, BYTE_MAX "dilation=1x1"},
    {"xnn_maxpool_dilated_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=no dilation!=1x1"},
    {"xnn_maxpool_dilated_f16", &tw_op_pool2d, F16, FLOAT_MAX "indices=no dilation!=1x1"},
    {"xnn_maxpool_dilated_q8", &tw_op_pool2d, U8 | S8, BYTE_MAX "dilation!=1x1"},
    {"xnn_argmaxpool_f32", &tw_op_pool2d, F32, FLOAT_MAX "indices=yes dilation=1x1 clamp=-inf,inf"},
    {"xnn_avgpool_f32", &tw_op_pool2d, F32, AVERAGE},
    {"xnn_avgpool_qu8", &tw_op_pool2d, U8, AVERAGE},
    {"xnn_global_avgpool_f32", &tw_op_pool2d, F32, GLOBAL_AVERAGE},
    {"xnn_global_avgpool_f16", &tw_op_pool2d, F16, GLOBAL_AVERAGE "layout=nhwc"},
    {"xnn_global_avgpool_q8", &tw_op_pool2d, U8 | S8, GLOBAL_AVERAGE "layout=nhwc"},

    {"xnn_clamp_f32", &tw_op_activation, F32, "fn=relu|clamp"},
    {"xnn_clamp_f16", &tw_op_activation, F16, "fn=relu|clamp"},
    {"xnn_clamp_q8", &tw_op_activation, U8 | S8, "fn=relu|clamp requantized=no"},
    {"xnn_hard_swish_f32", &tw_op_activation, F32, "fn=hard_swish"},
    {"xnn_hard_swish_f16", &tw_op_activation, F16, "fn=hard_swish"},
    {"xnn_leaky_relu_f32", &tw_op_activation, F32, "fn=leaky_relu"},
    {"xnn_leaky_relu_f16", &tw_op_activation, F16, "fn=leaky_relu"},
    {"xnn_leaky_relu_qu8", &tw_op_activation, U8, "fn=leaky_relu"},
    {"xnn_logistic_f32", &tw_op_activation, F32, "fn=logistic"},
    {"xnn_logistic_qu8", &tw_op_activation, U8, "fn=logistic out_q=0.00390625,0"},
    {"xnn_logistic_qs8", &tw_op_activation, S8, "fn=logistic out_q=0.00390625,-128"},
    {"xnn_tanh_qu8", &tw_op_activation, U8, "fn=tanh out_q=0.0078125,128"},
    {"xnn_tanh_qs8", &tw_op_activation, S8, "fn=tanh out_q=0.0078125,0"},
    {"xnn_elu_f32", &tw_op_activation, F32, "fn=elu"},
    {"xnn_elu_qs8", &tw_op_activation, S8, "fn=elu"},

    {"xnn_floor_f32", &tw_op_floor, F32, NULL},
    {"xnn_copy", &tw_op_copy, TW_ALL_TYPES, NULL},
    {"xnn_reshape", &tw_op_reshape, TW_ALL_TYPES, NULL},
    {"xnn_pad", &tw_op_pad, TW_ALL_TYPES, NULL},
    {"xnn_convert_f32_f16", &tw_op_convert, F32, "out_type=f16"},
    {"xnn_convert_f16_f32", &tw_op_convert, F16, "out_type=f32"},
    {"xnn_quantize", &tw_op_convert, F32, "out_type=qu8|qs8"},
    {"xnn_dequantize", &tw_op_convert, U8 | S8, "out_type=f32"},

    {"xnn_add_f32", &tw_op_add, F32, NULL},
    {"xnn_add_f16", &tw_op_add, F16, NULL},
    {"xnn_add_q8", &tw_op_add, U8 | S8, NULL},
    {"xnn_mul_f32", &tw_op_mul, F32, NULL},
    {"xnn_mul_f16", &tw_op_mul, F16, NULL},
    {"xnn_mul_q8", &tw_op_mul, U8 | S8, NULL},
    {"xnn_softmax_f32", &tw_op_softmax, F32, "beta=1"},
    {"xnn_softmax_qu8", &tw_op_softmax, U8, "beta=1 out_q=0.00390625,0"},
    {"xnn_fully_connected_f32", &tw_op_fully_connected, F32, NULL},
    {"xnn_fully_connected_f16", &tw_op_fully_connected, F16, NULL},
    {"xnn_fully_connected_q8", &tw_op_fully_connected, U8 | S8, NULL},
    {"xnn_conv2d_f32", &tw_op_conv2d, F32, NULL},
    {"xnn_conv2d_f16", &tw_op_conv2d, F16, NULL},
    {"xnn_conv2d_q8", &tw_op_conv2d, U8 | S8, NULL},
};

static void install(tw_kernel *kernel) {
    const tw_op *op = kernel->op;
    if (op == &tw_op_pool2d) {
        tw_xnn_install_pool2d(kernel);
    } else if (op == &tw_op_pad) {
        tw_xnn_install_pad(kernel);
    } else if (op == &tw_op_add || op == &tw_op_mul) {
        tw_xnn_install_binary(kernel);
    } else if (op == &tw_op_fully_connected) {
        tw_xnn_install_fully_connected(kernel);
    } else if (op == &tw_op_conv2d) {
        tw_xnn_install_conv2d(kernel);
    } else {
        tw_xnn_install_rows(kernel);
    }
}

static void complete(tw_kernel *kernel) {
    install(kernel);
    kernel->state_size = sizeof(tw_xnn_operator);
    kernel->release = tw_xnn_release;
    kernel->limits = TW_SIMPLE;
    tw_xnn_declare_contract(kernel);
}

int main(int argc, char **argv) {
    return tw_xnn_main(argc, argv, entries, TW_COUNT(entries), complete);
}
