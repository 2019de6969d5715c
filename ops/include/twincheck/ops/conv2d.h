// Two-dimensional convolution of an NxHxWxC input with OxKHxKWx(C/groups) weights. See docs/ops.md.
#pragma once

#include <twincheck/ops/sliding.h>

TW_BEGIN_C

typedef struct tw_conv2d_params {
    tw_layout layout; // only TW_NHWC
    size_t groups;    // divides both the input's and the output's channels
    size_t stride[2];
    size_t dilation[2];
    size_t pad[4];
    float clamp[2];
} tw_conv2d_params;

extern const tw_op tw_op_conv2d;

// The geometry along TW_Y or TW_X.
tw_slide tw_conv2d_slide(const tw_problem *problem, size_t direction);

TW_END_C
