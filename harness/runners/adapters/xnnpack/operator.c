#include "operator.h"

void tw_xnn_run_images(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const size_t *shape = plan->problem.inputs[0].shape;
    tw_xnn_run(op->handle, op->setup.images(op->handle, shape[0], shape[1], shape[2],
                                            buffers->inputs[0], buffers->outputs[0], NULL));
}
