// Operators on a batch of rows: activations, floor, copy, reshape, convert and softmax.
#include "operator.h"

#include <math.h>

// The arguments that every such operator takes. Strides are in elements.
typedef struct row_layout {
    size_t channels, input_stride, output_stride, count;
} row_layout;

#define ROWS(layout) (layout).channels, (layout).input_stride, (layout).output_stride

static row_layout layout_of(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    const size_t channels = input->shape[input->rank - 1];
    return (row_layout){channels, channels, channels,
                        channels > 0 ? tw_tensor_count(input) / channels : 0};
}

static enum xnn_status create_clamp(const tw_problem *problem, float min, float max,
                                    tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_xnn_bounds to = tw_xnn_output_bounds(problem, min, max);
    switch (problem->inputs[0].type) {
    case TW_F32:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_clamp_nc_f32;
        return xnn_create_clamp_nc_f32(ROWS(rows), to.min, to.max, 0, &op->handle);
    case TW_F16:
        op->setup.rows = xnn_setup_clamp_nc_f16;
        return xnn_create_clamp_nc_f16(ROWS(rows), to.min, to.max, 0, &op->handle);
    case TW_QU8:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_clamp_nc_u8;
        return xnn_create_clamp_nc_u8(ROWS(rows), QU8_BOUNDS(to), 0, &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_clamp_nc_s8;
        return xnn_create_clamp_nc_s8(ROWS(rows), QS8_BOUNDS(to), 0, &op->handle);
    }
}

static enum xnn_status create_float_activation(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_activation_params *params = &problem->params.activation;
    const bool half = problem->inputs[0].type == TW_F16;
    switch (params->fn) {
    case TW_FN_HARD_SWISH:
        op->setup.rows =
            half ? xnn_setup_hardswish_nc_f16 : (tw_xnn_rows_setup)xnn_setup_hardswish_nc_f32;
        return (half ? xnn_create_hardswish_nc_f16 : xnn_create_hardswish_nc_f32)(ROWS(rows), 0,
                                                                                  &op->handle);
    case TW_FN_LEAKY_RELU:
        op->setup.rows =
            half ? xnn_setup_leaky_relu_nc_f16 : (tw_xnn_rows_setup)xnn_setup_leaky_relu_nc_f32;
        return (half ? xnn_create_leaky_relu_nc_f16
                     : xnn_create_leaky_relu_nc_f32)(ROWS(rows), params->a, 0, &op->handle);
    case TW_FN_LOGISTIC:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_sigmoid_nc_f32;
        return xnn_create_sigmoid_nc_f32(ROWS(rows), 0, &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_elu_nc_f32;
        return xnn_create_elu_nc_f32(ROWS(rows), params->a, 0, &op->handle);
    }
}

static enum xnn_status create_qu8_activation(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_tensor *in = &problem->inputs[0];
    const tw_tensor *out = &problem->outputs[0];
    switch (problem->params.activation.fn) {
    case TW_FN_LEAKY_RELU:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_leaky_relu_nc_qu8;
        return xnn_create_leaky_relu_nc_qu8(ROWS(rows), problem->params.activation.a, QU8(in),
                                            QU8(out), 0, UINT8_MAX, 0, &op->handle);
    case TW_FN_LOGISTIC:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_sigmoid_nc_qu8;
        return xnn_create_sigmoid_nc_qu8(ROWS(rows), QU8(in), QU8(out), 0, UINT8_MAX, 0,
                                         &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_tanh_nc_qu8;
        return xnn_create_tanh_nc_qu8(ROWS(rows), QU8(in), QU8(out), 0, UINT8_MAX, 0, &op->handle);
    }
}

static enum xnn_status create_qs8_activation(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_tensor *in = &problem->inputs[0];
    const tw_tensor *out = &problem->outputs[0];
    switch (problem->params.activation.fn) {
    case TW_FN_ELU:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_elu_nc_qs8;
        return xnn_create_elu_nc_qs8(ROWS(rows), problem->params.activation.a, QS8(in), QS8(out),
                                     INT8_MIN, INT8_MAX, 0, &op->handle);
    case TW_FN_LOGISTIC:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_sigmoid_nc_qs8;
        return xnn_create_sigmoid_nc_qs8(ROWS(rows), QS8(in), QS8(out), INT8_MIN, INT8_MAX, 0,
                                         &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_tanh_nc_qs8;
        return xnn_create_tanh_nc_qs8(ROWS(rows), QS8(in), QS8(out), INT8_MIN, INT8_MAX, 0,
                                      &op->handle);
    }
}

static tw_status configure_activation(const tw_problem *problem, tw_xnn_operator *op) {
    const tw_activation_params *params = &problem->params.activation;
    if (params->fn == TW_FN_RELU || params->fn == TW_FN_CLAMP) {
        return tw_xnn_created(params->fn == TW_FN_RELU
                                  ? create_clamp(problem, 0, INFINITY, op)
                                  : create_clamp(problem, params->a, params->b, op));
    }
    switch (problem->inputs[0].type) {
    case TW_QU8:
        return tw_xnn_created(create_qu8_activation(problem, op));
    case TW_QS8:
        return tw_xnn_created(create_qs8_activation(problem, op));
    default:
        return tw_xnn_created(create_float_activation(problem, op));
    }
}

static enum xnn_status create_from_f32(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_quantization *out = &problem->outputs[0].quantization;
    switch (problem->outputs[0].type) {
    case TW_F16:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_f32_f16;
        return xnn_create_convert_nc_f32_f16(ROWS(rows), 0, &op->handle);
    case TW_QU8:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_f32_qu8;
        return xnn_create_convert_nc_f32_qu8(ROWS(rows), out->scale, (uint8_t)out->zero_point, 0,
                                             UINT8_MAX, 0, &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_f32_qs8;
        return xnn_create_convert_nc_f32_qs8(ROWS(rows), out->scale, (int8_t)out->zero_point,
                                             INT8_MIN, INT8_MAX, 0, &op->handle);
    }
}

static enum xnn_status create_convert(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    const tw_quantization *in = &problem->inputs[0].quantization;
    switch (problem->inputs[0].type) {
    case TW_F32:
        return create_from_f32(problem, op);
    case TW_F16:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_f16_f32;
        return xnn_create_convert_nc_f16_f32(ROWS(rows), 0, &op->handle);
    case TW_QU8:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_qu8_f32;
        return xnn_create_convert_nc_qu8_f32(ROWS(rows), in->scale, (uint8_t)in->zero_point, 0,
                                             &op->handle);
    default:
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_convert_nc_qs8_f32;
        return xnn_create_convert_nc_qs8_f32(ROWS(rows), in->scale, (int8_t)in->zero_point, 0,
                                             &op->handle);
    }
}

static enum xnn_status create_copy(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    switch (tw_type_size(problem->inputs[0].type)) {
    case 1:
        op->setup.rows = xnn_setup_copy_nc_x8;
        return xnn_create_copy_nc_x8(ROWS(rows), 0, &op->handle);
    case 2:
        op->setup.rows = xnn_setup_copy_nc_x16;
        return xnn_create_copy_nc_x16(ROWS(rows), 0, &op->handle);
    default:
        op->setup.rows = xnn_setup_copy_nc_x32;
        return xnn_create_copy_nc_x32(ROWS(rows), 0, &op->handle);
    }
}

static enum xnn_status create_floor(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    op->setup.rows = (tw_xnn_rows_setup)xnn_setup_floor_nc_f32;
    return xnn_create_floor_nc_f32(ROWS(rows), 0, &op->handle);
}

static enum xnn_status create_softmax(const tw_problem *problem, tw_xnn_operator *op) {
    const row_layout rows = layout_of(problem);
    if (problem->inputs[0].type == TW_F32) {
        op->setup.rows = (tw_xnn_rows_setup)xnn_setup_softmax_nc_f32;
        return xnn_create_softmax_nc_f32(ROWS(rows), 0, &op->handle);
    }
    op->setup.rows = (tw_xnn_rows_setup)xnn_setup_softmax_nc_qu8;
    return xnn_create_softmax_nc_qu8(ROWS(rows), problem->inputs[0].quantization.scale,
                                     QU8(&problem->outputs[0]), 0, &op->handle);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    if (problem->op == &tw_op_activation) {
        return configure_activation(problem, state);
    }
    if (problem->op == &tw_op_convert) {
        return tw_xnn_created(create_convert(problem, state));
    }
    if (problem->op == &tw_op_floor) {
        return tw_xnn_created(create_floor(problem, state));
    }
    if (problem->op == &tw_op_softmax) {
        return tw_adapter_is_innermost_axis(problem)
                   ? tw_xnn_created(create_softmax(problem, state))
                   : tw_decline("XNNPACK's softmax is along the innermost axis");
    }
    return tw_xnn_created(create_copy(problem, state));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    tw_xnn_run(op->handle, op->setup.rows(op->handle, layout_of(&plan->problem).count,
                                          buffers->inputs[0], buffers->outputs[0], NULL));
}

void tw_xnn_install_rows(tw_kernel *kernel) {
    kernel->configure = configure;
    kernel->run = run;
}
