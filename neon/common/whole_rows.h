// Runs an op that needs a whole row of input 0 for any part of that row of the output. A row is
// the elements from some axis inward. The op supplies a function on contiguous rows; a row with
// gaps, or one that the window cuts, goes through scratch.
#pragma once

#include <twincheck/kernel.h>

typedef struct tw_whole_row {
    const tw_plan *plan;
    const tw_buffers *buffers;
    const char *input;
    char *output;                 // may be the input
    size_t position[TW_MAX_RANK]; // of the first element that the window has in the row
} tw_whole_row;

typedef void tw_whole_row_fn(const tw_whole_row *row);

// The elements from `axis` inward.
size_t tw_row_length(const tw_tensor *tensor, uint32_t axis);
// The bytes from the tensor's start to a row's.
static inline size_t tw_row_offset(const tw_tensor *tensor, uint32_t axis,
                                   const size_t position[TW_MAX_RANK]) {
    size_t offset = 0;
    for (uint32_t outer = 0; outer < axis; outer++) {
        offset += position[outer] * tensor->strides[outer];
    }
    return offset;
}

// Scratch must start with room for a row.
void tw_map_whole_rows(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                       uint32_t axis, tw_whole_row_fn *function);
