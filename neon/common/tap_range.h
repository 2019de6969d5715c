// Which of a series of evenly spaced taps fall inside the input.
#pragma once

#include "specialize.h"

#include <twincheck/ops/sliding.h>

typedef struct tw_tap_range {
    size_t begin, end; // empty unless begin < end
} tw_tap_range;

// How many of the positions start + i * step, for i below `count`, lie before `edge`.
static inline size_t tw_count_before(size_t start, size_t step, size_t count, size_t edge) {
    return start < edge ? tw_smaller((edge - start - 1) / step + 1, count) : 0;
}

// Those of them that lie inside the input. `start` counts from the start of the padding.
static inline tw_tap_range tw_inside(const tw_slide *slide, size_t start, size_t step,
                                     size_t count) {
    return (tw_tap_range){tw_count_before(start, step, count, slide->pad_before),
                          tw_count_before(start, step, count, slide->pad_before + slide->size)};
}
