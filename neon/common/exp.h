// The exponential in f32 lanes: x = n ln 2 + r with |r| <= ln 2 / 2, and a polynomial in r.
#pragma once

#include "bytes.h"

// tw_scaled_exp returns e^x times 2^40, so that it is a normal number even where e^x is not. The
// caller's last operation removes the factor, and rounds a subnormal result just once.
#define TW_EXP_SCALE 0x1p40F
// The lowest argument. Its exponential is below half the least subnormal, so it stands for -inf.
#define TW_EXP_MIN (-110.0F)

#define TW_INVERSE_LN2 0x1.715476p0F
#define TW_LN2_HIGH 0x1.62e4p-1F // short, so that its product with n is exact
#define TW_LN2_LOW 0x1.7f7d1cp-20F
// Minimax for (e^r - 1 - r) / r^2. The relative error of e^r - 1 is 0.23 * 2^-24.
static const float tw_exp_polynomial[] = {0x1.fffffep-2F, 0x1.5554b4p-3F, 0x1.5556f2p-5F,
                                          0x1.122548p-7F, 0x1.6b9c68p-10F};

// e^x = power * (1 + rest)
typedef struct tw_exp_parts {
    float32x4_t power, rest;
} tw_exp_parts;

// `power` is multiplied by 2^bias, and the caller must keep it a normal number.
TW_INLINE tw_exp_parts tw_split_exp(float32x4_t x, int bias) {
    const float *c = tw_exp_polynomial;
    // Adding this rounds to a whole number, and leaves a biased exponent in the low bits.
    const float32x4_t shift = vdupq_n_f32(0x1.8p23F + (float)(127 + bias));
    const float32x4_t z = vfmaq_n_f32(shift, x, TW_INVERSE_LN2);
    const float32x4_t n = vsubq_f32(z, shift);
    const float32x4_t r = vfmaq_n_f32(vfmaq_n_f32(x, n, -TW_LN2_HIGH), n, -TW_LN2_LOW);

    float32x4_t p = vfmaq_n_f32(vdupq_n_f32(c[3]), r, c[4]);
    p = vfmaq_f32(vdupq_n_f32(c[2]), r, p);
    p = vfmaq_f32(vdupq_n_f32(c[1]), r, p);
    p = vfmaq_f32(vdupq_n_f32(c[0]), r, p);
    return (tw_exp_parts){
        .power = vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(z), 23)),
        .rest = vfmaq_f32(r, vmulq_f32(r, r), p),
    };
}

// TW_EXP_SCALE * e^x, for x from TW_EXP_MIN to 60, or NaN.
TW_INLINE float32x4_t tw_scaled_exp(float32x4_t x) {
    const tw_exp_parts e = tw_split_exp(x, 40);
    return vfmaq_f32(e.power, e.power, e.rest);
}

// e^x - 1, for x from -80 to 80, or NaN. Keeps its relative accuracy near 0.
TW_INLINE float32x4_t tw_expm1(float32x4_t x) {
    const tw_exp_parts e = tw_split_exp(x, 0);
    return vfmaq_f32(vsubq_f32(e.power, vdupq_n_f32(1)), e.power, e.rest);
}
