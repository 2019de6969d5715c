#include "adapter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <twincheck/runner.h>

enum { MAX_ENTRIES = 128 };

int tw_adapter_main(int argc, char **argv, const tw_adapter_entry entries[], size_t count,
                    void (*complete)(tw_kernel *kernel)) {
    static tw_kernel kernels[MAX_ENTRIES];
    static const tw_kernel *table[MAX_ENTRIES];
    if (count > MAX_ENTRIES) {
        tw_adapter_abort("the adapter has more than MAX_ENTRIES entries");
    }
    for (size_t i = 0; i < count; i++) {
        kernels[i] = (tw_kernel){
            .name = entries[i].name,
            .op = entries[i].op,
            .types = entries[i].types,
            .where = entries[i].where,
        };
        complete(&kernels[i]);
        table[i] = &kernels[i];
    }
    return tw_runner_main(argc, argv, table, count);
}

int32_t tw_adapter_quantize(const tw_tensor *tensor, float real) {
    const tw_quantization *quantization = &tensor->quantization;
    const double stored = nearbyint((double)real / quantization->scale) + quantization->zero_point;
    return (int32_t)fmin(fmax(stored, tw_type_min(tensor->type)), tw_type_max(tensor->type));
}

tw_adapter_element tw_adapter_encode(const tw_tensor *tensor, double value) {
    switch (tensor->type) {
    case TW_F32:
        return (tw_adapter_element){.f32 = (float)value};
    case TW_F16:
        return (tw_adapter_element){.f16 = (float)value};
    case TW_S32:
        return (tw_adapter_element){.s32 = (int32_t)value};
    case TW_QS16:
        return (tw_adapter_element){.s16 = (int16_t)tw_adapter_quantize(tensor, (float)value)};
    default:
        return (tw_adapter_element){.byte = (uint8_t)tw_adapter_quantize(tensor, (float)value)};
    }
}

bool tw_adapter_has_empty_tensor(const tw_problem *problem) {
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(problem, slot);
        if (tensor->rank > 0 && tw_tensor_count(tensor) == 0) {
            return true;
        }
    }
    return false;
}

static size_t positions(const tw_slide *slide, tw_rounding rounding) {
    size_t count = 0;
    return tw_failed(tw_slide_positions(slide, rounding, &count)) ? 0 : count;
}

bool tw_adapter_rounds_like(const tw_problem *problem, tw_rounding rounding) {
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const tw_slide slide = tw_pool2d_slide(problem, direction);
        if (positions(&slide, rounding) != positions(&slide, problem->params.pool2d.round)) {
            return false;
        }
    }
    return true;
}

static bool has_empty_window(const tw_slide *slide, tw_rounding rounding) {
    const size_t count = positions(slide, rounding);
    for (size_t position = 0; position < count; position++) {
        // The first tap that is not in the leading padding.
        const size_t start = position * slide->stride;
        const size_t outside = start < slide->pad_before ? slide->pad_before - start : 0;
        const size_t tap = (outside + slide->dilation - 1) / slide->dilation;
        if (tap >= slide->window ||
            start + tap * slide->dilation >= slide->pad_before + slide->size) {
            return true;
        }
    }
    return false;
}

bool tw_adapter_empty_rule_differs(const tw_problem *problem, tw_pool_empty rule) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_slide y = tw_pool2d_slide(problem, TW_Y);
    const tw_slide x = tw_pool2d_slide(problem, TW_X);
    return params->mode == TW_POOL_MAX && params->empty != rule &&
           (has_empty_window(&y, params->round) || has_empty_window(&x, params->round));
}

bool tw_adapter_is_innermost_axis(const tw_problem *problem) {
    const int32_t axis = problem->params.softmax.axis;
    return axis == -1 || axis == (int32_t)problem->inputs[0].rank - 1;
}

bool tw_adapter_is_depthwise(const tw_problem *problem) {
    return problem->params.conv2d.groups > 1 && problem->inputs[1].shape[3] == 1;
}

void tw_adapter_abort(const char *reason) {
    (void)fprintf(stderr, "%s\n", reason);
    abort();
}
