// The arithmetic of avg on floats, and of l2 on every type: sums in f32. The variant defines
// POOL_MODE. Partial sums are only ever added, so each tap meets at most taps - 1 roundings.
#pragma once

#include "element.h"

enum { PARTS = QUADS, IS_ALWAYS_PLAIN = true, SQUARES = MODE == (int)TW_POOL_L2 };
typedef float32x4_t vector;
typedef floats partial;

TW_INLINE partial begin(uint8x16_t raw, const tw_pool_finish *finish) {
    partial sum = decode(raw, finish->in_zero);
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        sum.part[i] = SQUARES ? vmulq_f32(sum.part[i], sum.part[i]) : sum.part[i];
    }
    return sum;
}

TW_INLINE partial absorb(partial sum, uint8x16_t raw, const tw_pool_finish *finish) {
    const floats x = decode(raw, finish->in_zero);
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        sum.part[i] = SQUARES ? vfmaq_f32(sum.part[i], x.part[i], x.part[i])
                              : vaddq_f32(sum.part[i], x.part[i]);
    }
    return sum;
}

TW_INLINE vector combine(vector a, vector b) {
    return vaddq_f32(a, b);
}

TW_INLINE vector combine_pairs(vector a, vector b) {
    return vpaddq_f32(a, b);
}

// The others become a real 0. Only 8-bit types have a zero point.
TW_INLINE uint8x16_t keep(uint8x16_t raw, uint8x16_t mask, const tw_pool_finish *finish) {
    if (SIZE == 1) {
        return vbslq_u8(mask, raw, vdupq_laneq_u8(vreinterpretq_u8_s16(finish->in_zero), 0));
    }
    return vandq_u8(mask, raw);
}

TW_INLINE uint8x16_t store_form(partial sum, const tw_pool_finish *finish, ending how) {
    (void)how;
    floats x = scaled(sum, finish);
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        x.part[i] = SQUARES ? vsqrtq_f32(x.part[i]) : x.part[i];
    }
    return encode(x, finish->out_zero);
}
