// Part 1 of the template: how one *raw* vector of taps becomes a *partial* result, how partials
// merge, and how one becomes stored values. The loops in the later parts know no more than that.
#pragma once

#include "pool2d/plan.h"

#include <math.h>

#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
#define HAS_FP16 true
#else
#define HAS_FP16 false
#endif

enum {
    TYPE = POOL_TYPE,
    MODE = POOL_MODE,
    IS_F32 = TYPE == (int)TW_F32,
    IS_F16 = TYPE == (int)TW_F16,
    IS_BF16 = TYPE == (int)TW_BF16,
    IS_QS8 = TYPE == (int)TW_QS8,
    IS_QS16 = TYPE == (int)TW_QS16,
    IS_FLOAT = IS_F32 || IS_F16 || IS_BF16,
    SIZE = IS_F32                ? 4
           : IS_FLOAT || IS_QS16 ? 2
                                 : 1,
    LANES = TW_VECTOR / SIZE,
    QUADS = LANES / 4,
};

// A maximum compares stored values, so that only the winner is requantized. A quantized average
// adds them exactly, in lanes of twice their width, which hold INTEGER_TAPS taps. The other
// sums are in f32.
enum {
    IS_MAX = MODE == (int)TW_POOL_MAX,
    SQUARES = MODE == (int)TW_POOL_L2,
    SUMS_INTEGERS = MODE == (int)TW_POOL_AVG && !IS_FLOAT,
    INTEGER_TAPS = 256,
    USES_KEYS = IS_MAX && (IS_BF16 || (IS_F16 && !HAS_FP16)),
    PARTS = IS_MAX          ? 1
            : SUMS_INTEGERS ? 2
                            : QUADS,
};

#ifdef POOL_NAN
enum { NAN_RULE = POOL_NAN, IGNORES_NAN = NAN_RULE == (int)TW_NAN_IGNORE };
#else
enum { IGNORES_NAN = false };
#endif

typedef POOL_VECTOR vector;

// A running result for each element of a raw vector.
typedef struct partial {
    vector part[PARTS];
} partial;

// The elements of a raw vector as f32 lanes: see common/lanes.h.
typedef struct floats {
    float32x4_t part[QUADS];
} floats;

// Applies an intrinsic that takes vectors of `type` to the bits of two other vectors.
#define AS(type, intrinsic, a, b) ((__typeof__(a))intrinsic((type)(a), (type)(b)))

TW_INLINE floats decode(uint8x16_t raw, int16x8_t zero_point) {
    const uint8x16_t high = vcombine_u8(vget_high_u8(raw), vget_high_u8(raw));
    floats x;
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        const uint8x16_t eight = i < 2 ? raw : high;
        x.part[i] = IS_F32 ? vreinterpretq_f32_u8(eight)
                           : tw_unpack8(POOL_TYPE, eight, zero_point).val[i % 2];
    }
    return x;
}

TW_INLINE uint8x16_t encode(floats x, int16x8_t zero_point) {
    if (QUADS == 1) {
        return vreinterpretq_u8_f32(x.part[0]);
    }
    const float32x4x2_t low = {{x.part[0], x.part[1 % QUADS]}};
    if (QUADS == 2) {
        return tw_pack8(POOL_TYPE, low, zero_point);
    }
    const int16x8_t high = tw_round_steps(x.part[2 % QUADS], x.part[3 % QUADS]);
    return vcombine_u8(
        tw_narrow_steps(POOL_TYPE, tw_round_steps(low.val[0], low.val[1]), zero_point),
        tw_narrow_steps(POOL_TYPE, high, zero_point));
}

// bf16, and f16 without FP16 instructions, are compared as integer keys. Inverting the magnitude of
// the negative ones puts them in order, with NaNs at both ends; doing it again undoes it. Adding
// nan_shift then wraps one end round, so that all NaNs win or all lose.
TW_INLINE uint16x8_t flip_negatives(uint16x8_t x) {
    return veorq_u16(x, vshrq_n_u16(vcltzq_s16(vreinterpretq_s16_u16(x)), 1));
}

