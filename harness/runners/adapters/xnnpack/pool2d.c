// Maximum, maximum with indices, average and global average pooling.
#include "operator.h"

typedef struct pooling {
    tw_slide y, x;
    size_t channels;
    tw_xnn_bounds bounds;
    const tw_tensor *input, *output;
} pooling;

// The number of channels, and the pixel strides of a dense input and output.
#define CHANNELS(pool) (pool)->channels, (pool)->channels, (pool)->channels

static pooling pooling_of(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    return (pooling){
        .y = tw_pool2d_slide(problem, TW_Y),
        .x = tw_pool2d_slide(problem, TW_X),
        .channels = problem->inputs[0].shape[params->layout == TW_NHWC ? 3 : 1],
        .bounds = tw_xnn_output_bounds(problem, params->clamp[0], params->clamp[1]),
        .input = &problem->inputs[0],
        .output = &problem->outputs[0],
    };
}

static bool is_padded(const tw_pool2d_params *params) {
    const size_t *pad = params->pad;
    return pad[TW_TOP] + pad[TW_BOTTOM] + pad[TW_LEFT] + pad[TW_RIGHT] > 0;
}

static bool is_global_average(const tw_pool2d_params *params) {
    return params->mode == TW_POOL_AVG && params->window[TW_Y] == 0 && params->window[TW_X] == 0 &&
           !is_padded(params);
}

static enum xnn_status create_max(const pooling *pool, tw_xnn_operator *op) {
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

static enum xnn_status create_average(const pooling *pool, tw_xnn_operator *op) {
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

static enum xnn_status create_global_average(const pooling *pool, tw_layout layout,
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

static tw_status validate(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_pool_count count =
        problem->inputs[0].type == TW_QU8 ? TW_COUNT_INCLUDE : TW_COUNT_EXCLUDE;
    if (!tw_adapter_rounds_like(problem, TW_ROUND_FLOOR)) {
        return tw_decline("XNNPACK rounds the output size down");
    }
    if (params->mode == TW_POOL_AVG && is_padded(params) && params->count != count) {
        return tw_decline("XNNPACK counts padding in a qu8 average, and not in an f32 one");
    }
    if (tw_adapter_empty_rule_differs(problem, TW_EMPTY_INIT)) {
        return tw_decline("XNNPACK has no empty=zero");
    }
    return tw_ok();
}

static tw_status configure_argmax(const pooling *pool, tw_xnn_operator *op) {
    if (pool->y.stride != pool->y.window || pool->x.stride != pool->x.window) {
        return tw_decline("XNNPACK's argmax pooling strides by its window");
    }
    return tw_xnn_created(xnn_create_argmax_pooling2d_nhwc_f32(
        PADDING(pool->y, pool->x), pool->y.window, pool->x.window, CHANNELS(pool), 0, &op->handle));
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const pooling pool = pooling_of(&plan->problem);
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

// The input coordinate behind a tap. The library replaces padding by the nearest pixel.
static size_t coordinate(const tw_slide *slide, size_t position, size_t tap) {
    const size_t padded = position * slide->stride + tap;
    const size_t inside = padded > slide->pad_before ? padded - slide->pad_before : 0;
    return inside < slide->size ? inside : slide->size - 1;
}

// The library numbers the taps of a window column by column; twincheck numbers the plane's pixels.
static void translate_indices(const pooling *pool, uint32_t *indices) {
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

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const pooling pool = pooling_of(&plan->problem);
    const size_t images = pool.input->shape[0];
    if (is_global_average(params)) {
        tw_xnn_run(op, op->setup.planes(op->handle, images, pool.y.size * pool.x.size,
                                        buffers->inputs[0], buffers->outputs[0], NULL));
    } else if (params->indices) {
        tw_xnn_run(op, xnn_setup_argmax_pooling2d_nhwc_f32(
                           op->handle, images, pool.y.size, pool.x.size, buffers->inputs[0],
                           buffers->outputs[0], buffers->outputs[1], NULL));
        translate_indices(&pool, buffers->outputs[1]);
    } else {
        tw_xnn_run_images(plan, buffers, window);
    }
}

void tw_xnn_install_pool2d(tw_kernel *kernel) {
    kernel->validate = validate;
    kernel->configure = configure;
    kernel->run = run;
}
