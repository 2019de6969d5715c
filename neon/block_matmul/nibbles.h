// Takes the two runs of weights out of packed bytes, each as 16 times its value.
#pragma once

#include "layout.h"

TW_INLINE int8x16_t tw_low_nibbles(int8x16_t packed) {
    return vshlq_n_s8(packed, TW_NIBBLE_SHIFT);
}

TW_INLINE int8x16_t tw_high_nibbles(int8x16_t packed) {
    return vandq_s8(packed, vdupq_n_s8(-(1 << TW_NIBBLE_SHIFT)));
}

// The same for four registers. `high` should be a constant.
TW_INLINE int8x16x4_t tw_nibbles_x4(int8x16x4_t packed, bool high) {
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        packed.val[i] = high ? tw_high_nibbles(packed.val[i]) : tw_low_nibbles(packed.val[i]);
    }
    return packed;
}

TW_INLINE int8x16x4_t tw_take_x4(const char **cursor) {
    return vld1q_s8_x4((const int8_t *)tw_take(cursor, TW_QUAD));
}
