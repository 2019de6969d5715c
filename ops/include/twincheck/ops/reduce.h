// The sum, mean, maximum or minimum over some axes. See docs/ops.md.
#pragma once

#include <twincheck/ops/pool2d.h>

TW_BEGIN_C

typedef enum tw_reduce_mode {
    TW_REDUCE_SUM,
    TW_REDUCE_MEAN,
    TW_REDUCE_MAX,
    TW_REDUCE_MIN,
} tw_reduce_mode;

typedef struct tw_reduce_params {
    tw_reduce_mode mode;
    int32_t axes[TW_MAX_RANK]; // negative counts from the innermost, which is -1
    uint32_t axis_count;       // 0 means all axes
    bool keep;                 // the output has the reduced axes, with an extent of 1
    tw_pool_nan nan;           // for max and min
} tw_reduce_params;

extern const tw_op tw_op_reduce;

// Bit n is set if axis n of the input is reduced.
uint32_t tw_reduced_axes(const tw_problem *problem);

TW_END_C