// The partial of one tap.
TW_INLINE partial begin(uint8x16_t raw, const tw_pool_finish *finish) {
    if (USES_KEYS) {
        return (partial){{(vector)vaddq_u16(flip_negatives((uint16x8_t)raw), finish->nan_shift)}};
    }
    if (IS_MAX) { // FMAXNM passes over quiet NaNs only, and FMAX makes a signalling one quiet
        return (partial){{(vector)(IGNORES_NAN ? AS(float32x4_t, vmaxq_f32, raw, raw) : raw)}};
    }
    partial sum;
    if (SUMS_INTEGERS) {
        sum.part[0] = IS_QS16  ? (vector)vmovl_s16(vget_low_s16((int16x8_t)raw))
                      : IS_QS8 ? (vector)vmovl_s8(vget_low_s8((int8x16_t)raw))
                               : (vector)vmovl_u8(vget_low_u8(raw));
        sum.part[PARTS - 1] = IS_QS16  ? (vector)vmovl_high_s16((int16x8_t)raw)
                              : IS_QS8 ? (vector)vmovl_high_s8((int8x16_t)raw)
                                       : (vector)vmovl_high_u8(raw);
        return sum;
    }
    const floats x = decode(raw, finish->in_zero);
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        sum.part[i] = (vector)(SQUARES ? vmulq_f32(x.part[i], x.part[i]) : x.part[i]);
    }
    return sum;
}

// Merges two vectors lane by lane.
TW_INLINE vector combine(vector a, vector b) {
    if (!IS_MAX) { // for ARMv7, gcc makes scalar code of + on floats
        return SUMS_INTEGERS ? a + b : AS(float32x4_t, vaddq_f32, a, b);
    }
#if HAS_FP16
    if (IS_F16) {
        return AS(float16x8_t, vmaxq_f16, a, b);
    }
#endif
    return IGNORES_NAN ? AS(float32x4_t, vmaxnmq_f32, a, b)
           : IS_F32    ? AS(float32x4_t, vmaxq_f32, a, b)
           : SIZE == 2 ? AS(int16x8_t, vmaxq_s16, a, b)
           : IS_QS8    ? AS(int8x16_t, vmaxq_s8, a, b)
                       : AS(uint8x16_t, vmaxq_u8, a, b);
}

// Merges adjacent lanes: those of a, then those of b.
TW_INLINE vector combine_pairs(vector a, vector b) {
    if (!IS_MAX) {
        return !SUMS_INTEGERS ? AS(float32x4_t, vpaddq_f32, a, b)
               : IS_QS16      ? AS(int32x4_t, vpaddq_s32, a, b)
                              : AS(int16x8_t, vpaddq_s16, a, b);
    }
#if HAS_FP16
    if (IS_F16) {
        return AS(float16x8_t, vpmaxq_f16, a, b);
    }
#endif
    return IGNORES_NAN ? AS(float32x4_t, vpmaxnmq_f32, a, b)
           : IS_F32    ? AS(float32x4_t, vpmaxq_f32, a, b)
           : SIZE == 2 ? AS(int16x8_t, vpmaxq_s16, a, b)
           : IS_QS8    ? AS(int8x16_t, vpmaxq_s8, a, b)
                       : AS(uint8x16_t, vpmaxq_u8, a, b);
}

TW_INLINE partial merge(partial a, partial b) {
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        a.part[i] = combine(a.part[i], b.part[i]);
    }
    return a;
}

// One more tap.
TW_INLINE partial absorb(partial sum, uint8x16_t raw, const tw_pool_finish *finish) {
    if (!SQUARES) {
        return merge(sum, begin(raw, finish));
    }
    const floats x = decode(raw, finish->in_zero);
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        sum.part[i] = (vector)vfmaq_f32((float32x4_t)sum.part[i], x.part[i], x.part[i]);
    }
    return sum;
}

// Makes the elements outside the mask, which another vector has too, count once. That costs a
// maximum nothing; in a sum they become 0, which for bytes that are decoded is the zero point.
TW_INLINE uint8x16_t keep(uint8x16_t raw, uint8x16_t mask, const tw_pool_finish *finish) {
    if (SQUARES && SIZE == 1) {
        return vbslq_u8(mask, raw, vdupq_laneq_u8(vreinterpretq_u8_s16(finish->in_zero), 0));
    }
    return IS_MAX ? raw : vandq_u8(raw, mask);
}

// Four integer sums in 32 bits. For 8-bit types, less `offset`, which fits the lanes as a sum does.
TW_INLINE int32x4_t widen(partial sum, size_t quad, int64_t offset) {
    const vector part = sum.part[quad * PARTS / QUADS];
    if (IS_QS16) {
        return (int32x4_t)part;
    }
    const int16x8_t less = vdupq_n_s16((int16_t)offset);
    if (IS_QS8) {
        return quad % 2 == 0 ? vsubl_s16(vget_low_s16((int16x8_t)part), vget_low_s16(less))
                             : vsubl_high_s16((int16x8_t)part, less);
    }
    return (int32x4_t)(quad % 2 == 0 ? vsubl_u16(vget_low_u16((uint16x8_t)part),
                                                 vget_low_u16((uint16x8_t)less))
                                     : vsubl_high_u16((uint16x8_t)part, (uint16x8_t)less));
}

