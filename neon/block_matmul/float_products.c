// For dynamic=none. A chunk of a panel is expanded to f32, which rounds a weight once, and goes
// through the tile loop of fully_connected. One or two rows would not repay that: they meet the
// integers directly, and each segment is scaled afterwards. The panel's run is 4.
#include "steps.h"

#include "common/group.h"

// A segment of a panel.
typedef struct segment {
    float32x4x4_t scales, offsets;
    int8x16_t excess[2];
    const int8_t *weights;
    size_t terms;
    bool has_offsets;
} segment;

static float32x4x4_t load_factors(tw_type type, const char *from) {
    return type == TW_F32   ? tw_load_group(TW_F32, from, vdupq_n_s16(0))
           : type == TW_F16 ? tw_load_group(TW_F16, from, vdupq_n_s16(0))
                            : tw_load_group(TW_BF16, from, vdupq_n_s16(0));
}

// What comes before a panel's first segment.
static segment no_segment(const tw_block_layer *layer, const char *panel) {
    return (segment){
        .excess = {vdupq_n_s8((int8_t)layer->excess[0]), vdupq_n_s8((int8_t)layer->excess[1])},
        .weights = (const int8_t *)panel + layer->panel.weights,
        .has_offsets = layer->has_offsets};
}

// Moves on to the segment that has this index.
TW_INLINE void next_segment(const tw_band *band, const char *panel, size_t index, segment *at) {
    const tw_block_layer *layer = band->layer;
    const char *in_arrays = panel + index * layer->factor_bytes;
    at->weights += tw_count_granules(at->terms) * layer->granule_bytes;
    at->terms = band->segments[index].terms;
    at->scales = load_factors(layer->scale_type, in_arrays + layer->panel.scales);
    if (at->has_offsets) {
        at->offsets = load_factors(layer->scale_type, in_arrays + layer->panel.offsets);
    }
}

// The low or the high channels of the 8 terms from k on. Register i has terms i and i + 4.
TW_INLINE int8x16x4_t load_quad(const segment *at, size_t k, size_t half, bool in_nibbles) {
    const size_t quads = in_nibbles ? k / TW_QUAD_TERMS : k / TW_QUAD_TERMS * 2 + half;
    int8x16x4_t quad = vld4q_s8(at->weights + quads * TW_QUAD);
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        if (in_nibbles) {
            quad.val[i] = half == 0 ? vandq_s8(quad.val[i], vdupq_n_s8(0x0f))
                                    : vshrq_n_s8(quad.val[i], TW_NIBBLE_SHIFT);
        }
    }
    return quad;
}

// The integers of one of a quad's terms.
TW_INLINE float32x4x2_t integers_of(const int8x16x4_t *quad, size_t term, int8x16_t excess) {
    const int8x16_t both = quad->val[term % 4];
    const int16x8_t integers =
        term < 4 ? vsubl_s8(vget_low_s8(both), vget_low_s8(excess)) : vsubl_high_s8(both, excess);
    return (float32x4x2_t){{vcvtq_f32_s32(vmovl_s16(vget_low_s16(integers))),
                            vcvtq_f32_s32(vmovl_high_s16(integers))}};
}

// It may write up to 7 terms too many.
TW_INLINE void expand_segment(const segment *at, bool in_nibbles, float *to) {
    for (size_t k = 0; k < at->terms; k += TW_QUAD_TERMS, to += TW_QUAD_TERMS * TW_PANEL) {
        TW_UNROLLED
        for (size_t half = 0; half < 2; half++) {
            const int8x16x4_t quad = load_quad(at, k, half, in_nibbles);
            TW_UNROLLED
            for (size_t i = 0; i < 2 * TW_QUAD_TERMS; i++) {
                const size_t vector = 2 * half + i % 2;
                const float32x4_t integers = integers_of(&quad, i / 2, at->excess[half]).val[i % 2];
                vst1q_f32(to + i / 2 * TW_PANEL + 4 * vector,
                          vfmaq_f32(at->offsets.val[vector], integers, at->scales.val[vector]));
            }
        }
    }
}

