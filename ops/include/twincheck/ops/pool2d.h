// Two-dimensional pooling of a rank-4 tensor. See docs/ops.md.
#pragma once

#include <twincheck/ops/sliding.h>

TW_BEGIN_C

typedef enum tw_pool_mode { TW_POOL_MAX, TW_POOL_AVG, TW_POOL_L2 } tw_pool_mode;
typedef enum tw_pool_count { TW_COUNT_EXCLUDE, TW_COUNT_INCLUDE } tw_pool_count;
typedef enum tw_pool_init { TW_INIT_INF, TW_INIT_LOWEST } tw_pool_init;
typedef enum tw_pool_nan { TW_NAN_PROPAGATE, TW_NAN_IGNORE } tw_pool_nan;
typedef enum tw_pool_empty { TW_EMPTY_INIT, TW_EMPTY_ZERO } tw_pool_empty;

typedef struct tw_pool2d_params {
    tw_pool_mode mode;
    tw_layout layout;
    size_t window[2]; // 0x0 is global: the whole plane
    size_t stride[2];
    size_t dilation[2];
    size_t pad[4];
    tw_pool_count count; // whether the divisor counts padding
    tw_rounding round;
    tw_pool_init init; // where a maximum starts
    tw_pool_nan nan;
    tw_pool_empty empty; // the maximum of a window with no tap inside the input
    bool indices;        // adds output 1, s32: y * width + x of each maximum
    float clamp[2];
} tw_pool2d_params;

extern const tw_op tw_op_pool2d;

// The geometry along TW_Y or TW_X, with a global window spelled out.
tw_slide tw_pool2d_slide(const tw_problem *problem, size_t direction);

TW_END_C
