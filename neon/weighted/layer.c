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

static tw_status lay_out_weights(tw_plan *plan, tw_layer *layer) {
    const tw_tensor *weights = &plan->problem.inputs[1];
    const size_t outputs = weights->shape[0];
    const bool is_quantized = tw_type_is_quantized(layer->type);
    layer->channels = outputs / layer->groups;
    layer->terms = outputs > 0 ? tw_tensor_count(weights) / outputs : 0;
    if (layer->filter != NULL) {
        layer->row_padding = -weights->shape[2] % layer->method->run;
        layer->terms += weights->shape[1] * layer->row_padding;
    }
    // No layout takes more than a panel of f32 for each channel.
    if ((double)outputs * ((double)layer->terms + 8) * (double)layer->lanes * sizeof(float) >=
        (double)SIZE_MAX) {
        return tw_decline("the packed weights would not fit in memory");
    }
    layer->is_deep = is_quantized && layer->terms > tw_exact_terms(layer->type);
    layer->panels = tw_count_parts(layer->channels, layer->lanes);
    layer->panel_bytes =
        layer->lanes * (sizeof(int32_t) + tw_row_bytes(layer->method, layer->terms));

    // A panel's worth can be loaded from any channel on, and from the end of the weights.
    const size_t entries = is_quantized ? outputs + TW_PANEL : 0;
    layer->has_offsets = layer->groups * layer->panels * layer->panel_bytes;
    layer->offsets = layer->has_offsets + TW_PANEL_BYTES;
    layer->multipliers = layer->offsets + entries * sizeof(int64_t);
    plan->packed_size = tw_align(layer->multipliers + entries * sizeof(float));
    return tw_ok();
}

tw_status tw_layer_configure(tw_plan *plan, tw_layer *layer, const tw_method *method,
                             tw_filter *filter, size_t lanes) {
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
        .lanes = lanes,
    };
    layer->encode = tw_choose_encode(layer, output->type);
    const bool has_format = method->encode_halves != NULL ? filter != NULL : output->type == TW_F32;
    layer->sums_are_results = has_format && clamp[0] == -INFINITY && clamp[1] == INFINITY;
    return lay_out_weights(plan, layer);
}

void tw_layer_reserve(tw_plan *plan, tw_layer *layer, size_t elements, size_t sums) {
    const size_t room = tw_count_parts(elements, TW_STAGE_BYTES) * TW_STAGE_BYTES;
    layer->staged = layer->widen != NULL ? room * layer->size : 0;
    layer->sums = layer->staged + room * layer->staged_size;
    plan->scratch_size = layer->sums + sums * TW_PANEL_BYTES;
}
