// What every movement op comes down to: runs of bytes, repeated along strided axes.
#pragma once

#include <twincheck/window.h>

// Steps are in bytes.
typedef struct tw_axis {
    size_t extent, in_step, out_step;
} tw_axis;

// Start from in, out and the element size, then add the axes. A box is never empty.
typedef struct tw_box {
    const uint8_t *in;
    uint8_t *out;
    size_t unit; // bytes that are contiguous on both sides
    uint32_t rank;
    tw_axis axes[TW_MAX_RANK]; // in the output's order, innermost first
} tw_box;

// Leaves the unused axes unwritten, which an initializer would not.
static inline void tw_box_start(tw_box *box, const void *in, void *out, size_t unit) {
    box->in = in;
    box->out = out;
    box->unit = unit;
    box->rank = 0;
}

// Adds an axis outside the others, merging it with them where both sides allow.
static inline void tw_box_add(tw_box *box, tw_axis axis) {
    if (axis.extent == 1) {
        return;
    }
    if (box->rank == 0) {
        if (axis.in_step == box->unit && axis.out_step == box->unit) {
            box->unit *= axis.extent;
            return;
        }
    } else {
        tw_axis *inner = &box->axes[box->rank - 1];
        if (axis.in_step == inner->in_step * inner->extent &&
            axis.out_step == inner->out_step * inner->extent) {
            inner->extent *= axis.extent;
            return;
        }
    }
    box->axes[box->rank++] = axis;
}

// An axis of the box; past the last, one of extent 1.
static inline tw_axis tw_box_axis(const tw_box *box, uint32_t index) {
    return index < box->rank ? box->axes[index] : (tw_axis){.extent = 1};
}

// Removes an axis, for the caller to loop over.
static inline tw_axis tw_box_take(tw_box *box, uint32_t index) {
    const tw_axis axis = tw_box_axis(box, index);
    if (index < box->rank) {
        box->rank--;
        for (uint32_t i = index; i < box->rank; i++) {
            box->axes[i] = box->axes[i + 1];
        }
    }
    return axis;
}

// Moves in and out to the next position, which starts as zeros; false after the last.
static inline bool tw_box_next(tw_box *box, size_t position[TW_MAX_RANK]) {
    for (uint32_t i = 0; i < box->rank; i++) {
        const tw_axis *axis = &box->axes[i];
        if (++position[i] < axis->extent) {
            box->in += axis->in_step;
            box->out += axis->out_step;
            return true;
        }
        position[i] = 0;
        box->in -= axis->in_step * (axis->extent - 1);
        box->out -= axis->out_step * (axis->extent - 1);
    }
    return false;
}

// The box of a window of `output`. in_strides is indexed by the output's axes.
void tw_box_of_window(tw_box *box, const void *in, const size_t *in_strides, void *out,
                      const tw_tensor *output, const tw_window *window);

// Copies between sides that do not overlap. Uses the box up.
void tw_box_copy(tw_box *box);
