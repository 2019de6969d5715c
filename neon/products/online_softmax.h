// One step of the online softmax: turns a query's dot products with a block of keys into weights.
#pragma once

#include "activation/functions.h"

#include <math.h>

// What a query has seen so far. Its sums, here and of values, are relative to the maximum.
typedef struct tw_running {
    float32x4_t sums; // of the weights, spread over the lanes
    float maximum;
} tw_running;

// The arrays have whole vectors, with anything past `visible`.
typedef struct tw_score_row {
    float *scores;
    const float *bias, *mask; // or null
    size_t keys, visible;     // the causal mask leaves the first `visible`
} tw_score_row;

// Makes scores of the dot products, with -inf for hidden keys, and returns the highest.
TW_INLINE float tw_finish_scores(tw_score_row row, float scale, float softcap) {
    const float32x4_t hidden = vdupq_n_f32(-INFINITY);
    uint32x4_t places = {0, 1, 2, 3};
    float32x4_t highest = hidden;
    for (size_t i = 0; i < row.keys; i += 4, places = vaddq_u32(places, vdupq_n_u32(4))) {
        float32x4_t x = vmulq_n_f32(vld1q_f32(row.scores + i), scale);
        if (softcap != 0) {
            x = tw_tanh_lanes(vdivq_f32(x, vdupq_n_f32(softcap)), (tw_coefficients){0});
            x = vmulq_n_f32(x, softcap);
        }
        if (row.bias != NULL) {
            x = vaddq_f32(x, vld1q_f32(row.bias + i));
        }
        uint32x4_t shows = vcltq_u32(places, vdupq_n_u32((uint32_t)row.visible));
        if (row.mask != NULL) {
            shows = vbicq_u32(shows, vceqzq_f32(vld1q_f32(row.mask + i)));
        }
        x = vbslq_f32(shows, x, hidden);
        highest = vmaxq_f32(highest, x);
        vst1q_f32(row.scores + i, x);
    }
    return vmaxvq_f32(highest);
}

// e^x for x up to 0. It is exactly 1 at 0, and 0 at -inf.
TW_INLINE float32x4_t tw_weight_of(float32x4_t x) {
    return vmulq_n_f32(tw_scaled_exp(vmaxq_f32(x, vdupq_n_f32(TW_EXP_MIN))), 1 / TW_EXP_SCALE);
}

// Raises the running maximum, and brings the sums so far into line with it.
TW_INLINE void tw_raise_maximum(tw_running *running, float maximum, float *totals, size_t columns) {
    const float32x4_t factor = tw_weight_of(vdupq_n_f32(running->maximum - maximum));
    running->maximum = maximum;
    running->sums = vmulq_f32(running->sums, factor);
    for (size_t i = 0; i < columns; i += 4) {
        vst1q_f32(totals + i, vmulq_f32(vld1q_f32(totals + i), factor));
    }
}

// Replaces scores by their weights. Until a query has seen a key, those are all 0.
TW_INLINE void tw_weigh_scores(tw_running *running, float *scores, size_t keys) {
    const float32x4_t maximum = vdupq_n_f32(running->maximum > -INFINITY ? running->maximum : 0);
    float32x4_t sums = running->sums;
    for (size_t i = 0; i < keys; i += 4) {
        const float32x4_t weights = tw_weight_of(vsubq_f32(vld1q_f32(scores + i), maximum));
        sums = vaddq_f32(sums, weights);
        vst1q_f32(scores + i, weights);
    }
    running->sums = sums;
}

// A query that has seen no key keeps its zeros.
TW_INLINE void tw_normalize(const tw_running *running, float *totals, size_t columns) {
    const float sum = vaddvq_f32(running->sums);
    const float inverse = sum != 0 ? 1 / sum : 0;
    for (size_t i = 0; i < columns; i += 4) {
        vst1q_f32(totals + i, vmulq_n_f32(vld1q_f32(totals + i), inverse));
    }
}
