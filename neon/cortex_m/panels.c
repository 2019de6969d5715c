#include "panels.h"

#include <string.h>

// Keeps both parts of a total within a float's 24 bits.
enum { MAX_TERMS = 1 << 23 };

static size_t count_terms(const tw_tensor *weights) {
    return weights->shape[0] > 0 ? tw_tensor_count(weights) / weights->shape[0] : 0;
}

tw_status tw_panels_validate(const tw_problem *problem) {
    return count_terms(&problem->inputs[1]) > MAX_TERMS ? tw_decline("a sum has over 2^23 terms")
                                                        : tw_ok();
}

tw_status tw_panels_configure(tw_plan *plan, tw_panels *panels, size_t groups, size_t width) {
    const tw_problem *problem = &plan->problem;
    const float *clamp = problem->op == &tw_op_conv2d ? problem->params.conv2d.clamp
                                                      : problem->params.fully_connected.clamp;
    panels->terms = count_terms(&problem->inputs[1]);
    panels->width = width;
    panels->channels = problem->inputs[1].shape[0] / groups;
    panels->panel_bytes =
        sizeof(tw_panel) + TW_PANEL_CHANNELS * tw_round_up_to(panels->terms, width);
    panels->output = tw_step_range_of(&problem->outputs[0], clamp);
    const size_t count = tw_round_up_to(panels->channels, TW_PANEL_CHANNELS) / TW_PANEL_CHANNELS;
    if (__builtin_mul_overflow(count, panels->panel_bytes, &panels->group_bytes) ||
        __builtin_mul_overflow(groups, panels->group_bytes, &plan->packed_size)) {
        return tw_decline("the packed weights would not fit in memory");
    }
    return tw_ok();
}

// Where a term's weight lies, from the first of its channel.
static size_t offset_of(const tw_tensor *weights, size_t term) {
    size_t offset = 0;
    for (uint32_t axis = weights->rank; --axis > 0; term /= weights->shape[axis]) {
        offset += term % weights->shape[axis] * weights->strides[axis];
    }
    return offset;
}

tw_status tw_panels_prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_panels *panels = state;
    const tw_tensor *weights = &plan->problem.inputs[1];
    const tw_tensor *bias = &plan->problem.inputs[2];
    const int64_t zero_point = plan->problem.inputs[0].quantization.zero_point;
    const size_t width = panels->width;
    if (plan->packed_size > 0) {
        memset(buffers->packed, 0, plan->packed_size);
    }
    for (size_t channel = 0; channel < weights->shape[0]; channel++) {
        const size_t in_group = channel % panels->channels;
        const size_t lane = in_group % TW_PANEL_CHANNELS;
        tw_panel *panel =
            (tw_panel *)tw_panel_of(panels, buffers, channel / panels->channels, in_group);
        int64_t start = 0;
        if (bias->rank > 0) {
            start =
                *(const int32_t *)((const char *)buffers->inputs[2] + channel * bias->strides[0]);
        }
        for (size_t term = 0; term < panels->terms; term++) {
            const int8_t weight =
                ((const int8_t *)
                     buffers->inputs[1])[channel * weights->strides[0] + offset_of(weights, term)];
            panel->weights[(term / width * TW_PANEL_CHANNELS + lane) * width + term % width] =
                weight;
            start -= zero_point * weight;
        }
        panel->high[lane] = (int32_t)(start >> 16);
        panel->low[lane] = (int32_t)(start & UINT16_MAX);
        panel->multipliers[lane] = (float)tw_channel_multiplier(&plan->problem, channel);
    }
    return tw_ok();
}
