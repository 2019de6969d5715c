// Shape patterns, which tie the axes of an op's operands to one another and to its parameters.
//
// A pattern lists axes, outermost first, separated by commas. `...` stands for any axes, the same
// in every operand. Any other axis is a sum of products of whole numbers, parameters (`block`,
// `stride[1]`) and sizes, whose names start with a capital. `/` rounds down, and `ceil(A/B)` up;
// there a B of 0 makes one block. An axis of an input may bring in one new size, as `2*C` does.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

enum { TW_SIZE_LIMIT = 24 };

typedef struct tw_pattern_text {
    const char *start;
    size_t length;
} tw_pattern_text;

// What the sizes of one problem stand for, so far. Start with tw_start_sizes.
typedef struct tw_sizes {
    const tw_problem *problem;
    size_t count;
    tw_pattern_text names[TW_SIZE_LIMIT];
    int64_t values[TW_SIZE_LIMIT];
    bool knows_rest; // the axes of `...`
    uint32_t rest_rank;
    size_t rest[TW_MAX_RANK];
} tw_sizes;

static inline void tw_start_sizes(tw_sizes *sizes, const tw_problem *problem) {
    sizes->problem = problem;
    sizes->count = 0;
    sizes->knows_rest = false;
}

// Changes a tensor's rank and shape as little as makes them fit the pattern, and learns new sizes
// from them. TW_INVALID if the pattern is malformed; TW_DECLINED if no shape fits.
tw_status tw_fit_shape(tw_sizes *sizes, const char *pattern, tw_tensor *tensor);
// The values of an operand's `range`, likewise.
tw_status tw_evaluate_range(const tw_sizes *sizes, const char *range, int64_t ends[2]);

// The axis of an output that has the same pattern as an axis of an input; -1 if there is none.
int tw_matching_axis(const char *input_pattern, uint32_t input_rank, uint32_t axis,
                     const char *output_pattern, uint32_t output_rank);

TW_END_C
