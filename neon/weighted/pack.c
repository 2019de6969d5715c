// Packs weights and bias, once, in the layout that layer.h describes. The weights of up to 16
// channels are gathered a piece at a time, brought into the working format and transposed.
#include "layer.h"

#include "common/floats.h"
#include "common/quantize.h"

enum { PIECE_BYTES = 256, WEIGHTS = 1, BIAS = 2 }; // of each channel, in the working format

// Some channels of one panel.
typedef struct slice {
    const tw_plan *plan;
    const tw_buffers *buffers;
    const tw_layer *layer;
    size_t channel, channels; // the first, and how many
    char *panel;
    size_t lane;                   // of the first
    int64_t weight_sums[TW_PANEL]; // only where the staged input keeps a zero point
} slice;

// Bytes that are staged as s8 keep their zero point, less 128 if they were unsigned.
static int32_t staged_zero(const tw_layer *layer) {
    return layer->method->element_size == 1 ? layer->input_zero - (layer->type == TW_QU8 ? 128 : 0)
                                            : 0;
}

static tw_windows describe_weights(const slice *at) {
    const tw_tensor *weights = &at->plan->problem.inputs[WEIGHTS];
    const bool has_window = weights->rank == 4;
    const size_t depth = weights->shape[weights->rank - 1];
    const size_t width = has_window ? weights->shape[2] : 1;
    const size_t channel_step = weights->strides[weights->rank - 1];
    return (tw_windows){
        .first = (const char *)at->buffers->inputs[WEIGHTS] + at->channel * weights->strides[0],
        .count = at->channels,
        .taps = {{0, has_window ? weights->shape[1] : 1}, {0, width}},
        .step = weights->strides[0],
        .row_step = weights->strides[1],
        .column_step = has_window ? weights->strides[2] : channel_step,
        .channel_step = channel_step,
        .size = tw_type_size(weights->type),
        .depth = depth,
        .row_terms = width * depth + at->layer->row_padding,
    };
}

static void sum_weights(slice *at, const char *rows, size_t row_bytes) {
    for (size_t channel = 0; channel < at->channels; channel++) {
        int16x8_t pairs = vdupq_n_s16(0);
        for (const char *end = rows + row_bytes; rows < end; rows += TW_VECTOR) {
            pairs = vpadalq_s8(pairs, vld1q_s8((const int8_t *)rows));
        }
        const int64x2_t halves = vpaddlq_s32(vpaddlq_s16(pairs));
        at->weight_sums[channel] += vgetq_lane_s64(halves, 0) + vgetq_lane_s64(halves, 1);
    }
}

// Interleaves the quarters of 16 rows. Done twice, that interleaves the rows.
static void shuffle(char *to, const char *from, size_t row_bytes, size_t bytes, size_t unit) {
    const size_t quarter = 4 * row_bytes;
    tw_interleave_four(
        to, (const char *[]){from, from + quarter, from + 2 * quarter, from + 3 * quarter},
        4 * bytes, unit);
}

static void pack_piece(slice *at, const tw_windows *weights, size_t first, size_t terms) {
    const tw_layer *layer = at->layer;
    const size_t size = layer->method->element_size;
    const size_t unit = layer->method->run * size;
    const size_t bytes = tw_row_bytes(layer->method, terms);
    const size_t row_bytes = tw_round_up_to(bytes, TW_VECTOR);
    const size_t length = row_bytes / size;
    _Alignas(TW_VECTOR) char rows[TW_PANEL * PIECE_BYTES];
    _Alignas(TW_VECTOR) char other[TW_PANEL * PIECE_BYTES];

    tw_widen *widen = tw_choose_widen(at->plan->problem.inputs[WEIGHTS].type, size);
    char *gathered = widen != NULL ? other : rows;
    if (at->channels < TW_PANEL || terms < length || layer->row_padding > 0) {
        memset(gathered, 0, TW_PANEL * length * weights->size);
    }
    tw_gather(gathered, length * weights->size, weights, first, first + terms);
    if (widen != NULL) {
        widen(rows, gathered, TW_PANEL * length, 0);
    }
    if (staged_zero(layer) != 0) {
        sum_weights(at, rows, row_bytes);
    }

    char *to = at->panel + layer->lanes * (sizeof(int32_t) + first * size) + at->lane * unit;
    shuffle(other, rows, row_bytes, row_bytes, unit);
    shuffle(layer->lanes == TW_PANEL ? to : rows, other, row_bytes, bytes, unit);
    if (layer->lanes != TW_PANEL) {
        tw_copy_pixels(to, (tw_steps){layer->lanes * unit, unit}, rows,
                       (tw_steps){TW_PANEL * unit, unit}, bytes / unit,
                       tw_smaller(layer->lanes - at->lane, TW_PANEL), unit);
    }
}

