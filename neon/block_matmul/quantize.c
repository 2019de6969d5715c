// Quantizes activations to 8 bits, a tile at a time. Whatever there is one of for each row lies in
// that row's lane of a vector. With u = 2^-24, x / s is off by at most 3u, and s by 2u.
#include "steps.h"

#include <float.h>

// A tile's rows, each at the same term. `height` is a constant, 1 or TW_TILE_ROWS.
typedef struct cursor {
    const float *rows[TW_TILE_ROWS];
    size_t height;
} cursor;

// Fewer than a granule of activations. The other lanes are 0.
TW_INLINE float32x4x4_t load_tail(const float *x, size_t count) {
    float32x4x4_t granule;
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const size_t left = count - tw_smaller(count, 4 * i);
        granule.val[i] =
            left >= 4 ? vld1q_f32(x + 4 * i)
                      : vreinterpretq_f32_u8(tw_load_bytes(x + count - left, left * sizeof *x));
    }
    return granule;
}

TW_INLINE float32x4x4_t take_granule(cursor *at, size_t row, size_t count) {
    const float32x4x4_t granule =
        count == TW_GRANULE ? vld1q_f32_x4(at->rows[row]) : load_tail(at->rows[row], count);
    TW_STEP(at->rows[row], count);
    return granule;
}

typedef struct extents {
    float32x4_t low, high;
} extents;

TW_INLINE void widen_extents(cursor *at, size_t count, extents *of_rows) {
    TW_UNROLLED
    for (size_t row = 0; row < at->height; row++) {
        const float32x4x4_t granule = take_granule(at, row, count);
        const float32x4_t *v = granule.val;
        extents *of = &of_rows[row];
        of->low = vminq_f32(of->low, vminq_f32(vminq_f32(v[0], v[1]), vminq_f32(v[2], v[3])));
        of->high = vmaxq_f32(of->high, vmaxq_f32(vmaxq_f32(v[0], v[1]), vmaxq_f32(v[2], v[3])));
    }
}

// The least and the greatest of 0 and each row's next `count` activations.
TW_INLINE extents measure(cursor at, size_t count) {
    extents of[TW_TILE_ROWS] = {0};
    for (size_t left = count / TW_GRANULE; left > 0; left--) {
        widen_extents(&at, TW_GRANULE, of);
    }
    if (count % TW_GRANULE != 0) {
        widen_extents(&at, count % TW_GRANULE, of);
    }
    return (extents){
        vpminq_f32(vpminq_f32(of[0].low, of[1].low), vpminq_f32(of[2].low, of[3].low)),
        vpmaxq_f32(vpmaxq_f32(of[0].high, of[1].high), vpmaxq_f32(of[2].high, of[3].high))};
}

tw_extent tw_widen_extent(tw_extent extent, const float *x, size_t count) {
    const extents of = measure((cursor){{x}, 1}, count);
    return (tw_extent){vminq_f32(of.low, vdupq_n_f32(extent.low))[0],
                       vmaxq_f32(of.high, vdupq_n_f32(extent.high))[0]};
}

typedef struct quantizers {
    float32x4_t scales, inverses;
    int32x4_t zero_points;
} quantizers;

// A block whose scale would be subnormal becomes zeros, and one whose span is not finite NaN.
TW_INLINE quantizers quantizers_for(const tw_block_matmul_params *params, extents of) {
    const bool is_symmetric = params->dynamic == TW_DYNAMIC_SYMMETRIC;
    const float32x4_t span = is_symmetric ? vmaxq_f32(of.high, -of.low) : of.high - of.low;
    const float32x4_t steps = vdupq_n_f32(is_symmetric ? INT8_MAX : UINT8_MAX);
    const float32x4_t zero = vdupq_n_f32(0);
    const uint32x4_t is_usual =
        vcgeq_f32(span, steps * FLT_MIN) & vcleq_f32(span, vdupq_n_f32(FLT_MAX));
    quantizers with = {.scales = vbslq_f32(is_usual, span / steps, span * zero),
                       .inverses = vbslq_f32(is_usual, steps / span, zero)};
    if (params->dynamic_scales == TW_F16) {
        with.scales = vcvt_f32_f16(vcvt_f16_f32(with.scales));
    }
    if (!is_symmetric) {
        with.zero_points = vcvtnq_s32_f32(vdupq_n_f32(INT8_MIN) - of.low * with.inverses) &
                           vreinterpretq_s32_u32(is_usual);
    }
    return with;
}

// q for 8 terms of a row, before it saturates.
TW_INLINE int16x8_t quantize_eight(const float32x4_t x[2], const quantizers *with, size_t row) {
    const int32x4_t first = vcvtnq_s32_f32(x[0] * with->inverses[row]);
    const int32x4_t second = vcvtnq_s32_f32(x[1] * with->inverses[row]);
    // They lie within 256 of 0, so their low halves are enough.
    const int16x8_t steps = vuzp1q_s16(vreinterpretq_s16_s32(first), vreinterpretq_s16_s32(second));
    return vqaddq_s16(steps, vdupq_n_s16((int16_t)with->zero_points[row]));
}

TW_INLINE int8x16_t narrow(int16x8_t first, int16x8_t second) {
    return vqmovn_high_s16(vqmovn_s16(first), second);
}

