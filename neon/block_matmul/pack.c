// Packs weights, scales, offsets and bias, once, in the layout that layout.h describes.
#include "steps.h"

#include "common/group.h"

// The channels of one panel.
typedef struct source {
    const tw_plan *plan;
    const tw_buffers *buffers;
    size_t first, count;
} source;

static const char *element(const tw_plan *plan, const tw_buffers *buffers, size_t input,
                           size_t channel, size_t index) {
    const size_t *strides = plan->problem.inputs[input].strides;
    return (const char *)tw_input_data(buffers, input) + channel * strides[0] + index * strides[1];
}

float tw_read_factor(const tw_plan *plan, const tw_buffers *buffers, size_t input, size_t channel,
                     size_t index) {
    const tw_type type = plan->problem.inputs[input].type;
    const uint8x16_t raw =
        tw_load_bytes(element(plan, buffers, input, channel, index), tw_type_size(type));
    return vgetq_lane_f32(tw_unpack4(type, raw, vdupq_n_s16(0)), 0);
}

// Reads a block's scales or offsets, and stores them in the type in which they are exact.
static void pack_factors(const source *from, size_t input, size_t block, float factors[TW_PANEL],
                         char *to) {
    const tw_block_layer *layer = tw_plan_state(from->plan);
    const char *first = element(from->plan, from->buffers, input, from->first, block);
    const size_t step = from->plan->problem.inputs[input].strides[0];
    TW_UNROLLED
    for (size_t i = 0; i < TW_PANEL; i++) {
        factors[i] = i < from->count ? *(const float *)(first + i * step) : 0;
    }
    if (layer->scale_type == TW_F32) {
        memcpy(to, factors, TW_PANEL_BYTES);
    } else if (layer->scale_type == TW_F16) {
        tw_store_group(TW_F16, to, vld1q_f32_x4(factors), vdupq_n_s16(0));
    } else {
        tw_store_group(TW_BF16, to, vld1q_f32_x4(factors), vdupq_n_s16(0));
    }
}

// Writes a granule of 8 channels as two quads, `step` bytes apart.
TW_INLINE void write_quads(const uint8x16_t channels[8], size_t run, uint8_t *to, size_t step) {
    TW_UNROLLED
    for (size_t half = 0; half < 2; half++) {
        uint32x4_t pairs[4];
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const uint64x2_t even = vreinterpretq_u64_u8(channels[2 * i]);
            const uint64x2_t odd = vreinterpretq_u64_u8(channels[2 * i + 1]);
            pairs[i] =
                vreinterpretq_u32_u64(half == 0 ? vzip1q_u64(even, odd) : vzip2q_u64(even, odd));
        }
        const uint32x4x4_t in_eights = {{pairs[0], pairs[1], pairs[2], pairs[3]}};
        const uint32x4x4_t in_fours = {
            {vuzp1q_u32(pairs[0], pairs[1]), vuzp1q_u32(pairs[2], pairs[3]),
             vuzp2q_u32(pairs[0], pairs[1]), vuzp2q_u32(pairs[2], pairs[3])}};
        if (run == 4) {
            vst1q_u32_x4((uint32_t *)(to + half * step), in_fours);
        } else {
            vst1q_u32_x4((uint32_t *)(to + half * step), in_eights);
        }
    }
}

// Adds the sum of each of 8 channels' integers to its lane of `sums`.
TW_INLINE void add_sums(const uint8x16_t channels[8], bool is_signed, int32_t *sums) {
    int16x8_t partial[8];
    TW_UNROLLED
    for (size_t i = 0; i < 8; i++) {
        partial[i] = is_signed ? vpaddlq_s8(vreinterpretq_s8_u8(channels[i]))
                               : vreinterpretq_s16_u16(vpaddlq_u8(channels[i]));
    }
    TW_UNROLLED
    for (size_t i = 0; i < 2; i++) {
        const int16x8_t *four = partial + 4 * i;
        const int16x8_t pairs =
            vpaddq_s16(vpaddq_s16(four[0], four[1]), vpaddq_s16(four[2], four[3]));
        vst1q_s32(sums + 4 * i, vpadalq_s16(vld1q_s32(sums + 4 * i), pairs));
    }
}

// Takes 16 terms of 16 channels that lie `step` bytes apart. `sums` may be null.
static void pack_granule(const tw_block_layer *layer, const uint8_t *from, size_t step,
                         bool is_signed, int32_t *sums, uint8_t *to) {
    enum { HALF = TW_PANEL / 2 };
    uint8x16_t channels[TW_PANEL];
    TW_UNROLLED
    for (size_t i = 0; i < TW_PANEL; i++) {
        channels[i] = vld1q_u8(from + i * step);
    }
    if (sums != NULL && is_signed) {
        add_sums(channels, true, sums);
        add_sums(channels + HALF, true, sums + HALF);
    } else if (sums != NULL) {
        add_sums(channels, false, sums);
        add_sums(channels + HALF, false, sums + HALF);
    }
    const uint8x16_t flipped = vdupq_n_u8(layer->flipped_bits);
    const size_t run = layer->method->run;
    if (layer->in_nibbles) {
        TW_UNROLLED
        for (size_t i = 0; i < HALF; i++) {
            channels[i] =
                veorq_u8(vsliq_n_u8(channels[i], channels[HALF + i], TW_NIBBLE_SHIFT), flipped);
        }
        write_quads(channels, run, to, TW_QUAD);
    } else {
        TW_UNROLLED
        for (size_t i = 0; i < TW_PANEL; i++) {
            channels[i] = veorq_u8(channels[i], flipped);
        }
        write_quads(channels, run, to, 2 * (size_t)TW_QUAD);
        write_quads(channels + HALF, run, to + TW_QUAD, 2 * (size_t)TW_QUAD);
    }
}

