// Depthwise windows by widening multiply-adds of s16. It is in C, and so suits any CPU with NEON.
#include "routines.h"

enum { PIXEL_BYTES = 2 * TW_PANEL, VECTORS = TW_PANEL / 4 };

TW_INLINE int16x8x2_t take_pixel(const char **from, size_t step) {
    return vld1q_s16_x2((const int16_t *)tw_take(from, step));
}

TW_INLINE void add_pixel(int32x4_t sums[VECTORS], int16x8x2_t values, int16x8x2_t weights) {
    TW_UNROLLED
    for (size_t i = 0; i < 2; i++) {
        const int16x8_t x = values.val[i];
        const int16x8_t w = weights.val[i];
        sums[2 * i] = vmlal_s16(sums[2 * i], vget_low_s16(x), vget_low_s16(w));
        sums[2 * i + 1] = vmlal_s16(sums[2 * i + 1], vget_high_s16(x), vget_high_s16(w));
    }
}

TW_INLINE void add_tap(int32x4_t *sums, const char *image, size_t stride, const char **taps) {
    const int16x8x2_t weights = take_pixel(taps, PIXEL_BYTES);
    TW_UNROLLED
    for (size_t window = 0; window < TW_TILE; window++) {
        add_pixel(sums + window * VECTORS, take_pixel(&image, stride * PIXEL_BYTES), weights);
    }
}

// Neighbouring windows share pixels: each is loaded once for all three taps.
TW_INLINE void add_three_taps(int32x4_t *sums, const char *image, size_t stride,
                              const char **taps) {
    int16x8x2_t weights[3];
    TW_UNROLLED
    for (size_t x = 0; x < 3; x++) {
        weights[x] = take_pixel(taps, PIXEL_BYTES);
    }
    TW_UNROLLED
    for (size_t x = 0; x < (TW_TILE - 1) * stride + 3; x++) {
        const int16x8x2_t values = take_pixel(&image, PIXEL_BYTES);
        TW_UNROLLED
        for (size_t window = 0; window < TW_TILE; window++) {
            if (x - window * stride < 3) {
                add_pixel(sums + window * VECTORS, values, weights[x - window * stride]);
            }
        }
    }
}

TW_INLINE void filter_tile(const tw_strips *at, const char *row, char *out, size_t stride,
                           bool is_3x3) {
    int32x4_t sums[TW_TILE * VECTORS];
    TW_UNROLLED
    for (size_t i = 0; i < TW_TILE * VECTORS; i++) {
        sums[i] = vld1q_s32((const int32_t *)at->panel + i % VECTORS * 4);
    }
    const char *taps = at->panel + TW_PANEL_BYTES;
    size_t rows = is_3x3 ? 3 : at->window[0];
    do {
        if (is_3x3) {
            add_three_taps(sums, row, stride, &taps);
        } else {
            size_t x = 0;
            do {
                add_tap(sums, row + x * PIXEL_BYTES, stride, &taps);
            } while (++x < at->window[1]);
        }
        row += at->row_step;
    } while (--rows > 0);
    TW_UNROLLED
    for (size_t i = 0; i < TW_TILE * VECTORS; i++) {
        vst1q_s32((int32_t *)(out + i / VECTORS * at->sums_step[1]) + i % VECTORS * 4, sums[i]);
    }
}

// The last tile of a row overlaps the one before it.
TW_INLINE void filter_strips(tw_strips at, size_t stride, bool is_3x3) {
    const size_t last = at.count[1] - TW_TILE;
    do {
        for (size_t x = 0;; x = tw_smaller(x + TW_TILE, last)) {
            filter_tile(&at, at.first + x * stride * PIXEL_BYTES, at.sums + x * at.sums_step[1],
                        stride, is_3x3);
            if (x == last) {
                break;
            }
        }
        at.first += at.stride[0] * at.row_step;
        at.sums += at.sums_step[0];
    } while (--at.count[0] > 0);
}

void tw_filter_s16(const tw_strips *strips) {
    filter_strips(*strips, strips->stride[1], false);
}

void tw_filter_3x3_s16(const tw_strips *strips) {
    if (strips->stride[1] == 1) {
        filter_strips(*strips, 1, true);
    } else {
        filter_strips(*strips, 2, true);
    }
}
