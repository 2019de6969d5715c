// Reduces over any axes and strides. A variant supplies only a *fold*: one vector loop that takes
// groups of contiguous elements into 16 lanes.
#pragma once

#include "common/conversion.h"
#include "common/specialize.h"

#include <arm_neon.h>

typedef enum tw_fold_op {
    TW_FOLD_ADD,
    TW_FOLD_MAX,
    TW_FOLD_MIN,
    TW_FOLD_MAX_NUMBER, // these two ignore NaN
    TW_FOLD_MIN_NUMBER,
} tw_fold_op;

typedef struct tw_reduce_state tw_reduce_state;

// The groups lie `stride` bytes apart. Lanes are as lanes.h describes.
typedef void tw_fold_fn(const tw_reduce_state *state, float lanes[TW_GROUP], const char *from,
                        size_t groups, size_t stride);

struct tw_reduce_state {
    tw_fold_fn *fold;
    tw_fold_op op;
    tw_type type;
    int16_t zero_point;
    float start;           // the result of no terms
    float factor;          // from a lane to the output's steps
    char padding[TW_QUAD]; // a group of elements that change no result
    tw_conversion encode;
    uint32_t axes;
};

tw_status tw_reduce_configure(tw_plan *plan, tw_reduce_state *state, tw_fold_fn *fold);
void tw_reduce_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

static inline float32x4_t tw_fold_lanes(tw_fold_op op, float32x4_t a, float32x4_t b) {
    switch (op) {
    case TW_FOLD_ADD:
        return vaddq_f32(a, b);
    case TW_FOLD_MAX:
        return vmaxq_f32(a, b);
    case TW_FOLD_MIN:
        return vminq_f32(a, b);
    case TW_FOLD_MAX_NUMBER:
        return vmaxnmq_f32(a, b);
    default:
        return vminnmq_f32(a, b);
    }
}
