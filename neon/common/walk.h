// Walks a window over several tensors at once, as blocks of rows. Axes that are contiguous in
// every tensor merge, so a dense tensor is one long row.
#pragma once

#include <twincheck/window.h>

enum { TW_WALK_TENSORS = 3 };

// Steps and offsets are in bytes, one per tensor.
typedef struct tw_walk {
    size_t length; // elements in a row
    size_t step[TW_WALK_TENSORS];
    size_t rows; // rows in a block
    size_t row_step[TW_WALK_TENSORS];
    size_t offset[TW_WALK_TENSORS]; // of the current block

    // The axes outside a block, innermost first.
    uint32_t outer_rank;
    struct tw_walk_axis {
        size_t extent, position;
        size_t step[TW_WALK_TENSORS];
    } outer[TW_MAX_RANK];
} tw_walk;

// Goes to the first block of a window that is not empty. strides[t] is indexed by the window's
// axes, and is 0 along an axis where tensor t is broadcast. A lone element has steps of 0.
void tw_walk_start(tw_walk *walk, const tw_window *window, const size_t *const strides[],
                   size_t tensors);

// An input's strides by the axes of an output of that rank.
static inline void tw_broadcast_strides(const tw_tensor *input, uint32_t rank,
                                        size_t strides[TW_MAX_RANK]) {
    const uint32_t missing = rank - input->rank;
    for (uint32_t axis = 0; axis < rank; axis++) {
        const bool repeats = axis < missing || input->shape[axis - missing] == 1;
        strides[axis] = repeats ? 0 : input->strides[axis - missing];
    }
}

// Where a row of the current block starts in a tensor.
static inline size_t tw_walk_row(const tw_walk *walk, size_t tensor, size_t row) {
    return walk->offset[tensor] + row * walk->row_step[tensor];
}

// Goes to the next block; false after the last.
static inline bool tw_walk_next(tw_walk *walk) {
    for (uint32_t i = 0; i < walk->outer_rank; i++) {
        struct tw_walk_axis *axis = &walk->outer[i];
        const bool wraps = ++axis->position == axis->extent;
        for (size_t t = 0; t < TW_WALK_TENSORS; t++) {
            walk->offset[t] += axis->step[t] - (wraps ? axis->step[t] * axis->extent : 0);
        }
        if (!wraps) {
            return true;
        }
        axis->position = 0;
    }
    return false;
}
