// Maximum, maximum with indices, average and global average pooling.
#include "operator.h"

// The number of channels, and the pixel strides of a dense input and output.
#define CHANNELS(pool) (pool)->channels, (pool)->channels, (pool)->channels

static bool is_global_average(const tw_pool2d_params *params) {
    return params->mode == TW_POOL_AVG && params->window[TW_Y] == 0 && params->window[TW_X] == 0 &&
           !tw_xnn_is_padded(params);
}

static enum xnn_status create_max(const tw_xnn_pooling *pool, tw_xnn_operator *op) {
    const tw_xnn_bounds to = pool->bounds;
    switch (pool->input->type) {
    case TW_F32:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_max_pooling2d_nhwc_f32;
        return xnn_create_max_pooling2d_nhwc_f32(DILATED(pool->y, pool->x), CHANNELS(pool), to.min,
                                                 to.max, 0, &op->handle);
    case TW_F16:
        op->setup.images = xnn_setup_max_pooling2d_nhwc_f16;
        return xnn_create_max_pooling2d_nhwc_f16(DILATED(pool->y, pool->x), CHANNELS(pool), to.min,
                                                 to.max, 0, &op->handle);
    case TW_QU8:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_max_pooling2d_nhwc_u8;
        return xnn_create_max_pooling2d_nhwc_u8(DILATED(pool->y, pool->x), CHANNELS(pool),
                                                QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.images = (tw_xnn_images_setup)xnn_setup_max_pooling2d_nhwc_s8;
        return xnn_create_max_pooling2d_nhwc_s8(DILATED(pool->y, pool->x), CHANNELS(pool),
                                                QS8_BOUNDS(to), 0, &op->handle);
    }
}

static enum xnn_status create_average(const tw_xnn_pooling *pool, tw_xnn_operator *op) {
    const tw_xnn_bounds to = pool->bounds;
    if (pool->input->type == TW_F32) {
        op->setup.images = (tw_xnn_images_setup)xnn_setup_average_pooling2d_nhwc_f32;
        return xnn_create_average_pooling2d_nhwc_f32(SLIDING(pool->y, pool->x), CHANNELS(pool),
                                                     to.min, to.max, 0, &op->handle);
    }
    op->setup.images = (tw_xnn_images_setup)xnn_setup_average_pooling2d_nhwc_qu8;
    return xnn_create_average_pooling2d_nhwc_qu8(SLIDING(pool->y, pool->x), CHANNELS(pool),
                                                 QU8(pool->input), QU8(pool->output),
                                                 QU8_BOUNDS(to), 0, &op->handle);
}

static enum xnn_status create_global_average(const tw_xnn_pooling *pool, tw_layout layout,
                                             tw_xnn_operator *op) {
    const tw_xnn_bounds to = pool->bounds;
    if (layout == TW_NCHW) {
        op->setup.planes = (tw_xnn_planes_setup)xnn_setup_global_average_pooling_ncw_f32;
        return xnn_create_global_average_pooling_ncw_f32(pool->channels, to.min, to.max, 0,
                                                         &op->handle);
    }
    switch (pool->input->type) {
    case TW_F32:
        op->setup.planes = (tw_xnn_planes_setup)xnn_setup_global_average_pooling_nwc_f32;
        return xnn_create_global_average_pooling_nwc_f32(CHANNELS(pool), to.min, to.max, 0,
                                                         &op->handle);
    case TW_F16:
        op->setup.planes = xnn_setup_global_average_pooling_nwc_f16;
        return xnn_create_global_average_pooling_nwc_f16(CHANNELS(pool), to.min, to.max, 0,
                                                         &op->handle);
    case TW_QU8:
        op->setup.planes = (tw_xnn_planes_setup)xnn_setup_global_average_pooling_nwc_qu8;
        return xnn_create_global_average_pooling_nwc_qu8(
            CHANNELS(pool), QU8(pool->input), QU8(pool->output), QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.planes = (tw_xnn_planes_setup)xnn_setup_global_average_pooling_nwc_qs8;
        return xnn_create_global_average_pooling_nwc_qs8(
            CHANNELS(pool), QS8(pool->input), QS8(pool->output), QS8_BOUNDS(to), 0, &op->handle);
    }
}

static tw_status configure_argmax(const tw_xnn_pooling *pool, tw_xnn_operator *op) {
    return tw_xnn_created(xnn_create_argmax_pooling2d_nhwc_f32(
        PADDING(pool->y, pool->x), pool->y.window, pool->x.window, CHANNELS(pool), 0, &op->handle));
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const tw_xnn_pooling pool = tw_xnn_pooling_of(&plan->problem);
    if (is_global_average(params)) {
        return tw_xnn_created(create_global_average(&pool, params->layout, state));
    }
    if (params->mode == TW_POOL_AVG) {
        return tw_xnn_created(create_average(&pool, state));
    }
    if (params->indices) {
        return configure_argmax(&pool, state);
    }
    return tw_xnn_created(create_max(&pool, state));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const tw_xnn_pooling pool = tw_xnn_pooling_of(&plan->problem);
    const size_t images = pool.input->shape[0];
    if (is_global_average(params)) {
        tw_xnn_run(op->handle, op->setup.planes(op->handle, images, pool.y.size * pool.x.size,
                                                buffers->inputs[0], buffers->outputs[0], NULL));
    } else if (params->indices) {
        tw_xnn_run(op->handle, xnn_setup_argmax_pooling2d_nhwc_f32(
                                   op->handle, images, pool.y.size, pool.x.size, buffers->inputs[0],
                                   buffers->outputs[0], buffers->outputs[1], NULL));
        tw_xnn_translate_indices(&pool, buffers->outputs[1]);
    } else {
        tw_xnn_run_images(plan, buffers, window);
    }
}

void tw_xnn_install_pool2d(tw_kernel *kernel) {
    kernel->validate = tw_xnn_validate_pool2d;
    kernel->configure = configure;
    kernel->run = run;
}