// Adds q to `sums`: to the halves of each register for a pair of rows, or all over the first.
TW_INLINE void quantize_granule(cursor *at, size_t count, const quantizers *with, int8_t *to,
                                int32x4_t sums[2]) {
    if (at->height == 1) {
        const float32x4x4_t x = take_granule(at, 0, count);
        const int8x16_t q =
            narrow(quantize_eight(x.val, with, 0), quantize_eight(x.val + 2, with, 0));
        vst1q_s8(to, q);
        sums[0] = vpadalq_s16(sums[0], vpaddlq_s8(q));
        return;
    }
    TW_UNROLLED
    for (size_t pair = 0; pair < 2; pair++) {
        const float32x4x4_t even = take_granule(at, 2 * pair, count);
        const float32x4x4_t odd = take_granule(at, 2 * pair + 1, count);
        int8x16_t q[2];
        TW_UNROLLED
        for (size_t half = 0; half < 2; half++) {
            q[half] = narrow(quantize_eight(even.val + 2 * half, with, 2 * pair),
                             quantize_eight(odd.val + 2 * half, with, 2 * pair + 1));
            vst1q_s8(to + (2 * half + pair) * TW_VECTOR, q[half]);
        }
        sums[pair] = vpadalq_s16(sums[pair], vpadalq_s8(vpaddlq_s8(q[0]), q[1]));
    }
}

// Returns each row's sum of q, padding included.
TW_INLINE int32x4_t quantize_segment(cursor *at, size_t count, const quantizers *with, int8_t *to) {
    int32x4_t sums[2] = {0};
    for (size_t left = count / TW_GRANULE; left > 0; left--, to += at->height * TW_GRANULE) {
        quantize_granule(at, TW_GRANULE, with, to, sums);
    }
    if (count % TW_GRANULE != 0) {
        quantize_granule(at, count % TW_GRANULE, with, to, sums);
    }
    return at->height == 1 ? vdupq_n_s32(vaddvq_s32(sums[0])) : vpaddq_s32(sums[0], sums[1]);
}

// What a row's sum of q is multiplied by, to give its starts. As row.inc explains, a single row
// takes dot products of whole bytes and of 16 times the high nibbles, and may
// spread each over two lanes. An excess is even.
static int32_t start_factor(const tw_block_layer *layer, size_t half, size_t height) {
    int32_t excess = layer->excess[half];
    if (height == 1 && layer->in_nibbles) {
        excess = layer->excess[1] * (1 << TW_NIBBLE_SHIFT) + (half == 0 ? excess : 0);
    }
    return height == 1 ? -excess / layer->method->parts : -excess;
}

// Stores a word for each row.
TW_INLINE void store_words(void *to, int32x4_t words, size_t height) {
    memcpy(to, &words, height * sizeof(int32_t));
}

TW_INLINE void store_floats(void *to, float32x4_t floats, size_t height) {
    store_words(to, vreinterpretq_s32_f32(floats), height);
}

TW_INLINE void quantize_tile(const tw_block_matmul_params *params, tw_band *band, size_t row,
                             cursor at) {
    const tw_block_layer *layer = band->layer;
    const size_t height = at.height;
    const int32_t low_start = start_factor(layer, 0, height);
    const int32_t high_start = start_factor(layer, 1, height);
    const extents of_tensor = {vdupq_n_f32(band->of_tensor.low), vdupq_n_f32(band->of_tensor.high)};
    int32_t *tile = (int32_t *)(band->scratch + layer->scratch.tiles + row * layer->row_bytes);
    quantizers with = {0};
    for (size_t i = 0, k = 0, block_end = 0; i < layer->segment_count; i++) {
        if (k == block_end) {
            const size_t count = tw_smaller(layer->dynamic_block, layer->depth - k);
            with = quantizers_for(
                params, params->dynamic_block == TW_WHOLE_TENSOR ? of_tensor : measure(at, count));
            block_end += count;
        }
        const tw_segment segment = band->segments[i];
        const int32x4_t sums = quantize_segment(&at, segment.terms, &with,
                                                (int8_t *)(tile + TW_HEADER_FIELDS * height));
        store_words(tile + TW_LOW_START * height, sums * low_start, height);
        store_words(tile + TW_HIGH_START * height, sums * high_start, height);
        store_floats(tile + TW_SEGMENT_SCALE * height, with.scales, height);
        store_words(tile + TW_MINUS_ZERO_POINT * height, -with.zero_points, height);
        if (layer->has_segment_zero_points) {
            store_floats(tw_terms_of(band, layer->scratch.zero_terms, i) + row,
                         with.scales * vcvtq_f32_s32(-with.zero_points), height);
        }
        if (layer->has_offsets) {
            const float32x4_t steps =
                vcvtq_f32_s32(sums - with.zero_points * (segment.granules * TW_GRANULE));
            store_floats(tw_terms_of(band, layer->scratch.offset_terms, i) + row,
                         layer->scales_segments ? with.scales * steps : steps, height);
        }
        tile += height * tw_tile_row_bytes(1, segment.granules) / sizeof *tile;
        k += segment.terms;
    }
    if (layer->scales_segments) {
        with = (quantizers){.scales = vdupq_n_f32(1)};
    }
    store_floats(band->scales + row, with.scales, height);
    store_floats(band->zero_terms + row, with.scales * vcvtq_f32_s32(-with.zero_points), height);
}

void tw_quantize_four_rows(const tw_block_matmul_params *params, tw_band *band, size_t row,
                           const float *const x[TW_TILE_ROWS]) {
    quantize_tile(params, band, row, (cursor){{x[0], x[1], x[2], x[3]}, TW_TILE_ROWS});
}

void tw_quantize_row(const tw_block_matmul_params *params, tw_band *band, size_t row,
                     const float *x) {
    quantize_tile(params, band, row, (cursor){{x}, 1});
}
