// The base of the template: one vector of elements of POOL_TYPE, which the variant defines.
//
// A variant includes one *arithmetic* (maximum.h, float_sum.h or integer_sum.h), and then the loops
// that it wants. Loops move raw vectors and know only this of the arithmetic:
//
//     partial                   a running result for each element of a raw vector, in PARTS vectors
//     begin(raw, finish)        a partial from a first tap
//     absorb(sum, raw, finish)  one more tap
//     combine(a, b)             merges vectors of two partials, lane by lane
//     combine_pairs(a, b)       merges adjacent lanes: those of a, then those of b
//     keep(raw, mask, finish)   makes the elements outside the mask, seen elsewhere, count once
//     store_form(sum, finish, how)  the stored values, before any clamp
#pragma once

#include "pool2d/plan.h"
#include "pool2d/pool2d.h"

enum {
    TYPE = POOL_TYPE,
    MODE = POOL_MODE,
    IS_F32 = TYPE == (int)TW_F32,
    IS_F16 = TYPE == (int)TW_F16,
    IS_BF16 = TYPE == (int)TW_BF16,
    IS_QS8 = TYPE == (int)TW_QS8,
    IS_QS16 = TYPE == (int)TW_QS16,
    SIZE = IS_F32                         ? 4
           : IS_F16 || IS_BF16 || IS_QS16 ? 2
                                          : 1,
    LANES = TW_VECTOR / SIZE,
    QUADS = LANES / 4,
};

// What store_form may assume. SMALL is PLAIN with 4, 6 or 9 taps.
typedef enum ending { GENERAL, PLAIN, SMALL } ending;

// The elements of a raw vector as f32 lanes: see common/lanes.h.
typedef struct floats {
    float32x4_t part[QUADS];
} floats;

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

TW_INLINE floats scaled(floats x, const tw_pool_finish *finish) {
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        x.part[i] = vmulq_f32(x.part[i], finish->multiplier);
    }
    return x;
}

// Applies an intrinsic that takes vectors of `type` to the bits of two other vectors.
#define AS(type, intrinsic, a, b) ((__typeof__(a))intrinsic((type)(a), (type)(b)))

TW_INLINE uint8x16_t clamp_halves(uint8x16_t raw, const tw_pool_finish *finish) {
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
    if (IS_F16) {
        return AS(float16x8_t, vminq_f16, AS(float16x8_t, vmaxq_f16, raw, finish->low),
                  finish->high);
    }
#endif
    const float32x4_t low = tw_unpack4(POOL_TYPE, finish->low, finish->out_zero);
    const float32x4_t high = tw_unpack4(POOL_TYPE, finish->high, finish->out_zero);
    floats x = decode(raw, finish->out_zero);
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        x.part[i] = vminq_f32(vmaxq_f32(x.part[i], low), high);
    }
    return encode(x, finish->out_zero);
}

// NaN stays NaN.
TW_INLINE uint8x16_t clamp(uint8x16_t raw, const tw_pool_finish *finish) {
    switch (POOL_TYPE) {
    case TW_F32:
        return AS(float32x4_t, vminq_f32, AS(float32x4_t, vmaxq_f32, raw, finish->low),
                  finish->high);
    case TW_F16:
    case TW_BF16:
        return clamp_halves(raw, finish);
    case TW_QS16:
        return AS(int16x8_t, vminq_s16, AS(int16x8_t, vmaxq_s16, raw, finish->low), finish->high);
    case TW_QS8:
        return AS(int8x16_t, vminq_s8, AS(int8x16_t, vmaxq_s8, raw, finish->low), finish->high);
    default:
        return vminq_u8(vmaxq_u8(raw, finish->low), finish->high);
    }
}
