// Operators on a batch of rows, which may have gaps: activations, floor, convert, copy and softmax.
#include "operator.h"

#include <math.h>

typedef struct row_layout {
    size_t count, channels, input_stride, output_stride;
} row_layout;

#define ROW(layout) (layout).channels, (layout).input_stride, (layout).output_stride

static row_layout layout_of(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    const size_t channels = input->shape[input->rank - 1];
    return (row_layout){channels > 0 ? tw_tensor_count(input) / channels : 0, channels,
                        tw_xnn_row_stride(input), tw_xnn_row_stride(&problem->outputs[0])};
}

static enum xnn_unary_operator function_of(const tw_problem *problem,
                                           union xnn_unary_params *params) {
    static const enum xnn_unary_operator functions[] = {[TW_FN_HARD_SWISH] = xnn_unary_hardswish,
                                                        [TW_FN_RELU] = xnn_unary_clamp,
                                                        [TW_FN_CLAMP] = xnn_unary_clamp,
                                                        [TW_FN_LEAKY_RELU] = xnn_unary_leaky_relu,
                                                        [TW_FN_LOGISTIC] = xnn_unary_sigmoid,
                                                        [TW_FN_TANH] = xnn_unary_tanh,
                                                        [TW_FN_ELU] = xnn_unary_elu,
                                                        [TW_FN_GELU] = xnn_unary_gelu};
    if (problem->op != &tw_op_activation) {
        return problem->op == &tw_op_floor ? xnn_unary_floor : xnn_unary_convert;
    }
    const tw_activation_params *given = &problem->params.activation;
    // The union keeps either alpha where it keeps the lower bound.
    params->clamp.min = given->fn == TW_FN_RELU ? 0 : given->a;
    params->clamp.max = given->fn == TW_FN_RELU ? INFINITY : given->b;
    return functions[given->fn];
}

static tw_status configure_unary(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const tw_tensor *out = &plan->problem.outputs[0];
    const row_layout rows = layout_of(&plan->problem);
    union xnn_unary_params params = {0};
    const enum xnn_unary_operator function = function_of(&plan->problem, &params);
    const enum xnn_status status =
        CREATE(op, rows, unary_elementwise_nc, function, tw_xnn_datatype(in), tw_xnn_datatype(out),
               &params, QUANTIZATION(in), QUANTIZATION(out), 0);
    return tw_xnn_configured(op, RESHAPE(status, op->reshape.rows, op, rows.count, ROW(rows)));
}

static tw_status configure_copy(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const row_layout rows = layout_of(&plan->problem);
    const enum xnn_status status = CREATE_MOVEMENT(op, rows, &plan->problem.inputs[0], copy_nc, 0);
    return tw_xnn_configured(op, RESHAPE(status, op->reshape.rows, op, rows.count, ROW(rows)));
}

static tw_status configure_softmax(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const row_layout rows = layout_of(&plan->problem);
    if (!tw_adapter_is_innermost_axis(&plan->problem)) {
        return tw_decline("XNNPACK's softmax is along the innermost axis");
    }
    const enum xnn_status status = in->type == TW_QU8
                                       ? CREATE(op, rows, softmax_nc_qu8, in->quantization.scale,
                                                QU8(&plan->problem.outputs[0]), 0)
                                       : CREATE_FLOAT(op, rows, in, softmax_nc, 0);
    return tw_xnn_configured(op, RESHAPE(status, op->reshape.rows, op, ROW(rows), rows.count));
}

const tw_kernel tw_xnn_unary = {
    .limits = TW_ROW_GAPS_ONLY, .configure = configure_unary, .run = tw_xnn_run_plain};
const tw_kernel tw_xnn_copy = {
    .limits = TW_ROW_GAPS_ONLY, .configure = configure_copy, .run = tw_xnn_run_plain};
const tw_kernel tw_xnn_softmax = {
    .limits = TW_ROW_GAPS_ONLY, .configure = configure_softmax, .run = tw_xnn_run_plain};
