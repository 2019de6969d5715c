// Fully connected and convolution. Their create functions pack the weights, so prepare calls them.
#include "operator.h"

// Makes room for the qu8 form of the weights.
static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    const tw_problem *problem = &plan->problem;
    if (problem->inputs[1].quantization.channel_scales != NULL &&
        (problem->op != &tw_op_conv2d || problem->inputs[0].type != TW_QS8)) {
        return tw_decline("XNNPACK has scales per channel only in qs8 convolution");
    }
    if (problem->inputs[0].type == TW_QU8) {
        plan->packed_size = tw_tensor_count(&problem->inputs[1]);
    }
    return tw_ok();
}

static enum xnn_status create_fully_connected(const tw_plan *plan, const tw_buffers *buffers,
                                              tw_xnn_operator *op) {
    const tw_problem *problem = &plan->problem;
    const tw_tensor *in = &problem->inputs[0];
    const tw_tensor *out = &problem->outputs[0];
    const float *clamp = problem->params.fully_connected.clamp;
    const tw_xnn_bounds to = tw_xnn_output_bounds(problem, clamp[0], clamp[1]);
    const float scale = problem->inputs[1].quantization.scale;
    const void *weights = buffers->inputs[1];
    const void *bias = tw_xnn_bias(plan, buffers);
    const size_t k = in->shape[1];
    const size_t n = out->shape[1];
    switch (in->type) {
    case TW_F32:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_fully_connected_nc_f32;
        return xnn_create_fully_connected_nc_f32(k, n, k, n, weights, bias, to.min, to.max, 0,
                                                 &op->handle);
    case TW_F16:
        op->setup.rows = xnn_setup_fully_connected_nc_f16;
        return xnn_create_fully_connected_nc_f16(k, n, k, n, weights, bias, to.min, to.max, 0,
                                                 &op->handle);
    case TW_QU8:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_fully_connected_nc_qu8;
        return xnn_create_fully_connected_nc_qu8(k, n, k, n, QU8(in), QU8_WEIGHT_ZERO_POINT, scale,
                                                 tw_xnn_qu8_weights(plan, buffers), bias, QU8(out),
                                                 QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_fully_connected_nc_qs8;
        return xnn_create_fully_connected_nc_qs8(k, n, k, n, QS8(in), scale, weights, bias,
                                                 QS8(out), QS8_BOUNDS(to), 0, &op->handle);
    }
}

static enum xnn_status create_conv2d(const tw_plan *plan, const tw_buffers *buffers,
                                     tw_xnn_operator *op) {
    const tw_problem *problem = &plan->problem;
    const tw_conv2d_params *params = &problem->params.conv2d;
    const tw_tensor *in = &problem->inputs[0];
    const tw_tensor *out = &problem->outputs[0];
    const tw_slide y = tw_conv2d_slide(problem, TW_Y);
    const tw_slide x = tw_conv2d_slide(problem, TW_X);
    const tw_xnn_bounds to = tw_xnn_output_bounds(problem, params->clamp[0], params->clamp[1]);
    const tw_quantization *scales = &problem->inputs[1].quantization;
    const void *weights = buffers->inputs[1];
    const void *bias = tw_xnn_bias(plan, buffers);
    const size_t groups = params->groups;
    if (scales->channel_scales != NULL) {
        op->setup.images = (tw_xnn_images_setup)xnn_setup_convolution2d_nhwc_qc8;
        return xnn_create_convolution2d_nhwc_qc8(DILATED(y, x), GROUPS(groups, in, out), QS8(in),
                                                 scales->channel_scales, weights, bias, QS8(out),
                                                 QS8_BOUNDS(to), 0, &op->handle);
    }
    switch (in->type) {
    case TW_F32:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_convolution2d_nhwc_f32;
        return xnn_create_convolution2d_nhwc_f32(DILATED(y, x), GROUPS(groups, in, out), weights,
                                                 bias, to.min, to.max, 0, &op->handle);
    case TW_F16:
        op->setup.images = xnn_setup_convolution2d_nhwc_f16;
        return xnn_create_convolution2d_nhwc_f16(DILATED(y, x), GROUPS(groups, in, out), weights,
                                                 bias, to.min, to.max, 0, &op->handle);
    case TW_QU8:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_convolution2d_nhwc_qu8;
        return xnn_create_convolution2d_nhwc_qu8(
            DILATED(y, x), GROUPS(groups, in, out), QU8(in), QU8_WEIGHT_ZERO_POINT, scales->scale,
            tw_xnn_qu8_weights(plan, buffers), bias, QU8(out), QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_convolution2d_nhwc_qs8;
        return xnn_create_convolution2d_nhwc_qs8(DILATED(y, x), GROUPS(groups, in, out), QS8(in),
                                                 scales->scale, weights, bias, QS8(out),
                                                 QS8_BOUNDS(to), 0, &op->handle);
    }
}

static tw_status prepare_fully_connected(const tw_plan *plan, void *state,
                                         const tw_buffers *buffers) {
    return tw_xnn_created(create_fully_connected(plan, buffers, state));
}

static tw_status prepare_conv2d(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    return tw_xnn_created(create_conv2d(plan, buffers, state));
}

static void run_fully_connected(const tw_plan *plan, const tw_buffers *buffers,
                                const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    tw_xnn_run(op->handle, op->setup.rows(op->handle, plan->problem.inputs[0].shape[0],
                                          buffers->inputs[0], buffers->outputs[0], NULL));
}

void tw_xnn_install_fully_connected(tw_kernel *kernel) {
    kernel->configure = configure;
    kernel->prepare = prepare_fully_connected;
    kernel->run = run_fully_connected;
}

void tw_xnn_install_conv2d(tw_kernel *kernel) {
    kernel->configure = configure;
    kernel->prepare = prepare_conv2d;
    kernel->run = tw_xnn_run_images;
}
