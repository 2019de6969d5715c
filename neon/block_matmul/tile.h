// Template of a tw_tile_routine, named `multiply`. The including file defines:
//
//     FEWEST_ROWS, ROW_STEP         the height of the pieces in which it takes a short tile,
//                                   and the method's row_step
//     add_granule(dots, granule, panel, rows, in_nibbles)
//                                   adds the products of a granule's first `rows` rows to `dots`,
//                                   and moves `*panel` past its weights
//     sort_by_row(dots, rows)       leaves each row's 16 dot products in four registers
//
// Dot products take 16 registers, so the float sums stay in memory. A segment rounds each of its
// terms at most three times, and the sum once.
#pragma once

enum { VECTORS = TW_PANEL / 4 };

// Turns the dot products of the stored bytes into those of q - z and the weights' integers.
TW_INLINE void correct(const tw_block_layer *layer, const tw_segment_header *header,
                       const char *factors, size_t first, size_t rows, int32x4_t *dots) {
    if (layer->has_zero_points) {
        const int32x4x4_t weight_sums = vld1q_s32_x4((const int32_t *)factors + TW_PANEL);
        TW_UNROLLED
        for (size_t i = 0; i < rows * VECTORS; i++) {
            dots[i] = vmlaq_n_s32(dots[i], weight_sums.val[i % VECTORS],
                                  header->minus_zero_points[first + i / VECTORS]);
        }
    }
    if (layer->is_flipped) {
        TW_UNROLLED
        for (size_t i = 0; i < rows * VECTORS; i++) {
            // Unsigned, since the spare rows of a short tile hold anything.
            const uint32x4_t correction =
                vdupq_n_u32((uint32_t)header->flip_corrections[first + i / VECTORS]);
            dots[i] = vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(dots[i]), correction));
        }
    }
}

TW_INLINE void add_scaled(const tw_segment_header *header, const float *scales,
                          const float *offsets, size_t first, size_t rows, const int32x4_t *dots,
                          bool in_nibbles, bool has_offsets, float *restrict sums) {
    TW_UNROLLED
    for (size_t i = 0; i < rows * VECTORS; i++) {
        const size_t row = first + i / VECTORS;
        const size_t channel = i % VECTORS * 4;
        const float32x4_t dot =
            in_nibbles ? vcvtq_n_f32_s32(dots[i], TW_NIBBLE_SHIFT) : vcvtq_f32_s32(dots[i]);
        const float32x4_t scale = vmulq_n_f32(vld1q_f32(scales + channel), header->scales[row]);
        float *sum = sums + row * TW_PANEL + channel;
        if (has_offsets) {
            const float32x4_t shift =
                vmulq_n_f32(vld1q_f32(offsets + channel), header->totals[row]);
            vst1q_f32(sum, vaddq_f32(vld1q_f32(sum), vfmaq_f32(shift, dot, scale)));
        } else {
            vst1q_f32(sum, vfmaq_f32(vld1q_f32(sum), dot, scale));
        }
    }
}

TW_INLINE tw_tile_cursor multiply_rows(const tw_block_layer *layer, tw_tile_cursor at, size_t first,
                                       size_t rows, bool in_nibbles, float *sums) {
    const size_t factor_bytes = tw_factor_bytes(layer);
    const tw_segment_header *header = NULL;
    do {
        header = (const tw_segment_header *)tw_take(&at.tile, sizeof *header);
        const char *factors = tw_take(&at.panel, factor_bytes);
        int32x4_t dots[TW_TILE_ROWS * VECTORS];
        TW_UNROLLED
        for (size_t i = 0; i < rows * VECTORS; i++) {
            dots[i] = vdupq_n_s32(0);
        }
        size_t granules = header->granules;
        do {
            add_granule(dots, tw_take(&at.tile, TW_TILE_GRANULE_BYTES) + first * ROW_STEP,
                        &at.panel, rows, in_nibbles);
        } while (--granules > 0);
        sort_by_row(dots, rows);
        correct(layer, header, factors, first, rows, dots);
        // Unless this is hidden, gcc keeps the sums in registers and spills the dot products.
        __asm__ volatile("" : "+r"(sums));
        const float *scales = (const float *)factors;
        const float *offsets = (const float *)(factors + factor_bytes) - TW_PANEL;
        if (layer->has_offsets) {
            add_scaled(header, scales, offsets, first, rows, dots, in_nibbles, true, sums);
        } else {
            add_scaled(header, scales, offsets, first, rows, dots, in_nibbles, false, sums);
        }
    } while (!header->ends_chunk);
    return at;
}

TW_INLINE tw_tile_cursor multiply_tile(const tw_block_layer *layer, tw_tile_cursor at, size_t rows,
                                       bool in_nibbles, float *sums) {
    if (rows == TW_TILE_ROWS) {
        return multiply_rows(layer, at, 0, TW_TILE_ROWS, in_nibbles, sums);
    }
    tw_tile_cursor next = at;
    for (size_t first = 0; first < rows; first += FEWEST_ROWS) {
        next = multiply_rows(layer, at, first, FEWEST_ROWS, in_nibbles, sums);
    }
    return next;
}

static tw_tile_cursor multiply(const tw_block_layer *layer, tw_tile_cursor at, size_t rows,
                               float *sums) {
    return layer->in_nibbles ? multiply_tile(layer, at, rows, true, sums)
                             : multiply_tile(layer, at, rows, false, sums);
}
