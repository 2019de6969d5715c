// Template of a tw_multiply, named `multiply`, for the instructions that take eight bytes each of
// two rows and of two channels. The including file includes one of the sums_*.h headers, and
// defines:
//
//     block_times(sum, rows, channels)    `sum` plus their 2x2 products; both are raw bytes
#pragma once

enum { RUN_BYTES = 8, CHANNEL_PAIRS = TW_PANEL / 2, ROW_PAIRS = 2 };

// A sum register holds a 2x2 block: two channels of the upper row, then of the lower.
TW_INLINE sum_vector low_halves(sum_vector a, sum_vector b) {
    return (sum_vector)vzip1q_s64((int64x2_t)a, (int64x2_t)b);
}

TW_INLINE sum_vector high_halves(sum_vector a, sum_vector b) {
    return (sum_vector)vzip2q_s64((int64x2_t)a, (int64x2_t)b);
}

// `lower` is the offset from the upper row of each pair to the lower one.
TW_INLINE void multiply_tile(const tw_input_rows *rows, size_t lower, const char *panel, float *out,
                             size_t pairs) {
    sum_vector sums[ROW_PAIRS * CHANNEL_PAIRS];
    TW_UNROLLED
    for (size_t i = 0; i < pairs * CHANNEL_PAIRS; i++) {
        sums[i] = (sum_vector)vld1q_dup_s64((const int64_t *)panel + i % CHANNEL_PAIRS);
    }
    const int8_t *weights = (const int8_t *)panel + TW_PANEL_BYTES;
    const int8_t *first = (const int8_t *)rows->first;
    for (size_t at = 0; at < rows->bytes; at += RUN_BYTES, weights += RUN_BYTES * TW_PANEL) {
        const int8x16x4_t w[2] = {vld1q_s8_x4(weights), vld1q_s8_x4(weights + 64)};
        TW_UNROLLED
        for (size_t pair = 0; pair < pairs; pair++) {
            const int8_t *upper = first + 2 * pair * rows->step + at;
            const int8x16_t x = vcombine_s8(vld1_s8(upper), vld1_s8(upper + lower));
            TW_UNROLLED
            for (size_t i = 0; i < CHANNEL_PAIRS; i++) {
                sum_vector *sum = &sums[pair * CHANNEL_PAIRS + i];
                *sum = block_times(*sum, x, w[i / 4].val[i % 4]);
            }
        }
    }
    TW_UNROLLED
    for (size_t i = 0; i < pairs * CHANNEL_PAIRS; i += 2) {
        float *upper = out + i / CHANNEL_PAIRS * 2 * TW_PANEL + i % CHANNEL_PAIRS * 2;
        vst1q_f32(upper, as_floats(low_halves(sums[i], sums[i + 1])));
        vst1q_f32(upper + TW_PANEL, as_floats(high_halves(sums[i], sums[i + 1])));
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
