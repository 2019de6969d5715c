// The tw_encode for sums in f16.
#include "routines.h"

#include <math.h>

TW_INLINE void encode(tw_results at, bool are_split, bool clamps) {
    const float16x8_t lowest = vdupq_n_f16((float16_t)at.lowest);
    const float16x8_t highest = vdupq_n_f16((float16_t)at.highest);
    const char *sums = at.sums;
    do {
        const uint8x16x4_t x = vld1q_u8_x4((const uint8_t *)tw_take(&sums, TW_PANEL_BYTES));
        TW_UNROLLED
        for (size_t i = 0; i < 2; i++) {
            float16x8_t y = (float16x8_t)x.val[i];
            y = are_split ? vaddq_f16(y, (float16x8_t)x.val[2 + i]) : y;
            y = clamps ? vminq_f16(vmaxq_f16(y, lowest), highest) : y;
            vst1q_u8((uint8_t *)at.to + i * TW_VECTOR, (uint8x16_t)y);
        }
        at.to += at.step;
    } while (--at.pixels > 0);
}

void tw_encode_halves(const tw_results *results) {
    if (!results->are_split) {
        encode(*results, false, true);
    } else if (results->lowest > -INFINITY || results->highest < INFINITY) {
        encode(*results, true, true);
    } else {
        encode(*results, true, false);
    }
}