// Packs the terms from `k` up to `end`, and returns where the next ones go.
static uint8_t *pack_weights(const source *from, size_t k, size_t end, int32_t *sums, uint8_t *to) {
    const tw_block_layer *layer = tw_plan_state(from->plan);
    const tw_tensor *integers = &from->plan->problem.inputs[TW_BLOCK_INTEGERS];
    const size_t *strides = integers->strides;
    const bool is_signed = integers->type == TW_S8;
    const uint8_t *channels =
        (const uint8_t *)element(from->plan, from->buffers, TW_BLOCK_INTEGERS, from->first, 0);
    for (; k < end; k += TW_GRANULE, to += layer->granule_bytes) {
        const uint8_t *first = channels + k * strides[1];
        const size_t terms = tw_smaller(end - k, TW_GRANULE);
        if (from->count == TW_PANEL && terms == TW_GRANULE && strides[1] == 1) {
            pack_granule(layer, first, strides[0], is_signed, sums, to);
        } else {
            uint8_t padded[TW_PANEL][TW_GRANULE] = {{0}};
            for (size_t i = 0; i < from->count; i++) {
                const uint8_t *row = first + i * strides[0];
                vst1q_u8(padded[i], strides[1] != 1 ? tw_gather_bytes(row, 1, strides[1], terms)
                                    : terms == TW_GRANULE ? vld1q_u8(row)
                                                          : tw_load_bytes(row, terms));
            }
            pack_granule(layer, (const uint8_t *)padded, TW_GRANULE, is_signed, sums, to);
        }
    }
    return to;
}

static void pack_panel(const source *from, const tw_segment *segments, char *panel) {
    const tw_block_layer *layer = tw_plan_state(from->plan);
    const tw_block_matmul_params *params = tw_params_of(&from->plan->problem);
    const bool has_zero_points = params->dynamic == TW_DYNAMIC_ASYMMETRIC;
    double row_sums[TW_PANEL] = {0};
    uint8_t *weights = (uint8_t *)panel + layer->panel.weights;
    for (size_t i = 0, k = 0; i < layer->segment_count; k += segments[i++].terms) {
        float factors[TW_PANEL];
        int32_t sums[TW_PANEL] = {0};
        char *in_arrays = panel + i * layer->factor_bytes;
        if (layer->has_offsets) {
            pack_factors(from, TW_BLOCK_OFFSETS, k / layer->block, factors,
                         in_arrays + layer->panel.offsets);
        }
        pack_factors(from, TW_BLOCK_SCALES, k / layer->block, factors,
                     in_arrays + layer->panel.scales);
        weights =
            pack_weights(from, k, k + segments[i].terms, has_zero_points ? sums : NULL, weights);
        if (layer->has_segment_zero_points) {
            float *to = (float *)(panel + layer->panel.segment_sums) + i * TW_PANEL;
            for (size_t lane = 0; lane < TW_PANEL; lane++) {
                to[lane] = factors[lane] * (float)sums[lane];
            }
        } else if (has_zero_points) {
            for (size_t lane = 0; lane < TW_PANEL; lane++) {
                row_sums[lane] += factors[lane] * (float)sums[lane];
            }
        }
    }
    const size_t biases = from->plan->problem.inputs[TW_BLOCK_BIAS].rank > 0 ? from->count : 0;
    float *head = (float *)panel;
    for (size_t lane = 0; lane < TW_PANEL; lane++) {
        head[lane] = lane < biases ? tw_read_factor(from->plan, from->buffers, TW_BLOCK_BIAS,
                                                    from->first + lane, 0)
                                   : 0;
        head[TW_PANEL + lane] = (float)row_sums[lane];
    }
}

tw_status tw_block_pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_block_layer *layer = state;
    if (plan->packed_size == 0) {
        return tw_ok();
    }
    const size_t channels = plan->problem.inputs[TW_BLOCK_INTEGERS].shape[0];
    const tw_segment *segments = tw_write_tables(layer, buffers->packed);
    char *panel = (char *)buffers->packed + layer->packed.panels;
    for (size_t first = 0; first < channels; first += TW_PANEL, panel += layer->panel.end) {
        const source from = {plan, buffers, first, tw_smaller(channels - first, TW_PANEL)};
        pack_panel(&from, segments, panel);
    }
    return tw_ok();
}
