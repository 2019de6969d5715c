// Walks the window of an elementwise op one innermost row at a time.
#pragma once

#include "fault_set.h"

#include <math.h>
#include <string.h>

typedef struct tw_row {
    const tw_plan *plan;
    tw_fault fault;
    const void *in[2];
    bool repeats[2]; // the input is broadcast along the row
    void *out;
    size_t length;
} tw_row;

typedef void tw_row_fn(const tw_row *row);

// Declines tensors with gaps inside their rows.
tw_status tw_validate_rows(const tw_problem *problem);

void tw_each_row(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                 tw_row_fn *compute);

// Steps `position` through the first `rank` axes of a window; false after the last.
bool tw_next_position(const tw_window *window, uint32_t rank, size_t position[TW_MAX_RANK]);
