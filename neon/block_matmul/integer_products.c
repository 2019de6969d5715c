// Multiplies a band of quantized rows by the panels of a pass, a chunk at a time.
#include "steps.h"
#include "tiles.h"

#include "common/lanes.h"

// A chunk, and what comes before it.
typedef struct place {
    size_t first_segment, first_granule;
    tw_chunk chunk;
} place;

TW_INLINE void widen_factors(tw_type type, const char *from, size_t count, float *to) {
    for (; count > 0; count--, from += 2 * (size_t)TW_VECTOR, to += TW_PANEL) {
        TW_UNROLLED
        for (size_t half = 0; half < 2; half++) {
            const uint8x16_t raw = vld1q_u8((const uint8_t *)from + half * TW_VECTOR);
            tw_store8(TW_F32, to + 8 * half, tw_unpack8(type, raw, vdupq_n_s16(0)), vdupq_n_s16(0));
        }
    }
}

// A chunk of a panel's array of scales or offsets, as f32.
static const float *factors_of(const tw_band *band, const char *array, const place *at) {
    const tw_block_layer *layer = band->layer;
    const char *from = array + at->first_segment * layer->factor_bytes;
    if (layer->scale_type == TW_F32) {
        return (const float *)from;
    }
    float *to = (float *)(band->scratch + layer->scratch.factors);
    if (layer->scale_type == TW_F16) {
        widen_factors(TW_F16, from, at->chunk.segments, to);
    } else {
        widen_factors(TW_BF16, from, at->chunk.segments, to);
    }
    return to;
}

// `height` is a constant.
TW_INLINE void add_tile_terms(const float *terms, size_t step, const float *vectors, size_t count,
                              size_t height, float *sums) {
    float32x4_t totals[TW_TILE_ROWS * 4];
    TW_UNROLLED
    for (size_t i = 0; i < 4 * height; i++) {
        totals[i] = vdupq_n_f32(0);
    }
    for (; count > 0; count--, terms += step, vectors += TW_PANEL) {
        const float32x4x4_t vector = vld1q_f32_x4(vectors);
        const float32x4_t of_rows = height == 1 ? vld1q_dup_f32(terms) : vld1q_f32(terms);
        TW_UNROLLED
        for (size_t i = 0; i < 4 * height; i++) {
            totals[i] = vfmaq_n_f32(totals[i], vector.val[i % 4], of_rows[i / 4]);
        }
    }
    TW_UNROLLED
    for (size_t i = 0; i < 4 * height; i++) {
        vst1q_f32(sums + 4 * i, vaddq_f32(vld1q_f32(sums + 4 * i), totals[i]));
    }
}

// Adds each segment's vector, times each row's term for it. They are summed apart first, since the
// contract has only one rounding for each segment.
static void add_terms(const tw_band *band, const place *at, size_t array, const float *vectors,
                      float *sums) {
    const float *terms = tw_terms_of(band, array, at->first_segment);
    size_t row = 0;
    for (; row < band->rows_in_fours; row += TW_TILE_ROWS) {
        add_tile_terms(terms + row, band->padded_rows, vectors, at->chunk.segments, TW_TILE_ROWS,
                       sums + row * TW_PANEL);
    }
    for (; row < band->rows; row++) {
        add_tile_terms(terms + row, band->padded_rows, vectors, at->chunk.segments, 1,
                       sums + row * TW_PANEL);
    }
}

// What the tile routines leave out.
static void add_zero_points_and_offsets(const tw_band *band, const char *panel, const place *at,
                                        float *sums) {
    const tw_block_layer *layer = band->layer;
    if (layer->has_segment_zero_points) {
        const float *weight_sums = (const float *)(panel + layer->panel.segment_sums);
        add_terms(band, at, layer->scratch.zero_terms, weight_sums + at->first_segment * TW_PANEL,
                  sums);
    }
    if (layer->has_offsets) {
        add_terms(band, at, layer->scratch.offset_terms,
                  factors_of(band, panel + layer->panel.offsets, at), sums);
    }
}

// Where in a panel the chunk's weights begin.
static size_t first_weight(const tw_block_layer *layer, const place *at) {
    return layer->panel.weights + at->first_granule * layer->granule_bytes;
}

// Where the chunk would begin in a tile of some height that started with row 0.
static const char *first_tile(const tw_band *band, const place *at, size_t height) {
    return band->scratch + band->layer->scratch.tiles +
           height * tw_tile_row_bytes(at->first_segment, at->first_granule);
}

