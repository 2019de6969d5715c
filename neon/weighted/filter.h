// Template of the depthwise loops, `filter` and `filter_3x3`. The including file includes one of
// the sums_*.h headers, and defines:
//
//     RUN                              the taps along a row that one lane of a pixel holds
//     PIXEL_BYTES                      32 or 64: a panel's lanes, of the image or of weights
//     pixel_times(sum, values, weights, vector)
//                                      `sum` plus the products for the four channels of `vector`
#pragma once

enum { PIXEL_VECTORS = TW_PANEL / 4 };

TW_INLINE uint8x16x4_t load_pixel(const char *from) {
    if (PIXEL_BYTES == 64) {
        return vld1q_u8_x4((const uint8_t *)from);
    }
    const uint8x16x2_t lanes = vld1q_u8_x2((const uint8_t *)from);
    return (uint8x16x4_t){{lanes.val[0], lanes.val[1]}};
}

TW_INLINE void add_tap(sum_vector *sums, const char *image, size_t stride, const char *tap) {
    const uint8x16x4_t weights = load_pixel(tap);
    TW_UNROLLED
    for (size_t window = 0; window < TW_STRIP_TILE; window++) {
        const uint8x16x4_t values = load_pixel(tw_take(&image, stride * PIXEL_BYTES));
        TW_UNROLLED
        for (size_t vector = 0; vector < PIXEL_VECTORS; vector++) {
            sum_vector *sum = &sums[window * PIXEL_VECTORS + vector];
            *sum = pixel_times(*sum, values, weights, vector);
        }
    }
}

// With a stride of 1, neighbouring windows share pixels: each is loaded once for all three taps.
TW_INLINE void add_three_taps(sum_vector *sums, const char *image, size_t stride,
                              const char **taps) {
    uint8x16x4_t weights[3];
    TW_UNROLLED
    for (size_t x = 0; x < 3; x++) {
        weights[x] = load_pixel(tw_take(taps, PIXEL_BYTES));
    }
    TW_UNROLLED
    for (size_t x = 0; x < (TW_STRIP_TILE - 1) * stride + 3; x++) {
        const uint8x16x4_t values = load_pixel(tw_take(&image, PIXEL_BYTES));
        TW_UNROLLED
        for (size_t i = 0; i < TW_STRIP_TILE * PIXEL_VECTORS; i++) {
            const size_t tap = x - i / PIXEL_VECTORS * stride;
            if (tap < 3) {
                sums[i] = pixel_times(sums[i], values, weights[tap], i % PIXEL_VECTORS);
            }
        }
    }
}

TW_INLINE void filter_strip(tw_strip strip, const char *panel, float *out, size_t stride,
                            bool is_3x3) {
    size_t tiles = (strip.count + TW_STRIP_TILE - 1) / TW_STRIP_TILE;
    do {
        sum_vector sums[TW_STRIP_TILE * PIXEL_VECTORS];
        TW_UNROLLED
        for (size_t i = 0; i < TW_STRIP_TILE * PIXEL_VECTORS; i++) {
            sums[i] = load_start(panel + i % PIXEL_VECTORS * 16);
        }
        const char *taps = panel + TW_PANEL_BYTES;
        const char *row = strip.first;
        size_t rows = is_3x3 ? 3 : strip.window[0];
        do {
            if (is_3x3 && RUN == 1) {
                add_three_taps(sums, row, stride, &taps);
            } else {
                size_t x = 0;
                do {
                    add_tap(sums, row + x * PIXEL_BYTES, stride, tw_take(&taps, PIXEL_BYTES));
                } while ((x += RUN) < (is_3x3 ? 3 : strip.window[1]));
            }
            row += strip.row_step;
        } while (--rows > 0);
        TW_UNROLLED
        for (size_t i = 0; i < TW_STRIP_TILE * PIXEL_VECTORS; i++) {
            vst1q_f32(out + i * 4, as_floats(sums[i]));
        }
        strip.first += TW_STRIP_TILE * stride * PIXEL_BYTES;
        out += TW_STRIP_TILE * TW_PANEL;
    } while (--tiles > 0);
}

static void filter(const tw_strip *strip, const char *panel, float *sums) {
    filter_strip(*strip, panel, sums, strip->stride, false);
}

static void filter_3x3(const tw_strip *strip, const char *panel, float *sums) {
    if (strip->stride == 1) {
        filter_strip(*strip, panel, sums, 1, true);
    } else {
        filter_strip(*strip, panel, sums, 2, true);
    }
}
