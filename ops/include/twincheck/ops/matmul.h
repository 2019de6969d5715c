// Matrix products of two activations, batched and broadcast as by numpy.matmul. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

// Bit n is set if input n has its last two axes exchanged. That leaves a vector as it is.
typedef enum tw_transpose {
    TW_TRANSPOSE_NONE,
    TW_TRANSPOSE_LEFT,
    TW_TRANSPOSE_RIGHT,
    TW_TRANSPOSE_BOTH,
} tw_transpose;

typedef struct tw_matmul_params {
    tw_transpose transpose;
} tw_matmul_params;

extern const tw_op tw_op_matmul;

// What the axes of an input are for. A vector has only the first.
typedef struct tw_matmul_axes {
    uint32_t depth;      // the axis that is summed over
    uint32_t kept;       // the one that gives the output its rows, or its columns
    uint32_t batch_rank; // how many come before these two
} tw_matmul_axes;

tw_matmul_axes tw_matmul_axes_of(const tw_problem *problem, size_t input);

TW_END_C