static void multiply_fours(const tw_band *band, const char *panel, const place *at, float *sums) {
    const tw_block_layer *layer = band->layer;
    const tw_segment *segments = band->segments + at->first_segment;
    const float *scales = factors_of(band, panel + layer->panel.scales, at);
    const int8_t *weights = (const int8_t *)panel + first_weight(layer, at);
    if (layer->in_nibbles) { // once for the band, which saves each tile from unpacking them
        int8_t *bytes = (int8_t *)band->scratch + layer->scratch.weights;
        tw_expand_nibbles(weights, at->chunk.granules, bytes);
        weights = bytes;
    }
    const char *tile = first_tile(band, at, TW_TILE_ROWS);
    for (size_t row = 0; row < band->rows_in_fours; row += TW_TILE_ROWS) {
        layer->method->four_rows(tile + row * layer->row_bytes, segments,
                                 segments + at->chunk.segments, weights, scales,
                                 layer->scales_segments, sums + row * TW_PANEL);
    }
}

static void multiply_chunk(const tw_band *band, const char *panel, size_t panels, const place *at,
                           float *sums) {
    const tw_block_layer *layer = band->layer;
    const tw_segment *segments = band->segments + at->first_segment;
    const size_t weights = first_weight(layer, at);
    const size_t scales = layer->panel.scales + at->first_segment * layer->factor_bytes;
    const char *rows = first_tile(band, at, 1);
    tw_row_routine *const one_row = layer->method->one_row[layer->in_nibbles];
    const bool has_terms = layer->has_segment_zero_points || layer->has_offsets;
    for (; panels > 0; panels--, panel += layer->panel.end, sums += band->padded_rows * TW_PANEL) {
        if (band->rows_in_fours > 0) {
            multiply_fours(band, panel, at, sums);
        }
        for (size_t row = band->rows_in_fours; row < band->rows; row++) {
            one_row(rows + row * layer->row_bytes, segments, segments + at->chunk.segments,
                    (const int8_t *)panel + weights, panel + scales, layer->scales_segments,
                    sums + row * TW_PANEL, layer->scale_type);
        }
        if (has_terms) {
            add_zero_points_and_offsets(band, panel, at, sums);
        }
    }
}

// Chunks add up in double, so that their number adds no error.
static void multiply_chunks(const tw_band *band, const char *panel, size_t panels, float *sums) {
    double *totals = (double *)(band->scratch + band->layer->scratch.totals);
    const size_t count = panels * band->padded_rows * TW_PANEL;
    memset(totals, 0, count * sizeof *totals);
    place at = {0};
    for (size_t index = 0; index < band->layer->chunk_count; index++) {
        at.chunk = band->chunks[index];
        multiply_chunk(band, panel, panels, &at, sums);
        at.first_segment += at.chunk.segments;
        at.first_granule += at.chunk.granules;
        for (size_t i = 0; i < count; i += TW_PANEL / 2) {
            const float32x4x2_t x = vld1q_f32_x2(sums + i);
            float64x2x4_t total = vld1q_f64_x4(totals + i);
            TW_UNROLLED
            for (size_t j = 0; j < 2; j++) {
                total.val[2 * j] += vcvt_f64_f32(vget_low_f32(x.val[j]));
                total.val[2 * j + 1] += vcvt_high_f64_f32(x.val[j]);
            }
            vst1q_f64_x4(totals + i, total);
        }
    }
    for (size_t i = 0; i < count; i += TW_PANEL / 2) {
        const float64x2x4_t total = vld1q_f64_x4(totals + i);
        vst1q_f32(sums + i, vcvt_high_f32_f64(vcvt_f32_f64(total.val[0]), total.val[1]));
        vst1q_f32(sums + i + 4, vcvt_high_f32_f64(vcvt_f32_f64(total.val[2]), total.val[3]));
    }
}

TW_INLINE void scale_rows(const tw_band *band, const float *head, float *sums) {
    const float32x4x4_t bias = vld1q_f32_x4(head);
    const float32x4x4_t row_sums = vld1q_f32_x4(head + TW_PANEL);
    for (size_t row = 0, rows = band->rows; row < rows; row++) {
        const float32x4x4_t x = vld1q_f32_x4(sums);
        float32x4x4_t y;
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const float32x4_t scaled = vmulq_n_f32(x.val[i], band->scales[row]);
            y.val[i] = vfmaq_n_f32(scaled, row_sums.val[i], band->zero_terms[row]) + bias.val[i];
        }
        vst1q_f32_x4(sums, y);
        TW_STEP(sums, TW_PANEL);
    }
}

void tw_integer_products(const tw_band *band, const char *panels, size_t count, float *sums) {
    const tw_block_layer *layer = band->layer;
    if (layer->chunk_count == 1) {
        multiply_chunk(band, panels, count, &(place){.chunk = band->chunks[0]}, sums);
    } else {
        multiply_chunks(band, panels, count, sums);
    }
    for (size_t i = 0; i < count; i++) {
        scale_rows(band, (const float *)(panels + i * layer->panel.end),
                   sums + i * band->padded_rows * TW_PANEL);
    }
}
