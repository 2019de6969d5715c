// Totals for sums that are too deep for one call of a method.
#pragma once

#include "weighted/method.h"

// Adds one chunk's sums to the totals, which are doubles so that depth adds no error. After the
// last chunk, the totals replace the sums.
TW_INLINE void tw_add_chunk(double *totals, float *sums, size_t pixels, bool first, bool last) {
    for (size_t pixel = 0; pixel < pixels; pixel++, totals += TW_PANEL, sums += TW_PANEL) {
        TW_UNROLLED
        for (size_t i = 0; i < TW_PANEL; i += 4) {
            const float32x4_t sum = vld1q_f32(sums + i);
            float64x2_t low = vcvt_f64_f32(vget_low_f32(sum));
            float64x2_t high = vcvt_high_f64_f32(sum);
            if (!first) {
                low = vaddq_f64(low, vld1q_f64(totals + i));
                high = vaddq_f64(high, vld1q_f64(totals + i + 2));
            }
            if (last) {
                vst1q_f32(sums + i, vcvt_high_f32_f64(vcvt_f32_f64(low), high));
            } else {
                vst1q_f64(totals + i, low);
                vst1q_f64(totals + i + 2, high);
            }
        }
    }
}
