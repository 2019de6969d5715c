// Packs weights, scales, offsets and bias, once, in the layout that layout.h describes.
#include "steps.h"

#include "common/lanes.h"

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

// Up to a granule of one channel's integers, each as the byte that it is stored as.
static int8x16_t read_granule(const tw_block_layer *layer, const char *from, size_t step,
                              size_t count) {
    static const uint8_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8x16_t bytes = step == 1 && count == TW_GRANULE ? vld1q_u8((const uint8_t *)from)
                                                        : tw_gather_bytes(from, 1, step, count);
    if (layer->in_nibbles) {
        bytes = vshlq_n_u8(bytes, TW_NIBBLE_SHIFT);
    }
    if (layer->is_flipped) {
        const uint8x16_t is_term = vcltq_u8(vld1q_u8(lanes), vdupq_n_u8((uint8_t)count));
        bytes = veorq_u8(bytes, vandq_u8(is_term, vdupq_n_u8(TW_FLIPPED_BIT)));
    }
    return vreinterpretq_s8_u8(bytes);
}

TW_INLINE void write_runs(char *granule, size_t lane, int8x16_t weights, bool in_nibbles,
                          size_t run) {
    uint8_t bytes[TW_GRANULE];
    vst1q_u8(bytes, vreinterpretq_u8_s8(weights));
    char *to = granule + lane * run;
    for (size_t k = 0; k < TW_GRANULE; k += in_nibbles ? 2 * run : run, to += TW_PANEL * run) {
        uint64_t word = tw_load_word(bytes + k, run);
        if (in_nibbles) {
            word = word >> TW_NIBBLE_SHIFT | tw_load_word(bytes + k + run, run);
        }
        memcpy(to, &word, run);
    }
}

// Returns the sum of the stored weights.
static int32_t pack_weights(const tw_block_layer *layer, const char *from, size_t step,
                            size_t length, size_t lane, char *to) {
    int32_t sum = 0;
    for (size_t k = 0; k < length; k += TW_GRANULE, to += layer->granule_bytes) {
        const int8x16_t weights =
            read_granule(layer, from + k * step, step, tw_smaller(length - k, TW_GRANULE));
        sum += vaddlvq_s8(weights);
        if (layer->method->run == 1) {
            write_runs(to, lane, weights, layer->in_nibbles, 1);
        } else if (layer->method->run == 4) {
            write_runs(to, lane, weights, layer->in_nibbles, 4);
        } else {
            write_runs(to, lane, weights, layer->in_nibbles, 8);
        }
    }
    return sum;
}

static void pack_channel(const tw_plan *plan, const tw_buffers *buffers, size_t channel,
                         char *panel) {
    const tw_block_layer *layer = tw_plan_state(plan);
    const size_t step = plan->problem.inputs[TW_BLOCK_INTEGERS].strides[1];
    const size_t lane = channel % TW_PANEL;
    if (plan->problem.inputs[TW_BLOCK_BIAS].rank > 0) {
        ((float *)panel)[lane] = tw_read_factor(plan, buffers, TW_BLOCK_BIAS, channel, 0);
    }
    char *segment = panel + TW_PANEL_BYTES;
    for (size_t k = 0, length = 0; k < layer->depth; k += length) {
        length = tw_segment_length(layer, k);
        const size_t block = k / layer->block;
        char *weights = segment + tw_factor_bytes(layer);
        const int32_t sum =
            pack_weights(layer, element(plan, buffers, TW_BLOCK_INTEGERS, channel, k), step, length,
                         lane, weights);
        ((float *)segment)[lane] = tw_read_factor(plan, buffers, TW_BLOCK_SCALES, channel, block);
        if (layer->has_zero_points) {
            ((int32_t *)(segment + TW_PANEL_BYTES))[lane] = sum;
        }
        if (layer->has_offsets) {
            ((float *)(weights - TW_PANEL_BYTES))[lane] =
                tw_read_factor(plan, buffers, TW_BLOCK_OFFSETS, channel, block);
        }
        segment = weights + tw_count_granules(length) * layer->granule_bytes;
    }
}

tw_status tw_block_pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_block_layer *layer = state;
    const size_t channels = plan->problem.inputs[TW_BLOCK_INTEGERS].shape[0];
    for (size_t channel = 0; channel < channels; channel++) {
        char *panel = (char *)buffers->packed + channel / TW_PANEL * layer->panel_bytes;
        if (channel % TW_PANEL == 0) { // lanes without a channel, and the bias if there is none
            memset(panel, 0, channels - channel < TW_PANEL ? layer->panel_bytes : TW_PANEL_BYTES);
        }
        pack_channel(plan, buffers, channel, panel);
    }
    return tw_ok();
}
