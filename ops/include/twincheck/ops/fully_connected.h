// An MxK input times the transpose of NxK weights, plus a bias: an MxN output. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef enum tw_product_type {
    TW_PRODUCT_SAME, // as the input
    TW_PRODUCT_F32,  // from f16 or bf16; only for a kernel that asks: see tw_kernel.also
} tw_product_type;

typedef struct tw_fully_connected_params {
    float clamp[2];
    tw_product_type out_type;
} tw_fully_connected_params;

extern const tw_op tw_op_fully_connected;

TW_END_C
