// For dynamic=none: expands a chunk of a panel to f32, and hands it to the tile loop of
// fully_connected. A weight is rounded once. The panel's run is 4.
#include "steps.h"

#include "common/group.h"

typedef struct factors {
    float32x4x4_t scales, offsets;
    int8x16_t excess[2];
} factors;

// Terms k and k + 4 of the low or the high channels.
TW_INLINE void expand_terms(const factors *with, int8x16_t stored, size_t half, float *to) {
    const int8x16_t excess = with->excess[half];
    const int16x8_t terms[] = {vsubl_s8(vget_low_s8(stored), vget_low_s8(excess)),
                               vsubl_high_s8(stored, excess)};
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const int16x8_t term = terms[i / 2];
        const int32x4_t integer = i % 2 == 0 ? vmovl_s16(vget_low_s16(term)) : vmovl_high_s16(term);
        const size_t vector = 2 * half + i % 2;
        vst1q_f32(
            to + i / 2 * 4 * TW_PANEL + 4 * vector,
            vfmaq_f32(with->offsets.val[vector], vcvtq_f32_s32(integer), with->scales.val[vector]));
    }
}

// It may write up to 7 terms too many.
TW_INLINE void expand_segment(const factors *with, const int8_t *from, size_t terms,
                              bool in_nibbles, float *to) {
    for (size_t k = 0; k < terms; k += TW_QUAD_TERMS, from += in_nibbles ? TW_QUAD : 2 * TW_QUAD) {
        const int8x16x4_t first = vld4q_s8(from);
        const int8x16x4_t second = in_nibbles ? first : vld4q_s8(from + TW_QUAD);
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const int8x16_t low = first.val[i];
            const int8x16_t high = second.val[i];
            float *term = to + (k + i) * TW_PANEL;
            expand_terms(with, in_nibbles ? vandq_s8(low, vdupq_n_s8(0x0f)) : low, 0, term);
            expand_terms(with, in_nibbles ? vshrq_n_s8(high, TW_NIBBLE_SHIFT) : high, 1, term);
        }
    }
}

static float32x4x4_t load_factors(tw_type type, const char *from) {
    return type == TW_F32   ? tw_load_group(TW_F32, from, vdupq_n_s16(0))
           : type == TW_F16 ? tw_load_group(TW_F16, from, vdupq_n_s16(0))
                            : tw_load_group(TW_BF16, from, vdupq_n_s16(0));
}

// Where the next segment of a panel is.
typedef struct cursor {
    size_t segment;
    const int8_t *weights;
} cursor;

static void expand_chunk(const tw_band *band, const char *panel, tw_chunk chunk, cursor *at,
                         float *to) {
    const tw_block_layer *layer = band->layer;
    factors with = {
        .excess = {vdupq_n_s8((int8_t)layer->excess[0]), vdupq_n_s8((int8_t)layer->excess[1])}};
    for (const size_t end = at->segment + chunk.segments; at->segment < end; at->segment++) {
        const tw_segment segment = band->segments[at->segment];
        const char *in_arrays = panel + at->segment * layer->factor_bytes;
        with.scales = load_factors(layer->scale_type, in_arrays + layer->panel.scales);
        if (layer->has_offsets) {
            with.offsets = load_factors(layer->scale_type, in_arrays + layer->panel.offsets);
        }
        if (layer->in_nibbles) {
            expand_segment(&with, at->weights, segment.terms, true, to);
        } else {
            expand_segment(&with, at->weights, segment.terms, false, to);
        }
        at->weights += segment.granules * layer->granule_bytes;
        to += (size_t)segment.terms * TW_PANEL;
    }
}

static void multiply_panel(const tw_band *band, const char *panel, size_t channels, float *totals) {
    const tw_block_layer *layer = band->layer;
    float *expanded = (float *)(band->scratch + layer->scratch.weights);
    for (size_t row = 0; row < band->rows; row++) {
        memcpy(totals + row * TW_PANEL, panel, TW_PANEL_BYTES); // the bias
    }
    cursor at = {.weights = (const int8_t *)panel + layer->panel.weights};
    for (size_t index = 0; index < layer->chunk_count; index++) {
        const size_t first = index * layer->chunk;
        expand_chunk(band, panel, band->chunks[index], &at, expanded);
        const tw_input_rows rows = {.first = band->scratch + first * sizeof(float),
                                    .step = layer->row_floats * sizeof(float),
                                    .count = band->rows,
                                    .bytes = tw_smaller(layer->depth - first, layer->chunk) *
                                             sizeof(float)};
        tw_method_f32.multiply(&(tw_product){rows, (const char *)expanded, channels, totals,
                                             TW_PANEL_BYTES, totals, TW_PANEL_BYTES});
    }
}

void tw_float_products(const tw_band *band, const char *panels, size_t channels, float *sums) {
    for (size_t first = 0; first < channels; first += TW_PANEL, panels += band->layer->panel.end) {
        multiply_panel(band, panels, tw_smaller(channels - first, TW_PANEL),
                       sums + first * band->padded_rows);
    }
}
