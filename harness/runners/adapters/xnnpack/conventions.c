#include "conventions.h"

#include <stdio.h>

tw_xnn_bounds tw_xnn_output_bounds(const tw_problem *problem, float min, float max) {
    const tw_tensor *output = &problem->outputs[0];
    if (tw_type_is_float(output->type)) {
        return (tw_xnn_bounds){min, max};
    }
    return (tw_xnn_bounds){(float)tw_adapter_quantize(output, min),
                           (float)tw_adapter_quantize(output, max)};
}

tw_status tw_xnn_created(enum xnn_status status) {
    switch (status) {
    case xnn_status_success:
        return tw_ok();
    case xnn_status_invalid_parameter:
        return tw_decline("XNNPACK returns invalid_parameter");
    case xnn_status_unsupported_parameter:
        return tw_decline("XNNPACK returns unsupported_parameter");
    case xnn_status_unsupported_hardware:
        return tw_decline("XNNPACK returns unsupported_hardware");
    default:
        return tw_decline("XNNPACK cannot create the operator");
    }
}

void tw_xnn_run(xnn_operator_t handle, enum xnn_status setup_status) {
    if (setup_status != xnn_status_success) {
        tw_adapter_abort("XNNPACK created the operator but does not set it up");
    }
    if (xnn_run_operator(handle, NULL) != xnn_status_success) {
        tw_adapter_abort("XNNPACK set the operator up but does not run it");
    }
}

void tw_xnn_release(void *state) {
    const xnn_operator_t *handle = state;
    if (*handle != NULL) {
        xnn_delete_operator(*handle);
    }
}

const uint8_t *tw_xnn_qu8_weights(const tw_plan *plan, const tw_buffers *buffers) {
    const int8_t *given = buffers->inputs[1];
    uint8_t *shifted = buffers->packed;
    for (size_t i = 0; i < plan->packed_size; i++) {
        shifted[i] = (uint8_t)(given[i] + QU8_WEIGHT_ZERO_POINT);
    }
    return shifted;
}

const void *tw_xnn_bias(const tw_plan *plan, const tw_buffers *buffers) {
    return plan->problem.inputs[2].rank > 0 ? buffers->inputs[2] : NULL;
}

tw_xnn_pooling tw_xnn_pooling_of(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    return (tw_xnn_pooling){
        .y = tw_pool2d_slide(problem, TW_Y),
        .x = tw_pool2d_slide(problem, TW_X),
        .channels = problem->inputs[0].shape[params->layout == TW_NHWC ? 3 : 1],
        .bounds = tw_xnn_output_bounds(problem, params->clamp[0], params->clamp[1]),
        .input = &problem->inputs[0],
        .output = &problem->outputs[0],
    };
}

bool tw_xnn_is_padded(const tw_pool2d_params *params) {
    const size_t *pad = params->pad;
    return pad[TW_TOP] + pad[TW_BOTTOM] + pad[TW_LEFT] + pad[TW_RIGHT] > 0;
}

tw_status tw_xnn_validate_pool2d(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_pool_count count =
        problem->inputs[0].type == TW_QU8 ? TW_COUNT_INCLUDE : TW_COUNT_EXCLUDE;
    if (!tw_adapter_rounds_like(problem, TW_ROUND_FLOOR)) {
        return tw_decline("XNNPACK rounds the output size down");
    }
    if (params->mode == TW_POOL_AVG && tw_xnn_is_padded(params) && params->count != count) {
        return tw_decline("XNNPACK counts padding in a qu8 average, and not in an f32 one");
    }
    const tw_xnn_pooling pool = tw_xnn_pooling_of(problem);
    if (params->indices && (pool.y.stride != pool.y.window || pool.x.stride != pool.x.window)) {
        return tw_decline("XNNPACK's argmax pooling strides by its window");
    }
    if (tw_adapter_empty_rule_differs(problem, TW_EMPTY_INIT)) {
        return tw_decline("XNNPACK has no empty=zero");
    }
    return tw_ok();
}

// The input coordinate behind a tap. The library replaces padding by the nearest pixel.
static size_t coordinate(const tw_slide *slide, size_t position, size_t tap) {
    const size_t padded = position * slide->stride + tap;
    const size_t inside = padded > slide->pad_before ? padded - slide->pad_before : 0;
    return inside < slide->size ? inside : slide->size - 1;
}

void tw_xnn_translate_indices(const tw_xnn_pooling *pool, uint32_t *indices) {
    const size_t *shape = pool->output->shape;
    const size_t count = tw_tensor_count(pool->output);
    for (size_t i = 0; i < count; i++) {
        const size_t pixel = i / pool->channels;
        const size_t tap = indices[i];
        if (tap < pool->y.window * pool->x.window) {
            const size_t y =
                coordinate(&pool->y, pixel / shape[2] % shape[1], tap % pool->y.window);
            const size_t x = coordinate(&pool->x, pixel % shape[2], tap / pool->y.window);
            indices[i] = (uint32_t)(y * pool->x.size + x);
        }
    }
}

void tw_xnn_declare_contract(tw_kernel *kernel) {
    kernel->contract.slack = XNN_EXTRA_BYTES;
    // xnn_run_operator asks its thread pool to disable subnormals.
    kernel->contract.subnormals = TW_SUBNORMALS_FLUSH;
    if (kernel->types == TW_TYPE(TW_F16) && kernel->op != &tw_op_convert) {
        kernel->features = TW_CPU_FP16;
        kernel->contract.math = TW_MATH_F16;
    }
}

int tw_xnn_main(int argc, char **argv, const tw_adapter_entry entries[], size_t count,
                void (*complete)(tw_kernel *kernel)) {
    if (xnn_initialize(NULL) != xnn_status_success) {
        (void)fputs("XNNPACK does not support this CPU\n", stderr);
        return 2;
    }
    return tw_adapter_main(argc, argv, entries, count, complete);
}
