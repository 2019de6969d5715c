#include "walk.h"

#include <string.h>

void tw_walk_start(tw_walk *walk, const tw_window *window, const size_t *const strides[],
                   size_t tensors) {
    struct tw_walk_axis axes[TW_MAX_RANK] = {{.extent = 1}, {.extent = 1}}; // innermost first
    uint32_t rank = 0;
    memset(walk->offset, 0, sizeof walk->offset);
    for (uint32_t axis = window->rank; axis-- > 0;) {
        const size_t extent = window->end[axis] - window->begin[axis];
        bool merges = rank > 0;
        for (size_t t = 0; t < tensors; t++) {
            walk->offset[t] += window->begin[axis] * strides[t][axis];
            merges = merges && strides[t][axis] == axes[rank - 1].step[t] * axes[rank - 1].extent;
        }
        if (merges) {
            axes[rank - 1].extent *= extent;
        } else if (extent > 1) {
            axes[rank].extent = extent;
            for (size_t t = 0; t < tensors; t++) {
                axes[rank].step[t] = strides[t][axis];
            }
            rank++;
        }
    }
    walk->length = axes[0].extent;
    walk->rows = axes[1].extent;
    memcpy(walk->step, axes[0].step, sizeof walk->step);
    memcpy(walk->row_step, axes[1].step, sizeof walk->row_step);
    walk->outer_rank = rank > 2 ? rank - 2 : 0;
    memcpy(walk->outer, axes + 2, walk->outer_rank * sizeof *axes);
}
