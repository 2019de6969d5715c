// The runner for Arm Compute Library's NEON functions, in the release that ACL_RELEASE names.
// Debian's builds have no f16 arithmetic.
#include "complete.h"
#include "type_sets.h"

#include <twincheck/ops/matmul.h>
#include <twincheck/ops/norm.h>
#include <twincheck/ops/reduce.h>

#define NO_CLAMP "clamp=-inf,inf"
#define POOL "dilation=1x1 " NO_CLAMP " "
#define MAX POOL "mode=max "
#if ACL_RELEASE >= 24
#define FLOAT_MAX MAX "nan=propagate "
#define WINOGRAD "shape1[1]=1|3|5 shape1[2]=1|3|5"
#else
#define FLOAT_MAX MAX "nan=propagate init=lowest "
#define WINOGRAD "shape[3]>=16 shape1[1]=1|3|5|7 shape1[2]=1|3|5|7"
#endif
#define AVERAGE POOL "mode=avg "

// The library refuses other output encodings for logistic, tanh and softmax.
static const tw_adapter_entry entries[] = {
    {"acl_maxpool_nchw_f32", &tw_op_pool2d, F32, FLOAT_MAX "layout=nchw indices=no"},
    {"acl_maxpool_nhwc_f32", &tw_op_pool2d, F32, FLOAT_MAX "layout=nhwc indices=no"},
    {"acl_maxpool_nchw_q8", &tw_op_pool2d, U8 | S8, MAX "layout=nchw indices=no"},
    {"acl_maxpool_nhwc_q8", &tw_op_pool2d, U8 | S8, MAX "layout=nhwc indices=no"},
    {"acl_argmaxpool_nchw_f32", &tw_op_pool2d, F32, FLOAT_MAX "layout=nchw indices=yes window=2x2"},
    {"acl_argmaxpool_nhwc_f32", &tw_op_pool2d, F32, FLOAT_MAX "layout=nhwc indices=yes window=2x2"},
    {"acl_avgpool_nchw_f32", &tw_op_pool2d, F32, AVERAGE "layout=nchw"},
    {"acl_avgpool_nhwc_f32", &tw_op_pool2d, F32, AVERAGE "layout=nhwc"},
    {"acl_avgpool_nchw_qu8", &tw_op_pool2d, U8, AVERAGE "layout=nchw"},
    {"acl_avgpool_nhwc_qu8", &tw_op_pool2d, U8, AVERAGE "layout=nhwc"},
    {"acl_avgpool_nchw_qs8", &tw_op_pool2d, S8, AVERAGE "layout=nchw"},
    {"acl_avgpool_nhwc_qs8", &tw_op_pool2d, S8, AVERAGE "layout=nhwc"},
    {"acl_l2pool_nchw_f32", &tw_op_pool2d, F32, POOL "mode=l2 layout=nchw"},
    {"acl_l2pool_nhwc_f32", &tw_op_pool2d, F32, POOL "mode=l2 layout=nhwc"},

    {"acl_clamp_f32", &tw_op_activation, F32, "fn=relu|clamp"},
    {"acl_clamp_q8", &tw_op_activation, U8 | S8, "fn=relu|clamp"},
    {"acl_hard_swish_f32", &tw_op_activation, F32, "fn=hard_swish"},
    {"acl_hard_swish_q8", &tw_op_activation, U8 | S8, "fn=hard_swish"},
    {"acl_leaky_relu_f32", &tw_op_activation, F32, "fn=leaky_relu"},
    {"acl_elu_f32", &tw_op_activation, F32, "fn=elu"},
    {"acl_logistic_f32", &tw_op_activation, F32, "fn=logistic"},
    {"acl_logistic_qu8", &tw_op_activation, U8, "fn=logistic out_q=0.00390625,0"},
    {"acl_logistic_qs8", &tw_op_activation, S8, "fn=logistic out_q=0.00390625,-128"},
    {"acl_logistic_qs16", &tw_op_activation, S16, "fn=logistic out_q=3.0517578125e-05,0"},
    {"acl_tanh_f32", &tw_op_activation, F32, "fn=tanh"},
    {"acl_tanh_qu8", &tw_op_activation, U8, "fn=tanh out_q=0.0078125,128"},
    {"acl_tanh_qs8", &tw_op_activation, S8, "fn=tanh out_q=0.0078125,0"},
    {"acl_tanh_qs16", &tw_op_activation, S16, "fn=tanh out_q=3.0517578125e-05,0"},

    {"acl_floor_f32", &tw_op_floor, F32, NULL},
    {"acl_copy", &tw_op_copy, TW_ALL_TYPES, NULL},
    {"acl_pad", &tw_op_pad, TW_ALL_TYPES, NULL},
    {"acl_fill", &tw_op_fill, TW_ALL_TYPES, NULL},
    {"acl_permute", &tw_op_permute, TW_ALL_TYPES, "rank<5"},
    {"acl_reshape", &tw_op_reshape, TW_ALL_TYPES, NULL},
    {"acl_quantize", &tw_op_convert, F32, "out_type=qu8|qs8"},
    {"acl_requantize", &tw_op_convert, U8 | S8, "out_type=qu8|qs8"},
    {"acl_dequantize", &tw_op_convert, U8 | S8 | S16, "out_type=f32"},

    {"acl_add_f32", &tw_op_add, F32, NO_CLAMP},
    {"acl_add_q8", &tw_op_add, U8 | S8, NO_CLAMP},
    {"acl_add_qs16", &tw_op_add, S16, NO_CLAMP},
    {"acl_mul_f32", &tw_op_mul, F32, NO_CLAMP},
    {"acl_mul_q8", &tw_op_mul, U8 | S8, NO_CLAMP},
    {"acl_mul_qs16", &tw_op_mul, S16, NO_CLAMP},
    {"acl_softmax_f32", &tw_op_softmax, F32, NULL},
    {"acl_softmax_qu8", &tw_op_softmax, U8, "out_q=0.00390625,0"},
    {"acl_softmax_qs8", &tw_op_softmax, S8, "out_q=0.00390625,-128"},
    {"acl_fully_connected_f32", &tw_op_fully_connected, F32, NULL},
    {"acl_fully_connected_q8", &tw_op_fully_connected, U8 | S8, "per_channel=no"},
    {"acl_conv2d_f32", &tw_op_conv2d, F32, "groups=1"},
    {"acl_conv2d_winograd_f32", &tw_op_conv2d, F32, "groups=1 stride=1x1 dilation=1x1 " WINOGRAD},
    {"acl_conv2d_q8", &tw_op_conv2d, U8 | S8, "groups=1"},
    {"acl_depthwise_f32", &tw_op_conv2d, F32, "groups>=2 shape1[3]=1"},
    {"acl_depthwise_q8", &tw_op_conv2d, U8 | S8, "groups>=2 shape1[3]=1"},

#if ACL_RELEASE >= 24
    {"acl_leaky_relu_q8", &tw_op_activation, U8 | S8, "fn=leaky_relu"},
    {"acl_swish_f32", &tw_op_activation, F32, "fn=swish"},
    {"acl_gelu_f32", &tw_op_activation, F32, "fn=gelu"},
    {"acl_gelu_q8", &tw_op_activation, U8 | S8, "fn=gelu"},
    {"acl_reduce_f32", &tw_op_reduce, F32, "nan=propagate axes!=all"},
    {"acl_norm_f32", &tw_op_norm, F32, "rank<3 mode=layer axis=-1 scale=no bias=no statistics=no"},
    {"acl_matmul_f32", &tw_op_matmul, F32, NULL},
    {"acl_conv2d_direct_f32", &tw_op_conv2d, F32,
     "groups=1 dilation=1x1 stride<=3 shape1[1]=1|3|5 shape1[2]=shape1[1]"},
    {"acl_conv2d_indirect_f32", &tw_op_conv2d, F32, "groups=1 dilation=1x1"},
    {"acl_conv2d_indirect_q8", &tw_op_conv2d, U8 | S8, "groups=1 dilation=1x1"},
#endif
};

int main(int argc, char **argv) {
    return tw_adapter_main(argc, argv, entries, TW_COUNT(entries), tw_acl_complete);
}
