// For dynamic=none: expands a chunk of a panel to f32, and hands it to the tile loop of
// fully_connected. A weight is rounded once. The panel's run is 1.
#include "nibbles.h"
#include "steps.h"

typedef struct factors {
    float32x4x4_t scales, offsets;
    int16x8_t flipped;
} factors;

// One term of each channel.
TW_INLINE void expand_term(const factors *with, int8x16_t stored, bool in_nibbles, float *to) {
    const int16x8_t low = vaddw_s8(with->flipped, vget_low_s8(stored));
    const int16x8_t high = vaddw_high_s8(with->flipped, stored);
    const int32x4_t integers[] = {vmovl_s16(vget_low_s16(low)), vmovl_high_s16(low),
                                  vmovl_s16(vget_low_s16(high)), vmovl_high_s16(high)};
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const float32x4_t integer =
            in_nibbles ? vcvtq_n_f32_s32(integers[i], TW_NIBBLE_SHIFT) : vcvtq_f32_s32(integers[i]);
        vst1q_f32(to + 4 * i, vfmaq_f32(with->offsets.val[i], integer, with->scales.val[i]));
    }
}

// It may write a term too many. Returns the next segment.
static const char *expand_segment(const tw_block_layer *layer, const char *segment, size_t length,
                                  float *to) {
    const char *weights = segment + tw_factor_bytes(layer);
    factors with = {.scales = vld1q_f32_x4((const float *)segment),
                    .flipped = vdupq_n_s16(layer->is_flipped ? TW_FLIPPED_BIT : 0)};
    if (layer->has_offsets) {
        with.offsets = vld1q_f32_x4((const float *)weights - TW_PANEL);
    }
    const int8_t *from = (const int8_t *)weights;
    if (layer->in_nibbles) {
        for (size_t k = 0; k < length; k += 2, from += TW_PANEL) {
            expand_term(&with, tw_low_nibbles(vld1q_s8(from)), true, to + k * TW_PANEL);
            expand_term(&with, tw_high_nibbles(vld1q_s8(from)), true, to + (k + 1) * TW_PANEL);
        }
    } else {
        for (size_t k = 0; k < length; k++, from += TW_PANEL) {
            expand_term(&with, vld1q_s8(from), false, to + k * TW_PANEL);
        }
    }
    return weights + tw_count_granules(length) * layer->granule_bytes;
}

void tw_add_float_products(const tw_block_layer *layer, char *scratch, size_t rows,
                           const char *panel, size_t channels, float *sums) {
    float *expanded = (float *)(scratch + layer->work);
    float *chunk_sums = sums + rows * TW_PANEL;
    memset(expanded, 0, TW_PANEL_BYTES); // where each chunk's sums start
    for (size_t first = 0; first < layer->depth; first += TW_FLOAT_CHUNK) {
        const size_t terms = tw_smaller(layer->depth - first, TW_FLOAT_CHUNK);
        for (size_t k = 0, length = 0; k < terms; k += length) {
            length = tw_segment_length(layer, first + k);
            panel = expand_segment(layer, panel, length, expanded + (1 + k) * TW_PANEL);
        }
        const tw_input_rows band = {.first = scratch + first * sizeof(float),
                                    .step = layer->row_floats * sizeof(float),
                                    .count = rows,
                                    .bytes = terms * sizeof(float)};
        tw_method_f32.multiply(&band, (const char *)expanded, channels, chunk_sums);
        for (size_t i = 0; i < rows * TW_PANEL; i += 4) {
            vst1q_f32(sums + i, vaddq_f32(vld1q_f32(sums + i), vld1q_f32(chunk_sums + i)));
        }
    }
}
