// Works out a layer's state and the sizes of its memory.
#include "layer.h"

#include "common/quantize.h"

// Encoding is monotonic, so clamping to encoded limits equals encoding the clamped result.
static float encode_limit(const tw_tensor *output, float limit) {
    return tw_type_is_float(output->type) ? limit : (float)tw_quantize(limit, output);
}

static int32_t zero_point(const tw_tensor *tensor) {
    return tw_type_is_quantized(tensor->type) ? tensor->quantization.zero_point : 0;
}

// The stride of an axis of extent 1 may be anything.
static size_t channel_step(const tw_tensor *tensor) {
    const size_t axis = tensor->rank - 1;
    return tensor->shape[axis] > 1 ? tensor->strides[axis] : tw_type_size(tensor->type);
}

void tw_layer_end_panels(tw_plan *plan, tw_layer *layer, size_t bytes) {
    // A panel's worth can be loaded from any channel on.
    const size_t outputs = plan->problem.inputs[1].shape[0];
    const size_t per_channel =
        tw_type_is_float(layer->type) ? 0 : (outputs + TW_PANEL) * sizeof(float);
    layer->multipliers = bytes;
    layer->offsets = layer->multipliers + per_channel;
    plan->packed_size = tw_align(layer->offsets + per_channel);
}

static tw_status lay_out_weights(tw_plan *plan, tw_layer *layer) {
    const tw_tensor *weights = &plan->problem.inputs[1];
    const size_t outputs = weights->shape[0];
    const size_t row_bytes = layer->type == TW_QS16 ? TW_CHUNK_BYTES / 2 : TW_CHUNK_BYTES;
    layer->channels = outputs / layer->groups;
    layer->terms = outputs > 0 ? tw_tensor_count(weights) / outputs : 0;
    if (layer->filter != NULL) {
        layer->row_padding = -weights->shape[2] % layer->method->run;
        layer->terms += weights->shape[1] * layer->row_padding;
    }
    // No layout takes more than a panel of f32 for each channel.
    if ((double)outputs * ((double)layer->terms + 4) * 2 * TW_PANEL_BYTES >= (double)SIZE_MAX) {
        return tw_decline("the packed weights would not fit in memory");
    }
    layer->chunk_terms = row_bytes / layer->method->element_size;
    layer->chunks = layer->terms > 0 ? tw_count_parts(layer->terms, layer->chunk_terms) : 1;
    layer->panels = tw_count_parts(layer->channels, TW_PANEL);
    layer->chunk_bytes = TW_PANEL_BYTES + TW_PANEL * row_bytes;
    layer->panel_bytes =
        layer->chunks * TW_PANEL_BYTES + TW_PANEL * tw_row_bytes(layer->method, layer->terms);
    tw_layer_end_panels(plan, layer, layer->groups * layer->panels * layer->panel_bytes);
    return tw_ok();
}

tw_status tw_layer_configure(tw_plan *plan, tw_layer *layer, const tw_method *method,
                             tw_filter *filter) {
    const tw_params *params = &plan->problem.params;
    const bool is_conv2d = plan->problem.op == &tw_op_conv2d;
    const float *clamp = is_conv2d ? params->conv2d.clamp : params->fully_connected.clamp;
    const size_t staged_size = method->element_size * (filter != NULL ? method->run : 1);
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    *layer = (tw_layer){
        .method = method,
        .filter = filter,
        .widen = tw_choose_widen(input->type, staged_size),
        .type = input->type,
        .output_type = output->type,
        .size = tw_type_size(input->type),
        .output_size = tw_type_size(output->type),
        .staged_size = staged_size,
        .input_step = channel_step(input),
        .output_step = channel_step(output),
        .input_zero = zero_point(input),
        .output_zero = zero_point(output),
        .lowest = encode_limit(output, clamp[0]),
        .highest = encode_limit(output, clamp[1]),
        // Depthwise panels run across the groups.
        .groups = is_conv2d && filter == NULL ? params->conv2d.groups : 1,
    };
    return lay_out_weights(plan, layer);
}

void tw_layer_reserve(tw_plan *plan, tw_layer *layer, size_t elements, size_t sums, size_t totals) {
    const size_t room = tw_count_parts(elements, TW_STAGE_BYTES) * TW_STAGE_BYTES;
    layer->staged = layer->widen != NULL ? room * layer->size : 0;
    layer->sums = layer->staged + room * layer->staged_size;
    layer->totals = layer->sums + (sums + 1) * TW_PANEL_BYTES;
    plan->scratch_size = layer->totals + totals * TW_PANEL * sizeof(double);
}
