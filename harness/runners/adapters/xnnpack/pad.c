#include "operator.h"

static tw_status configure(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *output = &plan->problem.outputs[0];
    const tw_adapter_element value = tw_adapter_encode(output, plan->problem.params.pad.value);
    if (tw_adapter_has_empty_tensor(&plan->problem)) {
        return tw_decline("XNNPACK does not set up the padding of an empty tensor");
    }
    switch (tw_type_size(output->type)) {
    case 1:
        return tw_xnn_created(xnn_create_constant_pad_nd_x8(&value, 0, &op->handle));
    case 2:
        return tw_xnn_created(xnn_create_constant_pad_nd_x16(&value, 0, &op->handle));
    default:
        return tw_xnn_created(xnn_create_constant_pad_nd_x32(&value, 0, &op->handle));
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_tensor *input = &plan->problem.inputs[0];
    size_t before[TW_MAX_RANK];
    size_t after[TW_MAX_RANK];
    for (size_t axis = 0; axis < input->rank; axis++) {
        before[axis] = plan->problem.params.pad.pads[2 * axis];
        after[axis] = plan->problem.params.pad.pads[2 * axis + 1];
    }
    const size_t size = tw_type_size(input->type);
    tw_xnn_run(op->handle, (size == 1   ? xnn_setup_constant_pad_nd_x8
                            : size == 2 ? xnn_setup_constant_pad_nd_x16
                                        : xnn_setup_constant_pad_nd_x32)(
                               op->handle, input->rank, input->shape, before, after,
                               buffers->inputs[0], buffers->outputs[0], NULL));
}

void tw_xnn_install_pad(tw_kernel *kernel) {
    kernel->configure = configure;
    kernel->run = run;
}
