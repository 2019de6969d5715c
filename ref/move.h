// What the ops that move bits have in common.
#pragma once

#include "entry.h"

#include <string.h>

// Copies a run of elements from input 0 to output 0.
static inline void tw_ref_move(const tw_ref_job *job, size_t to, size_t from, size_t count) {
    const size_t size = tw_type_size(job->problem->inputs[0].type);
    memcpy((char *)job->outputs[0].stored + to * size, (const char *)job->stored[0] + from * size,
           count * size);
    memset(job->outputs[0].flags + to, TW_REF_MOVED, count);
}

static inline void tw_ref_move_all(const tw_ref_job *job) {
    tw_ref_move(job, 0, 0, job->count);
}

// How many elements apart the neighbours along each axis are.
static inline void tw_ref_steps(const tw_tensor *tensor, size_t steps[TW_MAX_RANK]) {
    size_t step = 1;
    for (size_t axis = tensor->rank; axis-- > 0;) {
        steps[axis] = step;
        step *= tensor->shape[axis];
    }
}

// Moves `position` to the next row of a tensor, and returns `offset` moved by `steps` to match.
static inline size_t tw_ref_next_row(const tw_tensor *tensor, size_t position[TW_MAX_RANK],
                                     const size_t steps[TW_MAX_RANK], size_t offset) {
    for (size_t axis = tensor->rank - 1; axis-- > 0;) {
        if (++position[axis] < tensor->shape[axis]) {
            return offset + steps[axis];
        }
        position[axis] = 0;
        offset -= (tensor->shape[axis] - 1) * steps[axis];
    }
    return offset;
}
