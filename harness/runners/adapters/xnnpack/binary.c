// Add and multiply, with broadcasting.
#include "operator.h"

static enum xnn_status create(const tw_problem *problem, tw_xnn_operator *op) {
    const bool add = problem->op == &tw_op_add;
    const float *clamp = problem->params.binary.clamp;
    const tw_xnn_bounds to = tw_xnn_output_bounds(problem, clamp[0], clamp[1]);
    const tw_tensor *a = &problem->inputs[0];
    const tw_tensor *b = &problem->inputs[1];
    const tw_tensor *out = &problem->outputs[0];
    switch (a->type) {
    case TW_F32:
        op->setup.binary =
            (tw_xnn_binary_setup)(add ? xnn_setup_add_nd_f32 : xnn_setup_multiply_nd_f32);
        return (add ? xnn_create_add_nd_f32 : xnn_create_multiply_nd_f32)(to.min, to.max, 0,
                                                                          &op->handle);
    case TW_F16:
        op->setup.binary = add ? xnn_setup_add_nd_f16 : xnn_setup_multiply_nd_f16;
        return (add ? xnn_create_add_nd_f16 : xnn_create_multiply_nd_f16)(to.min, to.max, 0,
                                                                          &op->handle);
    case TW_QU8:
        op->setup.binary =
            (tw_xnn_binary_setup)(add ? xnn_setup_add_nd_qu8 : xnn_setup_multiply_nd_qu8);
        return (add ? xnn_create_add_nd_qu8 : xnn_create_multiply_nd_qu8)(
            QU8(a), QU8(b), QU8(out), QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.binary =
            (tw_xnn_binary_setup)(add ? xnn_setup_add_nd_qs8 : xnn_setup_multiply_nd_qs8);
        return (add ? xnn_create_add_nd_qs8 : xnn_create_multiply_nd_qs8)(
            QS8(a), QS8(b), QS8(out), QS8_BOUNDS(to), 0, &op->handle);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_xnn_created(create(&plan->problem, state));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_tensor *a = &plan->problem.inputs[0];
    const tw_tensor *b = &plan->problem.inputs[1];
    tw_xnn_run(op->handle,
               op->setup.binary(op->handle, a->rank, a->shape, b->rank, b->shape,
                                buffers->inputs[0], buffers->inputs[1], buffers->outputs[0], NULL));
}

void tw_xnn_install_binary(tw_kernel *kernel) {
    kernel->configure = configure;
    kernel->run = run;
}
