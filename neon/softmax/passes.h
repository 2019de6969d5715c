// The three passes of a softmax over groups of f32 lanes: maximum, exponentials, division.
#pragma once

#include "common/exp.h"
#include "common/group.h"
#include "common/walk.h"

#include <float.h>
#include <math.h>

// Walks the starts of a window's lines, in the input and the output.
static inline void tw_walk_lines(tw_walk *walk, const tw_problem *problem, tw_window window,
                                 uint32_t axis) {
    const size_t *strides[] = {problem->inputs[0].strides, problem->outputs[0].strides};
    window.begin[axis] = 0;
    window.end[axis] = 1;
    tw_walk_start(walk, &window, strides, 2);
}

// Groups in scratch. Either they are one line, padded with -inf, or each lane is a line of its own.
typedef struct tw_lane_strip {
    float *data;
    size_t groups, stride; // the stride counts floats
} tw_lane_strip;

// The exponent is (x * shrink - maximum * shrink) * factor. Shrinking by a power of two keeps the
// difference from overflowing where a small beta would bring it back into range.
typedef struct tw_exponent {
    float shrink, factor;
} tw_exponent;

// The factor must not become 0 or infinity, which make NaN of the padding or the maximum. So a tiny
// beta shrinks enough to keep it a normal number; limiting a huge one changes no exponential.
static inline tw_exponent tw_exponent_for(float beta, float scale) {
    const float shrink = beta < 0x1p-60F ? 0x1p-60F : beta < 1 ? 0.5F : 1;
    return (tw_exponent){shrink, fminf(beta / shrink * scale, FLT_MAX)};
}

// A value for each lane of a group. Unlike float32x4x4_t, it needs no consecutive registers.
typedef struct tw_lane_values {
    float32x4_t val[4];
} tw_lane_values;

TW_INLINE tw_lane_values tw_same_in_all_lanes(float value) {
    const float32x4_t x = vdupq_n_f32(value);
    return (tw_lane_values){{x, x, x, x}};
}

TW_INLINE tw_lane_values tw_raise_maxima(tw_lane_strip strip, tw_lane_values maxima) {
    for (; strip.groups > 0; strip.groups--, strip.data += strip.stride) {
        const float32x4x4_t x = vld1q_f32_x4(strip.data);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            maxima.val[i] = vmaxq_f32(maxima.val[i], x.val[i]);
        }
    }
    return maxima;
}

// Replaces each element by its exponential times TW_EXP_SCALE, which the division cancels, and adds
// it to its lane's sum.
TW_INLINE tw_lane_values tw_exponentiate(tw_lane_strip strip, tw_exponent exponent,
                                         tw_lane_values maxima, tw_lane_values sums) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        maxima.val[i] = vmulq_n_f32(maxima.val[i], exponent.shrink);
    }
    for (; strip.groups > 0; strip.groups--, strip.data += strip.stride) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            const float32x4_t x = vld1q_f32(strip.data + 4 * i);
            const float32x4_t below = vfmaq_n_f32(maxima.val[i], x, -exponent.shrink);
            const float32x4_t power = vmulq_n_f32(below, -exponent.factor);
            const float32x4_t e = tw_scaled_exp(vmaxq_f32(power, vdupq_n_f32(TW_EXP_MIN)));
            sums.val[i] = vaddq_f32(sums.val[i], e);
            vst1q_f32(strip.data + 4 * i, e);
        }
    }
    return sums;
}

TW_INLINE void tw_divide(tw_lane_strip strip, tw_lane_values sums) {
    tw_lane_values inverses;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        inverses.val[i] = vdivq_f32(vdupq_n_f32(1), sums.val[i]);
    }
    for (; strip.groups > 0; strip.groups--, strip.data += strip.stride) {
        const float32x4x4_t e = vld1q_f32_x4(strip.data);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            vst1q_f32(strip.data + 4 * i, vmulq_f32(e.val[i], inverses.val[i]));
        }
    }
}

// For a strip that is one line: gives every lane the maximum, or the sum, of all lanes.
TW_INLINE tw_lane_values tw_share_maximum(tw_lane_values x) {
    const float32x4_t four =
        vmaxq_f32(vmaxq_f32(x.val[0], x.val[1]), vmaxq_f32(x.val[2], x.val[3]));
    return tw_same_in_all_lanes(vmaxvq_f32(four));
}

TW_INLINE tw_lane_values tw_share_sum(tw_lane_values x) {
    const float32x4_t four =
        vaddq_f32(vaddq_f32(x.val[0], x.val[1]), vaddq_f32(x.val[2], x.val[3]));
    return tw_same_in_all_lanes(vaddvq_f32(four));
}
