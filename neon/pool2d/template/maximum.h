// The arithmetic of max: on stored values, so that only the winner is requantized.
// The variant defines POOL_VECTOR, the type that they are compared in.
#pragma once

#include "element.h"

#include <math.h>

#ifdef POOL_NAN
enum { NAN_RULE = POOL_NAN, IGNORES_NAN = NAN_RULE == (int)TW_NAN_IGNORE };
#else
enum { IGNORES_NAN = false };
#endif

#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
enum { USES_KEYS = IS_BF16 };
#else
enum { USES_KEYS = IS_F16 || IS_BF16 };
#endif

enum { PARTS = 1, IS_ALWAYS_PLAIN = IS_F32 || IS_F16 || IS_BF16 };
typedef POOL_VECTOR vector;
typedef struct partial {
    vector part[PARTS];
} partial;

// bf16, and f16 without FP16 instructions, are compared as integer keys. Inverting the magnitude of
// the negative ones puts them in order, with NaNs at both ends; doing it again undoes it. Adding
// nan_shift then wraps one end round, so that all NaNs win or all lose. That sum is unsigned,
// because gcc defines vaddq_s16 as C's +, which must not overflow.
TW_INLINE int16x8_t flip_negatives(int16x8_t x) {
    const uint16x8_t magnitude = vshrq_n_u16(vcltzq_s16(x), 1);
    return veorq_s16(x, vreinterpretq_s16_u16(magnitude));
}

TW_INLINE partial begin(uint8x16_t raw, const tw_pool_finish *finish) {
    if (USES_KEYS) {
        const uint16x8_t key = (uint16x8_t)flip_negatives(vreinterpretq_s16_u8(raw));
        return (partial){{(vector)vaddq_u16(key, (uint16x8_t)finish->nan_shift)}};
    }
    // FMAXNM passes over quiet NaNs only, and FMAX makes a signalling one quiet.
    return (partial){{(vector)(IGNORES_NAN ? AS(float32x4_t, vmaxq_f32, raw, raw) : raw)}};
}

TW_INLINE vector combine(vector a, vector b) {
    switch (POOL_TYPE) {
    case TW_F32:
        return IGNORES_NAN ? AS(float32x4_t, vmaxnmq_f32, a, b) : AS(float32x4_t, vmaxq_f32, a, b);
    case TW_QU8:
        return AS(uint8x16_t, vmaxq_u8, a, b);
    case TW_QS8:
        return AS(int8x16_t, vmaxq_s8, a, b);
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
    case TW_F16:
        return AS(float16x8_t, vmaxq_f16, a, b);
#endif
    default:
        return AS(int16x8_t, vmaxq_s16, a, b);
    }
}

TW_INLINE vector combine_pairs(vector a, vector b) {
    switch (POOL_TYPE) {
    case TW_F32:
        return IGNORES_NAN ? AS(float32x4_t, vpmaxnmq_f32, a, b)
                           : AS(float32x4_t, vpmaxq_f32, a, b);
    case TW_QU8:
        return AS(uint8x16_t, vpmaxq_u8, a, b);
    case TW_QS8:
        return AS(int8x16_t, vpmaxq_s8, a, b);
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
    case TW_F16:
        return AS(float16x8_t, vpmaxq_f16, a, b);
#endif
    default:
        return AS(int16x8_t, vpmaxq_s16, a, b);
    }
}

TW_INLINE partial absorb(partial best, uint8x16_t raw, const tw_pool_finish *finish) {
    return (partial){{combine(best.part[0], begin(raw, finish).part[0])}};
}

// A tap seen twice changes no maximum.
TW_INLINE uint8x16_t keep(uint8x16_t raw, uint8x16_t mask, const tw_pool_finish *finish) {
    (void)mask, (void)finish;
    return raw;
}

// A window of ignored NaNs gives -inf here; the clamp raises that to the start value.
TW_INLINE uint8x16_t store_form(partial best, const tw_pool_finish *finish, ending how) {
    if (USES_KEYS) {
        const uint8x16_t minus_infinity =
            vreinterpretq_u8_u16(vdupq_n_u16(IS_F16 ? 0xfc00 : 0xff80));
        const uint16x8_t shifted = (uint16x8_t)absorb(best, minus_infinity, finish).part[0];
        const uint16x8_t key = vsubq_u16(shifted, (uint16x8_t)finish->nan_shift);
        return vreinterpretq_u8_s16(flip_negatives((int16x8_t)key));
    }
    if (IGNORES_NAN) {
        return (uint8x16_t)combine(best.part[0], (vector)vdupq_n_f32(-INFINITY));
    }
    const uint8x16_t raw = (uint8x16_t)best.part[0];
    return how != GENERAL ? raw
                          : encode(scaled(decode(raw, finish->in_zero), finish), finish->out_zero);
}
