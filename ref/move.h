// What the ops that move bits have in common.
#pragma once

#include "entry.h"
#include "position.h"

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
