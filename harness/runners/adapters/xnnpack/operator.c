#include "operator.h"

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

void tw_xnn_run(const tw_xnn_operator *op, enum xnn_status setup_status) {
    if (setup_status != xnn_status_success) {
        tw_adapter_abort("XNNPACK created the operator but does not set it up");
    }
    if (xnn_run_operator(op->handle, NULL) != xnn_status_success) {
        tw_adapter_abort("XNNPACK set the operator up but does not run it");
    }
}

void tw_xnn_run_images(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const size_t *shape = plan->problem.inputs[0].shape;
    tw_xnn_run(op, op->setup.images(op->handle, shape[0], shape[1], shape[2], buffers->inputs[0],
                                    buffers->outputs[0], NULL));
}

void tw_xnn_release(void *state) {
    const tw_xnn_operator *op = state;
    if (op->handle != NULL) {
        xnn_delete_operator(op->handle);
    }
}
