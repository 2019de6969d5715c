// Template of softmax along the last axis, without conversion: the output holds the exponentials
// between two passes. The including file defines the types `element` and `vector`, and:
//
//     repeat(value)                 a vector full of it
//     larger(a, b), largest(a)      of each pair of lanes, and of all lanes
//     exponential(distance, factor) 2^(distance * factor), times any constant
//     add_four(sums, a, b, c, d)    adds all their lanes to those of a float32x4_t
//     invert(sum), divide(e, inverse)
#pragma once

#include "common/whole_rows.h"

#include <math.h>

enum { LANES = TW_VECTOR / sizeof(element), QUAD_LANES = 4 * LANES };

TW_INLINE uint8x16x4_t load_quad(const element *from) {
    return vld1q_u8_x4((const uint8_t *)from);
}

TW_INLINE vector raise_maxima(const element *from, size_t quads, vector maxima) {
#pragma GCC unroll 4
    for (; quads > 0; quads--) {
        const uint8x16x4_t x = load_quad(from);
        TW_STEP(from, QUAD_LANES);
        maxima = larger(maxima, larger(larger((vector)x.val[0], (vector)x.val[1]),
                                       larger((vector)x.val[2], (vector)x.val[3])));
    }
    return maxima;
}

TW_INLINE float32x4_t exponentiate(element *to, const element *from, size_t quads, vector maximum,
                                   vector factor, float32x4_t sums) {
    for (; quads > 0; quads--) {
        const uint8x16x4_t x = load_quad(from);
        vector e[4];
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            e[i] = exponential((vector)x.val[i] - maximum, factor);
            vst1q_u8((uint8_t *)(to + i * LANES), (uint8x16_t)e[i]);
        }
        sums = add_four(sums, e[0], e[1], e[2], e[3]);
        TW_STEP(from, QUAD_LANES);
        TW_STEP(to, QUAD_LANES);
    }
    return sums;
}

TW_INLINE void divide_all(element *data, size_t quads, vector inverse) {
#pragma GCC unroll 4
    for (; quads > 0; quads--, data += QUAD_LANES) {
        const uint8x16x4_t e = load_quad(data);
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            vst1q_u8((uint8_t *)(data + i * LANES), (uint8x16_t)divide((vector)e.val[i], inverse));
        }
    }
}

static void normalize(const tw_whole_row *row) {
    const tw_problem *problem = &row->plan->problem;
    const size_t length = problem->inputs[0].shape[problem->inputs[0].rank - 1];
    const size_t quads = length / QUAD_LANES;
    const size_t rest = length % QUAD_LANES * sizeof(element);
    const size_t tails = rest > 0;
    const element *input = (const element *)row->input;
    element *output = (element *)row->output;
    const vector factor = repeat((element)(problem->params.softmax.beta * M_LOG2E));
    const vector nothing = repeat((element)-INFINITY);

    // The last few elements go through a quad of their own.
    vector padded[] = {nothing, nothing, nothing, nothing};
    element *tail = (element *)padded;
    memcpy(tail, input + quads * QUAD_LANES, rest);
    const vector maximum =
        repeat(largest(raise_maxima(tail, tails, raise_maxima(input, quads, nothing))));
    float32x4_t sums = exponentiate(output, input, quads, maximum, factor, vdupq_n_f32(0));
    sums = exponentiate(tail, tail, tails, maximum, factor, sums);
    const vector inverse = invert(vaddvq_f32(sums));
    divide_all(output, quads, inverse);
    divide_all(tail, tails, inverse);
    memcpy(output + quads * QUAD_LANES, tail, rest);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_map_whole_rows(plan, buffers, window, window->rank - 1, normalize);
}

// Within this range of beta the factor is a normal number, and a distance from the maximum that
// overflows has an exponential of 0 anyway.
static tw_status validate(const tw_problem *problem) {
    const tw_softmax_params *params = &problem->params.softmax;
    if (params->axis != -1 && params->axis + 1 != (int32_t)problem->inputs[0].rank) {
        return tw_decline("only the last axis");
    }
    return params->beta >= 0x1p-8F && params->beta <= 0x1p14F
               ? tw_ok()
               : tw_decline("only a beta from 2^-8 to 2^14");
}

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    const tw_tensor *input = &plan->problem.inputs[0];
    plan->scratch_size = input->shape[input->rank - 1] * sizeof(element);
    return tw_ok();
}

// Short lines are better taken across the lanes.
static bool yields(const tw_problem *problem) {
    return problem->inputs[0].shape[problem->inputs[0].rank - 1] < 32;
}

#define SOFTMAX_ROWS                                                                               \
    .op = &tw_op_softmax, .validate = validate, .configure = configure, .run = run, .yields = yields
