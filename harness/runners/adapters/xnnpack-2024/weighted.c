// Fully connected and convolution. Their create functions pack the weights, so prepare calls them.
#include "operator.h"

#include <stdlib.h>

// Makes room for the qu8 form of the weights.
static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    const tw_tensor *weights = &plan->problem.inputs[1];
    if (plan->problem.inputs[0].type != TW_QU8) {
        return tw_ok();
    }
    plan->packed_size = tw_tensor_count(weights);
    return weights->quantization.channel_scales == NULL
               ? tw_ok()
               : tw_decline("XNNPACK has no scales per channel in qu8");
}

// Creates the operator for the problem's types. After its sizes, each family takes the same.
#define CREATE_WEIGHTED(op, family, name, ...)                                                     \
    (scales->channel_scales != NULL                                                                \
         ? CREATE(op, family, name##_qs8_qc8w, __VA_ARGS__, QS8(in), scales->channel_scales,       \
                  weights, bias, QS8(out), QS8_BOUNDS(to), NO_CACHES)                              \
     : in->type == TW_QS8 ? CREATE(op, family, name##_qs8, __VA_ARGS__, QS8(in), scales->scale,    \
                                   weights, bias, QS8(out), QS8_BOUNDS(to), NO_CACHES)             \
     : in->type == TW_QU8                                                                          \
         ? CREATE(op, family, name##_qu8, __VA_ARGS__, QU8(in), QU8_WEIGHT_ZERO_POINT,             \
                  scales->scale, weights, bias, QU8(out), QU8_BOUNDS(to), NO_CACHES)               \
         : CREATE_FLOAT(op, family, in, name, __VA_ARGS__, weights, bias, to.min, to.max,          \
                        NO_CACHES))

static enum xnn_status create(const tw_plan *plan, const tw_buffers *buffers, const float clamp[2],
                              tw_xnn_operator *op) {
    const tw_problem *problem = &plan->problem;
    const tw_tensor *in = &problem->inputs[0];
    const tw_tensor *out = &problem->outputs[0];
    const tw_quantization *scales = &problem->inputs[1].quantization;
    const tw_xnn_bounds to = tw_xnn_output_bounds(problem, clamp[0], clamp[1]);
    const void *weights =
        in->type == TW_QU8 ? tw_xnn_qu8_weights(plan, buffers) : buffers->inputs[1];
    const void *bias = tw_xnn_bias(plan, buffers);
    if (problem->op == &tw_op_fully_connected) {
        const size_t k = in->shape[1];
        const size_t n = out->shape[1];
        return CREATE_WEIGHTED(op, product, fully_connected_nc, k, n, k, n);
    }
    const tw_slide y = tw_conv2d_slide(problem, TW_Y);
    const tw_slide x = tw_conv2d_slide(problem, TW_X);
    return CREATE_WEIGHTED(op, conv2d, convolution2d_nhwc, DILATED(y, x),
                           GROUPS(problem->params.conv2d.groups, in, out));
}

static tw_status prepare_fully_connected(const tw_plan *plan, void *state,
                                         const tw_buffers *buffers) {
    tw_xnn_operator *op = state;
    const tw_problem *problem = &plan->problem;
    const enum xnn_status status = create(plan, buffers, problem->params.fully_connected.clamp, op);
    return tw_xnn_created(RESHAPE(status, op->reshape.product, op, problem->inputs[0].shape[0]));
}

// Its workspace is on the heap, as the size is known too late for scratch.
typedef struct convolution {
    tw_xnn_operator op;
    void *workspace;
} convolution;

static tw_status prepare_conv2d(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    convolution *self = state;
    tw_xnn_operator *op = &self->op;
    const size_t *shape = plan->problem.inputs[0].shape;
    tw_xnn_workspace workspace = {0};
    enum xnn_status status = create(plan, buffers, plan->problem.params.conv2d.clamp, op);
    status = RESHAPE(status, op->reshape.conv2d, op, shape[0], shape[1], shape[2],
                     WORKSPACE(workspace), NULL, NULL);
    self->workspace = malloc(tw_xnn_workspace_size(&workspace) + 1);
    return tw_xnn_created(self->workspace != NULL ? status : xnn_status_out_of_memory);
}

static void run_conv2d(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const convolution *self = tw_plan_state(plan);
    tw_xnn_run(self->op.handle, self->op.setup.conv2d(self->op.handle, self->workspace,
                                                      buffers->inputs[0], buffers->outputs[0]));
}

static void release_conv2d(void *state) {
    convolution *self = state;
    tw_xnn_release(&self->op);
    free(self->workspace);
}

const tw_kernel tw_xnn_fully_connected = {.limits = TW_DENSE_ONLY,
                                          .configure = configure,
                                          .prepare = prepare_fully_connected,
                                          .run = tw_xnn_run_plain};
const tw_kernel tw_xnn_conv2d = {.limits = TW_DENSE_ONLY,
                                 .state_size = sizeof(convolution),
                                 .configure = configure,
                                 .prepare = prepare_conv2d,
                                 .run = run_conv2d,
                                 .release = release_conv2d};
