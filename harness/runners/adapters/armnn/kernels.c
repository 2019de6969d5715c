// The runner for ArmNN's reference backend, CpuRef. Its layers have one code path for all types.
#include "complete.h"

#define NO_CLAMP "clamp=-inf,inf"
#define POOL "dilation=1x1 indices=no " NO_CLAMP " "

enum { FLOATS = TW_FLOAT_TYPES, QUANTIZED = TW_QUANTIZED_TYPES, REALS = TW_REAL_TYPES };

static const tw_adapter_entry entries[] = {
    {"armnn_maxpool_float", &tw_op_pool2d, FLOATS, POOL "mode=max init=lowest nan=ignore"},
    {"armnn_maxpool_quantized", &tw_op_pool2d, QUANTIZED, POOL "mode=max"},
    {"armnn_avgpool", &tw_op_pool2d, REALS, POOL "mode=avg"},
    {"armnn_l2pool", &tw_op_pool2d, REALS, POOL "mode=l2"},

    {"armnn_clamp", &tw_op_activation, REALS, "fn=relu|clamp"},
    {"armnn_hard_swish", &tw_op_activation, REALS, "fn=hard_swish"},
    {"armnn_leaky_relu", &tw_op_activation, REALS, "fn=leaky_relu"},
    {"armnn_logistic", &tw_op_activation, REALS, "fn=logistic"},
    {"armnn_tanh", &tw_op_activation, REALS, "fn=tanh"},
    {"armnn_elu", &tw_op_activation, REALS, "fn=elu"},

    {"armnn_floor", &tw_op_floor, FLOATS, NULL},
    {"armnn_copy", &tw_op_copy, TW_ALL_TYPES, NULL},
    {"armnn_pad", &tw_op_pad, REALS, NULL},
    {"armnn_fill", &tw_op_fill, FLOATS | TW_TYPE(TW_S32), NULL},
    {"armnn_permute", &tw_op_permute, REALS, NULL},
    {"armnn_reshape", &tw_op_reshape, TW_ALL_TYPES, NULL},
    // The library asserts that what it quantizes is not NaN.
    {"armnn_quantize", &tw_op_convert, REALS, "out_type=qu8|qs8|qs16 has_nan=no"},
    {"armnn_dequantize", &tw_op_convert, QUANTIZED, "out_type=f32|f16"},

    {"armnn_add", &tw_op_add, REALS, NO_CLAMP},
    {"armnn_mul", &tw_op_mul, REALS, NO_CLAMP},
    {"armnn_softmax", &tw_op_softmax, REALS & ~TW_TYPE(TW_QU8), NULL},
    // The optimizer replaces any other output encoding by this one, with a warning.
    {"armnn_softmax_qu8", &tw_op_softmax, TW_TYPE(TW_QU8), "out_q=0.00390625,0"},
    {"armnn_fully_connected", &tw_op_fully_connected, REALS, NO_CLAMP " per_channel=no"},
    {"armnn_conv2d", &tw_op_conv2d, REALS, NO_CLAMP " groups=1"},
    {"armnn_depthwise", &tw_op_conv2d, REALS, NO_CLAMP " groups>=2 shape1[3]=1"},
};

int main(int argc, char **argv) {
    return tw_adapter_main(argc, argv, entries, TW_COUNT(entries), tw_armnn_complete);
}
