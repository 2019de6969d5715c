// Operators on dense tensors of any rank: pad, permute, add, multiply, reduce and matmul.
#include "operator.h"

#include <twincheck/ops/matmul.h>
#include <twincheck/ops/reduce.h>

static tw_status configure_pad(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const tw_pad_params *params = &plan->problem.params.pad;
    const tw_adapter_element value = tw_adapter_encode(in, params->value);
    size_t before[TW_MAX_RANK];
    size_t after[TW_MAX_RANK];
    for (size_t axis = 0; axis < in->rank; axis++) {
        before[axis] = params->pads[2 * axis];
        after[axis] = params->pads[2 * axis + 1];
    }
    const enum xnn_status status = CREATE_MOVEMENT(op, pad, in, constant_pad_nd, &value, 0);
    return tw_xnn_configured(
        op, RESHAPE(status, op->reshape.pad, op, in->rank, in->shape, before, after));
}

static tw_status configure_permute(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const enum xnn_status status = CREATE_MOVEMENT(op, permute, in, transpose_nd, 0);
    return tw_xnn_configured(op, RESHAPE(status, op->reshape.permute, op, in->rank, in->shape,
                                         plan->problem.params.permute.perm));
}

static tw_status configure_binary(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *a = &plan->problem.inputs[0];
    const tw_tensor *b = &plan->problem.inputs[1];
    const enum xnn_status status = xnn_create_binary_elementwise_nd(
        plan->problem.op == &tw_op_add ? xnn_binary_add : xnn_binary_multiply, tw_xnn_datatype(a),
        QUANTIZATION(a), QUANTIZATION(b), QUANTIZATION(&plan->problem.outputs[0]), 0, &op->handle);
    return tw_xnn_configured(op, RESHAPE(status, xnn_reshape_binary_elementwise_nd, op, a->rank,
                                         a->shape, b->rank, b->shape));
}

static void run_binary(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    tw_xnn_run(op->handle,
               xnn_setup_binary_elementwise_nd(op->handle, buffers->inputs[0], buffers->inputs[1],
                                               buffers->outputs[0]));
}

static tw_status configure_reduce(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const tw_reduce_params *params = tw_params_of(&plan->problem);
    const size_t count = params->axis_count > 0 ? params->axis_count : in->rank;
    int64_t axes[TW_MAX_RANK];
    for (size_t i = 0; i < count; i++) {
        axes[i] = params->axis_count > 0 ? params->axes[i] : (int64_t)i;
    }
    tw_xnn_workspace workspace = {0};
    enum xnn_status status = xnn_create_reduce_nd(
        params->mode == TW_REDUCE_SUM ? xnn_reduce_sum : xnn_reduce_mean, tw_xnn_datatype(in),
        QUANTIZATION(in), QUANTIZATION(&plan->problem.outputs[0]), 0, &op->handle);
    status = RESHAPE(status, xnn_reshape_reduce_nd, op, count, axes, in->rank, in->shape,
                     WORKSPACE(workspace));
    plan->scratch_size = tw_xnn_workspace_size(&workspace);
    return tw_xnn_configured(op, status);
}

// In f32 the library asks for a workspace, and calls a null pointer if it gets one.
static void run_reduce(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    void *workspace = plan->problem.inputs[0].type == TW_F32 ? NULL : buffers->scratch;
    tw_xnn_run(op->handle,
               xnn_setup_reduce_nd(op->handle, workspace, buffers->inputs[0], buffers->outputs[0]));
}

// The library broadcasts between equal ranks, of at least 3.
static tw_status configure_matmul(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_problem *problem = &plan->problem;
    const tw_matmul_params *params = tw_params_of(problem);
    enum { BATCH_RANK = TW_MAX_RANK - 2 };
    size_t batches[2][BATCH_RANK];
    size_t kept[2];
    for (size_t input = 0; input < 2; input++) {
        const tw_tensor *tensor = &problem->inputs[input];
        const tw_matmul_axes axes = tw_matmul_axes_of(problem, input);
        const size_t added = BATCH_RANK - axes.batch_rank;
        for (size_t axis = 0; axis < BATCH_RANK; axis++) {
            batches[input][axis] = axis < added ? 1 : tensor->shape[axis - added];
        }
        kept[input] = tensor->rank > 1 ? tensor->shape[axes.kept] : 1;
    }
    const size_t depth = problem->inputs[0].shape[tw_matmul_axes_of(problem, 0).depth];
    const uint32_t flags = params->transpose == TW_TRANSPOSE_RIGHT ? XNN_FLAG_TRANSPOSE_B : 0;
    tw_xnn_workspace workspace = {0};
    enum xnn_status status =
        CREATE_FLOAT(op, matmul, &problem->inputs[0], batch_matrix_multiply_nc, flags);
    status = RESHAPE(status, op->reshape.matmul, op, BATCH_RANK, batches[0], batches[1], kept[0],
                     depth, kept[1], WORKSPACE(workspace));
    plan->scratch_size = tw_xnn_workspace_size(&workspace);
    return tw_xnn_configured(op, status);
}

static void run_matmul(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    tw_xnn_run(op->handle, op->setup.matmul(op->handle, buffers->scratch, buffers->inputs[0],
                                            buffers->inputs[1], buffers->outputs[0]));
}

const tw_kernel tw_xnn_pad = {
    .limits = TW_DENSE_ONLY, .configure = configure_pad, .run = tw_xnn_run_plain};
const tw_kernel tw_xnn_permute = {
    .limits = TW_DENSE_ONLY, .configure = configure_permute, .run = tw_xnn_run_plain};
const tw_kernel tw_xnn_binary = {
    .limits = TW_DENSE_ONLY, .configure = configure_binary, .run = run_binary};
const tw_kernel tw_xnn_reduce = {
    .limits = TW_DENSE_ONLY, .configure = configure_reduce, .run = run_reduce};
const tw_kernel tw_xnn_matmul = {
    .limits = TW_DENSE_ONLY, .configure = configure_matmul, .run = run_matmul};
