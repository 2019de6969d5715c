// Rotary position embedding: turns pairs of a head's elements by its token's angles.
// See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef enum tw_rope_pairs { TW_ROPE_HALVES, TW_ROPE_INTERLEAVED } tw_rope_pairs;

// Input 0 is batch x heads x tokens x head size, or batch x tokens x (heads * head size).
typedef struct tw_rope_params {
    tw_rope_pairs pairs;
    size_t heads; // that share the innermost axis, so 1 at rank 4
    size_t width; // the elements at the start of a head that turn; 0 means all
    // Rows of the tables, which TW_ROPE_IDS picks from; 0 means one for each token.
    size_t positions;
    // If not 0, there are no tables: pair i turns by its position times base^(-2i / width). Only
    // for a kernel that asks: see tw_kernel.also.
    float base;
} tw_rope_params;

enum { TW_ROPE_COS = 1, TW_ROPE_SIN, TW_ROPE_IDS }; // inputs

extern const tw_op tw_op_rope;

size_t tw_rope_head_size(const tw_problem *problem);
// The pairs that turn in each head, which is the length of the tables' rows.
size_t tw_rope_pair_count(const tw_problem *problem);

TW_END_C