// Null if there is none.
static const char *find_bias(const tw_plan *plan, const tw_buffers *buffers, size_t channel) {
    const tw_tensor *bias = &plan->problem.inputs[BIAS];
    return bias->rank > 0 ? (const char *)buffers->inputs[BIAS] + channel * bias->strides[0] : NULL;
}

static void pack_bias(const slice *at, size_t index) {
    const tw_layer *layer = at->layer;
    const size_t channel = at->channel + index;
    const size_t lane = at->lane + index;
    const char *bias = find_bias(at->plan, at->buffers, channel);
    char *packed = at->buffers->packed;
    if (tw_type_is_quantized(layer->type)) {
        const int64_t offset = (bias != NULL ? *(const int32_t *)bias : 0) -
                               staged_zero(layer) * at->weight_sums[index];
        ((int32_t *)at->panel)[lane] = packed[layer->has_offsets] ? 0 : (int32_t)offset;
        ((int64_t *)(packed + layer->offsets))[channel] = offset;
        ((float *)(packed + layer->multipliers))[channel] =
            (float)tw_channel_multiplier(&at->plan->problem, channel);
    } else if (bias != NULL && layer->method->encode_halves != NULL) {
        ((uint16_t *)at->panel)[lane] = *(const uint16_t *)bias;
    } else if (bias != NULL) {
        ((float *)at->panel)[lane] = tw_load_floats(layer->type, bias, 1).val[0][0];
    }
}

static void pack_slice(slice *at) {
    const tw_layer *layer = at->layer;
    const tw_windows weights = describe_weights(at);
    const size_t most = PIECE_BYTES / layer->method->element_size;
    for (size_t first = 0; first < layer->terms; first += most) {
        pack_piece(at, &weights, first, tw_smaller(layer->terms - first, most));
    }
    for (size_t index = 0; index < at->channels; index++) {
        pack_bias(at, index);
    }
}

// Products add up to at most 2^30 in a layer that is not deep, which leaves the bias as much.
static bool needs_offsets(const tw_plan *plan, const tw_layer *layer, const tw_buffers *buffers) {
    bool needs = layer->is_deep;
    for (size_t channel = 0; channel < layer->groups * layer->channels; channel++) {
        const int32_t *bias = (const int32_t *)find_bias(plan, buffers, channel);
        needs = needs || (bias != NULL && (*bias <= -(1 << 30) || *bias >= 1 << 30));
    }
    return needs;
}

tw_status tw_layer_pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_layer *layer = state;
    char *packed = buffers->packed;
    if (layer->channels == 0) {
        return tw_ok();
    }
    memset(packed + layer->has_offsets, 0, plan->packed_size - layer->has_offsets);
    packed[layer->has_offsets] =
        (char)(tw_type_is_quantized(layer->type) && needs_offsets(plan, layer, buffers));
    for (size_t index = 0; index < layer->groups * layer->panels; index++) {
        char *panel = packed + index * layer->panel_bytes;
        const size_t first = index % layer->panels * layer->lanes;
        const size_t channels = tw_smaller(layer->channels - first, layer->lanes);
        // Slices fill 16 lanes, which may leave some of a wider panel.
        const bool is_filled = layer->lanes - channels < TW_PANEL && layer->lanes % TW_PANEL == 0;
        memset(panel, 0, is_filled ? layer->lanes * sizeof(int32_t) : layer->panel_bytes);
        for (size_t lane = 0; lane < channels; lane += TW_PANEL) {
            pack_slice(&(slice){.plan = plan,
                                .buffers = buffers,
                                .layer = layer,
                                .channel = index / layer->panels * layer->channels + first + lane,
                                .channels = tw_smaller(channels - lane, TW_PANEL),
                                .panel = panel,
                                .lane = lane});
        }
    }
    return tw_ok();
}
