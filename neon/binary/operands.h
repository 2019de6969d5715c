// What the variants of add and mul share: zero points, the fused clamp and the loop's step.
#pragma once

#include "common/group.h"

// The start of each variant's state.
typedef struct tw_binary_state {
    tw_mapping map;
    tw_type type;
    int16_t zero_points[3]; // of the inputs, then the output
    float clamp[2];         // in the output's lanes
} tw_binary_state;

static inline tw_binary_state tw_binary_state_of(const tw_problem *problem, tw_span_fn *span) {
    const tw_tensor *output = &problem->outputs[0];
    const float *clamp = problem->params.binary.clamp;
    return (tw_binary_state){
        .map.span = span,
        .type = output->type,
        .zero_points = {vgetq_lane_s16(tw_zero_point_of(&problem->inputs[0]), 0),
                        vgetq_lane_s16(tw_zero_point_of(&problem->inputs[1]), 0),
                        vgetq_lane_s16(tw_zero_point_of(output), 0)},
        .clamp = {clamp[0] / tw_scale_of(output), clamp[1] / tw_scale_of(output)},
    };
}

typedef struct tw_binary_registers {
    int16x8_t left_zero, right_zero;
    tw_encoding output;
} tw_binary_registers;

// A register full of one stored value.
TW_INLINE uint8x16_t tw_repeat_stored(tw_type type, float lane, int16x8_t zero_point) {
    const uint8x16_t stored = tw_pack4(type, vdupq_n_f32(lane), zero_point);
    return tw_type_size(type) == 1 ? vdupq_laneq_u8(stored, 0) : stored;
}

TW_INLINE tw_binary_registers tw_binary_registers_of(tw_type type, const tw_binary_state *state) {
    const int16x8_t output_zero = vdupq_n_s16(state->zero_points[2]);
    return (tw_binary_registers){
        .left_zero = vdupq_n_s16(state->zero_points[0]),
        .right_zero = vdupq_n_s16(state->zero_points[1]),
        .output = {output_zero, tw_repeat_stored(type, state->clamp[0], output_zero),
                   tw_repeat_stored(type, state->clamp[1], output_zero)},
    };
}

// Moves a copy of a span on to its next group.
TW_INLINE void tw_binary_next(tw_span *at, tw_type type) {
    at->groups--;
    at->inputs[0] += at->advances[0];
    at->inputs[1] += at->advances[1];
    at->output += TW_GROUP * tw_type_size(type);
}
