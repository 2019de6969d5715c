// The activations in f32 lanes. NaN passes through each, since FMIN and FMAX propagate it.
// Worst errors are over every f32 with 2^-6 <= |x| < 128 and every 1021st other; u is 2^-24.
#pragma once

#include "common/exp.h"

// The op's a and b, in every lane.
typedef struct tw_coefficients {
    float32x4_t a, b;
} tw_coefficients;

typedef float32x4_t tw_lanes_fn(float32x4_t x, tw_coefficients with);

TW_INLINE float32x4_t tw_limit_lanes(float32x4_t x, float lowest, float highest) {
    return vminq_f32(vmaxq_f32(x, vdupq_n_f32(lowest)), vdupq_n_f32(highest));
}

// Also relu, with a = 0 and b = inf.
TW_INLINE float32x4_t tw_clamp_lanes(float32x4_t x, tw_coefficients with) {
    return vminq_f32(vmaxq_f32(x, with.a), with.b);
}

TW_INLINE float32x4_t tw_hard_sigmoid_lanes(float32x4_t x, tw_coefficients with) {
    return tw_limit_lanes(vfmaq_f32(with.b, x, with.a), 0, 1);
}

// x * hard_sigmoid(x). A sixth rounds up, so the gate is exactly 0 from -3 down and exactly 1 from
// 3 up. FMLA overwrites its addend; loading that afresh, unlike a move, leaves the vector pipes
// free.
TW_INLINE float32x4_t tw_hard_swish_lanes(float32x4_t x, tw_coefficients with) {
    (void)with;
    static const float32x4_t half = {0.5F, 0.5F, 0.5F, 0.5F};
    const float32x4_t addend = *(const volatile float32x4_t *)&half;
    return vmulq_f32(x, tw_limit_lanes(vfmaq_n_f32(addend, x, 0x1.555556p-3F), 0, 1));
}

TW_INLINE float32x4_t tw_leaky_relu_lanes(float32x4_t x, tw_coefficients with) {
    return vbslq_f32(vcltzq_f32(x), vmulq_f32(x, with.a), x);
}

// e^x / (1 + e^x), which is 1 in f32 well before x = 20.
// Worst error: 2.41 ulp, at -0x1.0a111ap2.
TW_INLINE float32x4_t tw_logistic_lanes(float32x4_t x, tw_coefficients with) {
    (void)with;
    const float32x4_t e = tw_scaled_exp(tw_limit_lanes(x, TW_EXP_MIN, 20));
    return vdivq_f32(e, vaddq_f32(e, vdupq_n_f32(TW_EXP_SCALE)));
}

// q / (q + 2) with q = e^2|x| - 1, then the sign of x.
// Worst error: 2.57 ulp, at 0x1.fc1832p-5.
TW_INLINE float32x4_t tw_tanh_lanes(float32x4_t x, tw_coefficients with) {
    (void)with;
    const float32x4_t magnitude = vminq_f32(vabsq_f32(x), vdupq_n_f32(10));
    const float32x4_t q = tw_expm1(vaddq_f32(magnitude, magnitude));
    const float32x4_t y = vdivq_f32(q, vaddq_f32(q, vdupq_n_f32(2)));
    return vbslq_f32(vdupq_n_u32(0x80000000), x, y);
}

// Worst error: 2.43 u |x|, at 0x1.09e372p2.
TW_INLINE float32x4_t tw_swish_lanes(float32x4_t x, tw_coefficients with) {
    return vmulq_f32(x, tw_logistic_lanes(x, with));
}

// Worst error: 0.95 ulp with a = 1, at -0x1.8759a8p-2. Any other a at most doubles that, and
// rounds once more.
TW_INLINE float32x4_t tw_elu_lanes(float32x4_t x, tw_coefficients with) {
    const float32x4_t below = tw_expm1(vmaxq_f32(x, vdupq_n_f32(-20)));
    return vbslq_f32(vcltzq_f32(x), vmulq_f32(below, with.a), x);
}

// max(x, 0) - t * erfc(t / sqrt 2) / 2 with t = |x|. The logarithm of that erfc is nearly a
// parabola, so a short polynomial and one exponential give it.
// Worst error: 2.61 u |x|, at 0x1.5951d6p-1.
TW_INLINE float32x4_t tw_gelu_lanes(float32x4_t x, tw_coefficients with) {
    (void)with;
    // Of t^1 to t^9: minimax on [0, 14.5], weighted by erfc. Beyond that the product rounds to 0.
    const float c[] = {-0x1.98850ep-1F, -0x1.45e230p-2F,  -0x1.2ba128p-5F,
                       0x1.546bc4p-8F,  -0x1.5e2c04p-12F, -0x1.f499c8p-16F,
                       0x1.ec1446p-18F, -0x1.0b9daap-21F, 0x1.8fc7a6p-27F};
    const float32x4_t t = vminq_f32(vabsq_f32(x), vdupq_n_f32(14.5F));
    float32x4_t p = vdupq_n_f32(c[8]);
#pragma GCC unroll 8
    for (int i = 7; i >= 0; i--) {
        p = vfmaq_f32(vdupq_n_f32(c[i]), t, p);
    }
    const float32x4_t tail = vmulq_f32(t, tw_scaled_exp(vmulq_f32(t, p)));
    return vfmaq_n_f32(vmaxq_f32(x, vdupq_n_f32(0)), tail, -0.5F / TW_EXP_SCALE);
}

// (1 + tanh z) / 2 is the logistic of 2z, which does not cancel below zero. Its worst error has
// not been measured.
TW_INLINE float32x4_t tw_gelu_tanh_lanes(float32x4_t x, tw_coefficients with) {
    const float linear = 0x1.988454p0F; // 2 sqrt(2 / pi)
    const float cubic = 0x1.2444f2p-4F; // that times 0.044715
    const float32x4_t slope = vfmaq_n_f32(vdupq_n_f32(linear), vmulq_f32(x, x), cubic);
    return vmulq_f32(x, tw_logistic_lanes(vmulq_f32(x, slope), with));
}
