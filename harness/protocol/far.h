// Tensors whose gaps are too wide to be memory. They take only address space.
#pragma once

#include <twincheck/problem.h>

enum { TW_FAR_GAP = 1 << 20, TW_MAX_FAR_PARTS = 1024 };

// What far gaps cut a tensor into: a part for each position along its first `rank` axes.
typedef struct tw_parts {
    uint32_t rank; // 0 if it has no far gap
    size_t count;
    size_t span; // bytes, of each
} tw_parts;

static inline tw_parts tw_far_parts(const tw_tensor *tensor) {
    tw_parts parts = {0, 1, tw_tensor_count(tensor) > 0 ? tw_type_size(tensor->type) : 0};
    for (uint32_t axis = tensor->rank; parts.span > 0 && axis-- > 0;) {
        const size_t extent = tensor->shape[axis];
        if (parts.rank > 0 || (extent > 1 && tensor->strides[axis] - parts.span > TW_FAR_GAP)) {
            parts.rank = parts.rank > 0 ? parts.rank : axis + 1;
            parts.count *= extent;
        } else {
            parts.span += (extent - 1) * tensor->strides[axis];
        }
    }
    return parts;
}

static inline bool tw_has_far_gaps(const tw_tensor *tensor) {
    uint32_t axis = 0;
    while (axis + 1 < tensor->rank && tensor->shape[axis] == 1) {
        axis++;
    }
    return tensor->strides[axis] > TW_FAR_GAP && tw_far_parts(tensor).rank > 0;
}

// Whether a runner that states so much memory can hold the tensors. For 0, any runner can.
static inline bool tw_fits_memory(const tw_problem *problem, uint64_t memory) {
    bool fits = true;
    uint64_t left = memory;
    for (size_t slot = 0; memory > 0 && fits && slot < TW_SLOT_COUNT; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(problem, slot);
        fits = !__builtin_sub_overflow(left, tw_tensor_span(tensor), &left) &&
               !tw_has_far_gaps(tensor);
    }
    return fits;
}
