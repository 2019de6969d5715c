// Walks a dense tensor by position, in memory order.
#pragma once

#include <twincheck/ref.h>

static inline size_t tw_ref_index(const tw_tensor *tensor, const size_t position[TW_MAX_RANK]) {
    size_t index = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        index = index * tensor->shape[axis] + position[axis];
    }
    return index;
}

static inline void tw_ref_advance(const tw_tensor *tensor, size_t position[TW_MAX_RANK]) {
    for (uint32_t axis = tensor->rank; axis-- > 0 && ++position[axis] == tensor->shape[axis];) {
        position[axis] = 0;
    }
}