// The general way to stored values, from a maximum or a sum in steps of the input.
TW_INLINE uint8x16_t rescale(floats x, const tw_pool_finish *finish) {
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        x.part[i] = vmulq_f32(x.part[i], finish->multiplier);
        x.part[i] = SQUARES ? vsqrtq_f32(x.part[i]) : x.part[i];
    }
    return encode(x, finish->out_zero);
}

// What store_form may assume: nothing, that the finish is plain, or that and 4, 6 or 9 taps.
typedef enum ending { GENERAL, PLAIN, SMALL } ending;

// With one encoding on both sides, the result is the average of the stored bytes.
TW_INLINE uint8x16_t divide_bytes(partial sum, int16x8_t reciprocal, ending how) {
    const int16x8_t low = (int16x8_t)sum.part[0];
    const int16x8_t high = (int16x8_t)sum.part[PARTS - 1];
    if (how == SMALL) {
        // Two bits fewer of the reciprocal are still exact for so few taps, and save the shift.
        const int16x8_t coarse = vrshrq_n_s16(reciprocal, 2);
        return vuzp1q_u8(vreinterpretq_u8_s16(vqrdmulhq_s16(low, coarse)),
                         vreinterpretq_u8_s16(vqrdmulhq_s16(high, coarse)));
    }
    const int8x8_t first = vrshrn_n_s16(vqdmulhq_s16(low, reciprocal), 2);
    return vreinterpretq_u8_s8(vrshrn_high_n_s16(first, vqdmulhq_s16(high, reciprocal), 2));
}

// A window of ignored NaNs gives -inf here; the clamp raises that to the start value.
TW_INLINE uint8x16_t winner(partial best, const tw_pool_finish *finish) {
    if (USES_KEYS) {
        best = absorb(best, (uint8x16_t)vdupq_n_u16(IS_F16 ? 0xfc00 : 0xff80), finish);
        return (uint8x16_t)flip_negatives(vsubq_u16((uint16x8_t)best.part[0], finish->nan_shift));
    }
    return (uint8x16_t)(IGNORES_NAN ? combine(best.part[0], (vector)vdupq_n_f32(-INFINITY))
                                    : best.part[0]);
}

// The stored values, before any clamp.
TW_INLINE uint8x16_t store_form(partial sum, const tw_pool_finish *finish, ending how) {
    if (IS_MAX) {
        const uint8x16_t raw = winner(sum, finish);
        return IS_FLOAT || how != GENERAL ? raw : rescale(decode(raw, finish->in_zero), finish);
    }
    if (SUMS_INTEGERS && SIZE == 1 && how != GENERAL) {
        return divide_bytes(sum, finish->reciprocal, how);
    }
    floats x;
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        x.part[i] = SUMS_INTEGERS ? vcvtq_f32_s32(widen(sum, i, finish->sum_of_zeros))
                                  : (float32x4_t)sum.part[i % PARTS];
    }
    return rescale(x, finish);
}

// Clamps stored values. NaN stays NaN.
TW_INLINE uint8x16_t clamp(uint8x16_t raw, const tw_pool_finish *finish) {
    const uint8x16_t low = finish->low;
    const uint8x16_t high = finish->high;
#if HAS_FP16
    if (IS_F16) {
        return AS(float16x8_t, vminq_f16, AS(float16x8_t, vmaxq_f16, raw, low), high);
    }
#endif
    if (!IS_FLOAT) {
        return IS_QS16  ? AS(int16x8_t, vminq_s16, AS(int16x8_t, vmaxq_s16, raw, low), high)
               : IS_QS8 ? AS(int8x16_t, vminq_s8, AS(int8x16_t, vmaxq_s8, raw, low), high)
                        : vminq_u8(vmaxq_u8(raw, low), high);
    }
    floats x = decode(raw, finish->out_zero);
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        x.part[i] = vmaxq_f32(x.part[i], tw_unpack4(POOL_TYPE, low, finish->out_zero));
        x.part[i] = vminq_f32(x.part[i], tw_unpack4(POOL_TYPE, high, finish->out_zero));
    }
    return encode(x, finish->out_zero);
}
