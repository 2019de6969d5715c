// SMMLA: eight terms of two rows and two channels in one instruction.
#include "method.h"

enum { RUN = 8, CHANNEL_PAIRS = TW_PANEL / 2, ROW_PAIRS = 2 };

// A sum register holds a 2x2 block: two channels of the upper row, then of the lower.
TW_INLINE int32x4_t low_halves(int32x4_t a, int32x4_t b) {
    return vreinterpretq_s32_s64(vzip1q_s64(vreinterpretq_s64_s32(a), vreinterpretq_s64_s32(b)));
}

TW_INLINE int32x4_t high_halves(int32x4_t a, int32x4_t b) {
    return vreinterpretq_s32_s64(vzip2q_s64(vreinterpretq_s64_s32(a), vreinterpretq_s64_s32(b)));
}

// `lower` is the offset from the upper row of each pair to the lower one.
TW_INLINE void multiply_tile(const tw_input_rows *rows, size_t lower, const char *panel, float *out,
                             size_t pairs) {
    int32x4_t sums[ROW_PAIRS * CHANNEL_PAIRS];
    TW_UNROLLED
    for (size_t i = 0; i < pairs * CHANNEL_PAIRS; i++) {
        sums[i] = vreinterpretq_s32_s64(vld1q_dup_s64((const int64_t *)panel + i % CHANNEL_PAIRS));
    }
    const int8_t *weights = (const int8_t *)panel + TW_PANEL_BYTES;
    const int8_t *first = (const int8_t *)rows->first;
    for (size_t at = 0; at < rows->bytes; at += RUN, weights += RUN * TW_PANEL) {
        const int8x16x4_t w[2] = {vld1q_s8_x4(weights), vld1q_s8_x4(weights + 64)};
        TW_UNROLLED
        for (size_t pair = 0; pair < pairs; pair++) {
            const int8_t *upper = first + 2 * pair * rows->step + at;
            const int8x16_t x = vcombine_s8(vld1_s8(upper), vld1_s8(upper + lower));
            TW_UNROLLED
            for (size_t i = 0; i < CHANNEL_PAIRS; i++) {
                int32x4_t *sum = &sums[pair * CHANNEL_PAIRS + i];
                *sum = vmmlaq_s32(*sum, x, w[i / 4].val[i % 4]);
            }
        }
    }
    TW_UNROLLED
    for (size_t i = 0; i < pairs * CHANNEL_PAIRS; i += 2) {
        float *upper = out + i / CHANNEL_PAIRS * 2 * TW_PANEL + i % CHANNEL_PAIRS * 2;
        vst1q_f32(upper, vcvtq_f32_s32(low_halves(sums[i], sums[i + 1])));
        vst1q_f32(upper + TW_PANEL, vcvtq_f32_s32(high_halves(sums[i], sums[i + 1])));
    }
}

static void multiply(const tw_input_rows *rows, const char *panel, size_t channels, float *sums) {
    (void)channels;
    tw_input_rows left = *rows;
    for (; left.count >= 2 * ROW_PAIRS; left.count -= 2 * ROW_PAIRS) {
        multiply_tile(&left, left.step, panel, sums, ROW_PAIRS);
        left.first += 2 * ROW_PAIRS * left.step;
        sums += 2 * ROW_PAIRS * TW_PANEL;
    }
    // A last odd row pairs with itself.
    for (size_t row = 0; row < left.count; row += 2) {
        multiply_tile(&left, row + 1 < left.count ? left.step : 0, panel, sums, 1);
        left.first += 2 * left.step;
        sums += 2 * TW_PANEL;
    }
}

const tw_method tw_method_s8_i8mm = {
    .element_size = 1, .run = RUN, .granule = RUN, .multiply = multiply};
