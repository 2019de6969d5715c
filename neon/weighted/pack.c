// Packs weights and bias, once, in the layout that layer.h describes.
#include "layer.h"

#include "common/quantize.h"

static float load_float(tw_type type, const char *from) {
    if (type == TW_BF16) {
        return vreinterpret_f32_u32(vshl_n_u32(vdup_n_u32(*(const uint16_t *)from), 16))[0];
    }
    return type == TW_F32 ? *(const float *)from : (float)*(const __fp16 *)from;
}

// One output channel's place in its panel, as its weights are appended.
typedef struct packer {
    const tw_layer *layer;
    size_t lane;
    char *chunk;
    size_t term; // within the chunk
} packer;

static void append_weight(packer *to, const char *weight) {
    const tw_layer *layer = to->layer;
    if (to->term == layer->chunk_terms) {
        to->chunk += layer->chunk_bytes;
        to->term = 0;
    }
    const size_t size = layer->method->element_size;
    const size_t run = layer->method->run;
    const size_t in_run = to->term & (run - 1);
    const size_t index = (to->term++ - in_run) * TW_PANEL + to->lane * run + in_run;
    char *slot = to->chunk + TW_PANEL_BYTES + index * size;
    if (size == sizeof(float)) {
        *(float *)slot = load_float(layer->type, weight);
    } else if (tw_type_is_float(layer->type)) {
        *(uint16_t *)slot = *(const uint16_t *)weight;
    } else if (size == sizeof(int16_t)) {
        *(int16_t *)slot = *(const int8_t *)weight;
    } else {
        // Inputs staged as s8 keep their zero point, so its share comes off the chunk's start.
        const int32_t zero = layer->input_zero - (layer->type == TW_QU8 ? 128 : 0);
        *slot = *weight;
        ((int32_t *)to->chunk)[to->lane] -= zero * *(const int8_t *)weight;
    }
}

static void append_channel(packer to, const tw_tensor *weights, const char *first) {
    const bool has_window = weights->rank == 4;
    const size_t height = has_window ? weights->shape[1] : 1;
    const size_t width = has_window ? weights->shape[2] : 1;
    const size_t depth = weights->shape[weights->rank - 1];
    for (size_t y = 0; depth > 0 && y < height; y++, to.term += to.layer->row_padding) {
        for (size_t x = 0; x < width; x++) {
            const char *from = first + y * weights->strides[1] + x * weights->strides[2];
            for (size_t i = 0; i < depth; i++) {
                append_weight(&to, from + i * weights->strides[weights->rank - 1]);
            }
        }
    }
}

// Output steps per unit of an integer sum.
void tw_pack_bias(const tw_plan *plan, const tw_layer *layer, const tw_buffers *buffers,
                  size_t channel, float *start) {
    const tw_tensor *bias = &plan->problem.inputs[2];
    char *packed = buffers->packed;
    const char *term =
        bias->rank > 0 ? (const char *)buffers->inputs[2] + channel * bias->strides[0] : NULL;
    if (tw_type_is_float(layer->type)) {
        *start = term != NULL ? load_float(layer->type, term) : 0;
    } else {
        // A bias can be any s32, so it stays out of the integer sums, which it could overflow.
        const double steps = tw_channel_multiplier(&plan->problem, channel);
        const double offset = term != NULL ? steps * *(const int32_t *)term : 0;
        ((float *)(packed + layer->multipliers))[channel] = (float)steps;
        ((float *)(packed + layer->offsets))[channel] = (float)offset;
    }
}

tw_status tw_layer_pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_layer *layer = state;
    const tw_tensor *weights = &plan->problem.inputs[1];
    char *packed = buffers->packed;
    if (weights->shape[0] == 0) {
        return tw_ok();
    }
    memset(packed, 0, plan->packed_size);
    for (size_t channel = 0; channel < weights->shape[0]; channel++) {
        const size_t in_group = channel % layer->channels;
        const size_t panel = channel / layer->channels * layer->panels + in_group / TW_PANEL;
        const packer to = {layer, in_group % TW_PANEL, packed + panel * layer->panel_bytes, 0};
        append_channel(to, weights,
                       (const char *)buffers->inputs[1] + channel * weights->strides[0]);
        tw_pack_bias(plan, layer, buffers, channel, (float *)to.chunk + to.lane);
    }
    return tw_ok();
}
