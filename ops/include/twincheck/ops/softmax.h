// exp(beta * x), divided by its sum along one axis. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef struct tw_softmax_params {
    int32_t axis; // negative counts from the innermost, which is -1
    float beta;   // positive and finite
} tw_softmax_params;

extern const tw_op tw_op_softmax;

TW_END_C
