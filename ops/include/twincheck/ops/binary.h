// Add and multiply, with NumPy broadcasting from either side. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef struct tw_binary_params {
    float clamp[2]; // real minimum and maximum of the result
} tw_binary_params;

extern const tw_op tw_op_add;
extern const tw_op tw_op_mul;

TW_END_C
