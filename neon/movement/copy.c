// Copy and permute differ only in which input stride goes with which output axis.
#include "box.h"
#include "movement.h"

static void run_copy(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    if (buffers->inputs[0] == buffers->outputs[0]) {
        return; // in place the strides are equal too, so every element is where it belongs
    }
    tw_box box;
    tw_box_of_window(&box, buffers->inputs[0], plan->problem.inputs[0].strides, buffers->outputs[0],
                     &plan->problem.outputs[0], window);
    tw_box_copy(&box);
}

const tw_kernel tw_copy_any = {
    .name = "copy_any",
    .op = &tw_op_copy,
    .types = TW_ALL_AND_BF16,
    .run = run_copy,
};

static tw_status configure_permute(tw_plan *plan, void *state) {
    const tw_permute_params *params = &plan->problem.params.permute;
    size_t *in_strides = state;
    for (uint32_t axis = 0; axis < params->rank; axis++) {
        in_strides[axis] = plan->problem.inputs[0].strides[params->perm[axis]];
    }
    return tw_ok();
}

static void run_permute(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_box box;
    tw_box_of_window(&box, buffers->inputs[0], tw_plan_state(plan), buffers->outputs[0],
                     &plan->problem.outputs[0], window);
    tw_box_copy(&box);
}

const tw_kernel tw_permute_any = {
    .name = "permute_any",
    .op = &tw_op_permute,
    .types = TW_ALL_AND_BF16,
    .state_size = sizeof(size_t[TW_MAX_RANK]),
    .configure = configure_permute,
    .run = run_permute,
};
