// The arithmetic of avg on quantized types: exact sums of stored values, in lanes of twice their
// width, which the variant defines as POOL_VECTOR. That holds TW_POOL_INTEGER_TAPS taps;
// long_sums.h takes larger windows.
#pragma once

#include "element.h"

enum { PARTS = 2, IS_ALWAYS_PLAIN = IS_QS16 };
typedef POOL_VECTOR vector;
typedef struct partial {
    vector part[PARTS];
} partial;

TW_INLINE partial begin(uint8x16_t raw, const tw_pool_finish *finish) {
    (void)finish;
    if (IS_QS16) {
        const int16x8_t x = vreinterpretq_s16_u8(raw);
        return (partial){{(vector)vmovl_s16(vget_low_s16(x)), (vector)vmovl_high_s16(x)}};
    }
    if (IS_QS8) {
        const int8x16_t x = vreinterpretq_s8_u8(raw);
        return (partial){{(vector)vmovl_s8(vget_low_s8(x)), (vector)vmovl_high_s8(x)}};
    }
    return (partial){{(vector)vmovl_u8(vget_low_u8(raw)), (vector)vmovl_high_u8(raw)}};
}

TW_INLINE partial absorb(partial sum, uint8x16_t raw, const tw_pool_finish *finish) {
    (void)finish;
    if (IS_QS16) {
        const int16x8_t x = vreinterpretq_s16_u8(raw);
        const int32x4_t low = vaddw_s16((int32x4_t)sum.part[0], vget_low_s16(x));
        const int32x4_t high = vaddw_high_s16((int32x4_t)sum.part[1], x);
        return (partial){{(vector)low, (vector)high}};
    }
    if (IS_QS8) {
        const int8x16_t x = vreinterpretq_s8_u8(raw);
        const int16x8_t low = vaddw_s8((int16x8_t)sum.part[0], vget_low_s8(x));
        const int16x8_t high = vaddw_high_s8((int16x8_t)sum.part[1], x);
        return (partial){{(vector)low, (vector)high}};
    }
    const uint16x8_t low = vaddw_u8((uint16x8_t)sum.part[0], vget_low_u8(raw));
    const uint16x8_t high = vaddw_high_u8((uint16x8_t)sum.part[1], raw);
    return (partial){{(vector)low, (vector)high}};
}

TW_INLINE vector combine(vector a, vector b) {
    return a + b;
}

TW_INLINE vector combine_pairs(vector a, vector b) {
    return SIZE == 2 ? AS(int32x4_t, vpaddq_s32, a, b) : AS(int16x8_t, vpaddq_s16, a, b);
}

TW_INLINE uint8x16_t keep(uint8x16_t raw, uint8x16_t mask, const tw_pool_finish *finish) {
    (void)finish;
    return vandq_u8(raw, mask);
}

// Four of the sums in 32 bits. For 8-bit types, less `offset`, which fits the lanes as a sum does.
TW_INLINE int32x4_t widen(partial sum, size_t quad, int64_t offset) {
    const vector part = sum.part[quad * PARTS / QUADS];
    if (IS_QS16) {
        return (int32x4_t)part;
    }
    if (IS_QS8) {
        const int16x8_t x = (int16x8_t)part;
        const int16x8_t less = vdupq_n_s16((int16_t)offset);
        return quad % 2 == 0 ? vsubl_s16(vget_low_s16(x), vget_low_s16(less))
                             : vsubl_high_s16(x, less);
    }
    const uint16x8_t x = (uint16x8_t)part;
    const uint16x8_t less = vdupq_n_u16((uint16_t)offset);
    return vreinterpretq_s32_u32(quad % 2 == 0 ? vsubl_u16(vget_low_u16(x), vget_low_u16(less))
                                               : vsubl_high_u16(x, less));
}

// With one encoding on both sides, the result is the average of the stored bytes.
TW_INLINE uint8x16_t divide_bytes(partial sum, int16x8_t reciprocal, ending how) {
    const int16x8_t low = (int16x8_t)sum.part[0];
    const int16x8_t high = (int16x8_t)sum.part[1];
    if (how == SMALL) {
        // Two bits fewer of the reciprocal are still exact for so few taps, and save the shift.
        const int16x8_t coarse = vrshrq_n_s16(reciprocal, 2);
        return vuzp1q_u8(vreinterpretq_u8_s16(vqrdmulhq_s16(low, coarse)),
                         vreinterpretq_u8_s16(vqrdmulhq_s16(high, coarse)));
    }
    const int8x8_t first = vrshrn_n_s16(vqdmulhq_s16(low, reciprocal), 2);
    return vreinterpretq_u8_s8(vrshrn_high_n_s16(first, vqdmulhq_s16(high, reciprocal), 2));
}

TW_INLINE uint8x16_t store_form(partial sum, const tw_pool_finish *finish, ending how) {
    if (SIZE == 1 && how != GENERAL) {
        return divide_bytes(sum, finish->reciprocal, how);
    }
    floats steps;
    TW_UNROLLED for (size_t i = 0; i < QUADS; i++) {
        steps.part[i] = vcvtq_f32_s32(widen(sum, i, finish->sum_of_zeros));
    }
    return encode(scaled(steps, finish), finish->out_zero);
}
