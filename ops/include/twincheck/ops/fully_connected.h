// An MxK input times the transpose of NxK weights, plus a bias: an MxN output. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef struct tw_fully_connected_params {
    float clamp[2];
} tw_fully_connected_params;

extern const tw_op tw_op_fully_connected;

TW_END_C
