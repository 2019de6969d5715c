// Maximum, maximum with indices, and average pooling.
#include "operator.h"

// The input's sizes, and the pixel strides of both tensors.
#define IMAGES(pool)                                                                               \
    (pool)->input->shape[0], (pool)->y.size, (pool)->x.size, (pool)->channels, (pool)->channels,   \
        (pool)->channels

static enum xnn_status build_maximum(const tw_xnn_pooling *pool, tw_xnn_operator *op) {
    const tw_xnn_bounds to = pool->bounds;
    const tw_type type = pool->input->type;
    const enum xnn_status status =
        type == TW_QU8   ? CREATE(op, maximum, max_pooling2d_nhwc_u8, DILATED(pool->y, pool->x),
                                  QU8_BOUNDS(to), 0)
        : type == TW_QS8 ? CREATE(op, maximum, max_pooling2d_nhwc_s8, DILATED(pool->y, pool->x),
                                  QS8_BOUNDS(to), 0)
                         : CREATE_FLOAT(op, maximum, pool->input, max_pooling2d_nhwc,
                                        DILATED(pool->y, pool->x), to.min, to.max, 0);
    return RESHAPE(status, op->reshape.maximum, op, IMAGES(pool), NULL, NULL);
}

static enum xnn_status build_argmax(const tw_xnn_pooling *pool, tw_xnn_operator *op,
                                    tw_xnn_workspace *workspace) {
    const enum xnn_status status = xnn_create_argmax_pooling2d_nhwc_f32(
        PADDING(pool->y, pool->x), pool->y.window, pool->x.window, 0, &op->handle);
    return RESHAPE(status, xnn_reshape_argmax_pooling2d_nhwc_f32, op, IMAGES(pool),
                   WORKSPACE(*workspace), NULL, NULL);
}

static enum xnn_status build_average(const tw_xnn_pooling *pool, tw_xnn_operator *op,
                                     tw_xnn_workspace *workspace) {
    const tw_xnn_bounds to = pool->bounds;
    const enum xnn_status status =
        pool->input->type == TW_QU8
            ? CREATE(op, average, average_pooling2d_nhwc_qu8, SLIDING(pool->y, pool->x),
                     QU8(pool->input), QU8(pool->output), QU8_BOUNDS(to), 0)
            : CREATE_FLOAT(op, average, pool->input, average_pooling2d_nhwc,
                           SLIDING(pool->y, pool->x), to.min, to.max, 0);
    return RESHAPE(status, op->reshape.average, op, IMAGES(pool), WORKSPACE(*workspace), NULL,
                   NULL);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const tw_xnn_pooling pool = tw_xnn_pooling_of(&plan->problem);
    tw_xnn_workspace workspace = {0};
    const enum xnn_status status = params->mode == TW_POOL_AVG
                                       ? build_average(&pool, state, &workspace)
                                   : params->indices ? build_argmax(&pool, state, &workspace)
                                                     : build_maximum(&pool, state);
    plan->scratch_size = tw_xnn_workspace_size(&workspace);
    return tw_xnn_configured(state, status);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    if (params->mode == TW_POOL_AVG) {
        tw_xnn_run(op->handle, op->setup.average(op->handle, buffers->scratch, buffers->inputs[0],
                                                 buffers->outputs[0]));
    } else if (params->indices) {
        const tw_xnn_pooling pool = tw_xnn_pooling_of(&plan->problem);
        tw_xnn_run(op->handle, xnn_setup_argmax_pooling2d_nhwc_f32(
                                   op->handle, buffers->scratch, buffers->inputs[0],
                                   buffers->outputs[0], buffers->outputs[1]));
        tw_xnn_translate_indices(&pool, buffers->outputs[1]);
    } else {
        tw_xnn_run_plain(plan, buffers, window);
    }
}

const tw_kernel tw_xnn_pool2d = {.limits = TW_DENSE_ONLY,
                                 .validate = tw_xnn_validate_pool2d,
                                 .configure = configure,
                                 .run = run};