static void multiply_expanded(const tw_band *band, const char *panel, size_t channels,
                              float *sums) {
    const tw_block_layer *layer = band->layer;
    float *expanded = (float *)(band->scratch + layer->scratch.weights);
    segment at = no_segment(layer, panel);
    for (size_t chunk = 0, index = 0; chunk < layer->chunk_count; chunk++) {
        size_t terms = 0;
        for (const size_t end = index + band->chunks[chunk].segments; index < end; index++) {
            next_segment(band, panel, index, &at);
            if (layer->in_nibbles) {
                expand_segment(&at, true, expanded + terms * TW_PANEL);
            } else {
                expand_segment(&at, false, expanded + terms * TW_PANEL);
            }
            terms += at.terms;
        }
        const tw_input_rows rows = {.first = band->scratch + chunk * layer->chunk * sizeof(float),
                                    .step = layer->row_floats * sizeof(float),
                                    .count = band->rows,
                                    .bytes = terms * sizeof(float)};
        tw_method_f32.multiply(&(tw_product){rows, (const char *)expanded, channels, sums,
                                             TW_PANEL_BYTES, sums, TW_PANEL_BYTES});
    }
}

// The 8 activations at `x`, with 0 for all but the first `count`.
TW_INLINE float32x4x2_t load_activations(const float *x, size_t count) {
    static const uint32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
    float32x4x2_t terms = {{vld1q_f32(x), vld1q_f32(x + 4)}};
    if (count < TW_QUAD_TERMS) {
        TW_UNROLLED
        for (size_t i = 0; i < 2; i++) {
            const uint32x4_t is_term =
                vcltq_u32(vld1q_u32(lanes + 4 * i), vdupq_n_u32((uint32_t)count));
            terms.val[i] = vbslq_f32(is_term, terms.val[i], vdupq_n_f32(0));
        }
    }
    return terms;
}

TW_INLINE void add_segment(const segment *at, const float *x, bool in_nibbles, float *sums) {
    float32x4_t dots[4] = {0};
    float32x4_t totals = vdupq_n_f32(0); // of the activations
    for (size_t k = 0; k < at->terms; k += TW_QUAD_TERMS) {
        const float32x4x2_t terms = load_activations(x + k, at->terms - k);
        const int8x16x4_t quads[] = {load_quad(at, k, 0, in_nibbles),
                                     load_quad(at, k, 1, in_nibbles)};
        totals += terms.val[0] + terms.val[1];
        TW_UNROLLED
        for (size_t i = 0; i < 2 * TW_QUAD_TERMS; i++) {
            const size_t half = i % 2;
            const float32x4x2_t integers = integers_of(&quads[half], i / 2, at->excess[half]);
            const float term = terms.val[i / 8][i / 2 % 4];
            dots[2 * half] = vfmaq_n_f32(dots[2 * half], integers.val[0], term);
            dots[2 * half + 1] = vfmaq_n_f32(dots[2 * half + 1], integers.val[1], term);
        }
    }
    const float total = at->has_offsets ? vaddvq_f32(totals) : 0; // an infinity would give NaN
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const float32x4_t shift = at->offsets.val[i] * total;
        vst1q_f32(sums + 4 * i,
                  vld1q_f32(sums + 4 * i) + vfmaq_f32(shift, dots[i], at->scales.val[i]));
    }
}

static void multiply_row(const tw_band *band, const char *panel, const float *x, float *sums) {
    segment at = no_segment(band->layer, panel);
    for (size_t index = 0; index < band->layer->segment_count; index++, x += at.terms) {
        next_segment(band, panel, index, &at);
        if (band->layer->in_nibbles) {
            add_segment(&at, x, true, sums);
        } else {
            add_segment(&at, x, false, sums);
        }
    }
}

void tw_float_products(const tw_band *band, const char *panel, size_t channels, float *sums) {
    const tw_block_layer *layer = band->layer;
    const bool expands = band->rows > 2;
    for (size_t first = 0; first < channels; first += TW_PANEL, panel += layer->panel.end) {
        for (size_t row = 0; row < band->rows; row++) {
            memcpy(sums + row * TW_PANEL, panel, TW_PANEL_BYTES); // the bias
            if (!expands) {
                multiply_row(band, panel, (const float *)band->scratch + row * layer->row_floats,
                             sums + row * TW_PANEL);
            }
        }
        if (expands) {
            multiply_expanded(band, panel, tw_smaller(channels - first, TW_PANEL), sums);
        }
        sums += band->padded_rows * TW_PANEL;
    }
}
