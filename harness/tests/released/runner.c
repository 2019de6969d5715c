// A user's runner, written against release 0.1.0. `right.*` pass, `wrong.floor` does not, and
// `idle.*` write nothing, so that every case of theirs fails in one way.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <twincheck/runner.h>

static size_t offset_of(const tw_tensor *tensor, size_t index) {
    size_t offset = 0;
    for (uint32_t axis = tensor->rank; axis-- > 0; index /= tensor->shape[axis]) {
        offset += index % tensor->shape[axis] * tensor->strides[axis];
    }
    return offset;
}

static void run_copy(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_tensor *input = &plan->problem.inputs[0];
    for (size_t i = 0; i < tw_tensor_count(input); i++) {
        memcpy((char *)buffers->outputs[0] + offset_of(&plan->problem.outputs[0], i),
               (const char *)buffers->inputs[0] + offset_of(input, i), tw_type_size(input->type));
    }
}

static tw_status pad_output(tw_plan *plan, void *state) {
    (void)state;
    tw_request_padding(plan, TW_MAX_INPUTS, (size_t[TW_MAX_RANK]){0}, (size_t[TW_MAX_RANK]){3});
    return tw_ok();
}

// Writes whole groups of four, and so into the padding.
static void run_fill(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    for (size_t i = 0; i < (window->end[0] + 3) / 4 * 4; i++) {
        ((int32_t *)buffers->outputs[0])[i] = (int32_t)plan->problem.params.fill.value;
    }
}

static void apply(const tw_plan *plan, const tw_buffers *buffers, float (*function)(float)) {
    for (size_t i = 0; i < tw_tensor_count(&plan->problem.inputs[0]); i++) {
        ((float *)buffers->outputs[0])[i] = function(((const float *)buffers->inputs[0])[i]);
    }
}

static void run_floor(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    apply(plan, buffers, floorf);
}

static void run_trunc(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    apply(plan, buffers, truncf);
}

static bool is_released(const tw_problem *problem) {
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        if (tw_problem_tensor(problem, slot)->type > TW_S32) {
            return false;
        }
    }
    if (problem->op == &tw_op_pool2d) {
        const tw_pool2d_params *pool = &problem->params.pool2d;
        return pool->mode <= TW_POOL_L2 && pool->layout <= TW_NCHW &&
               pool->round <= TW_ROUND_CEIL_INSIDE;
    }
    if (problem->op->operands == TW_WEIGHTED) {
        const tw_type type = problem->inputs[0].type;
        return problem->inputs[1].type == (tw_type_is_float(type) ? type : TW_QS8) &&
               problem->outputs[0].type == type &&
               (problem->op != &tw_op_conv2d || problem->params.conv2d.layout == TW_NHWC);
    }
    return problem->op != &tw_op_activation || problem->params.activation.fn <= TW_FN_GELU;
}

// Crashes on a type or an option that did not exist when it was written.
static void run_idle(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)buffers;
    (void)window;
    if (!is_released(&plan->problem)) {
        abort();
    }
}

#define F32 .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE
#define IDLE(id)                                                                                   \
    {                                                                                              \
        .name = "idle." #id, .op = &tw_op_##id, .limits = TW_NOT_IN_PLACE | TW_WHOLE_WINDOW_ONLY,  \
        .run = run_idle                                                                            \
    }

static const tw_kernel table[] = {
    {.name = "right.copy", .op = &tw_op_copy, .limits = TW_WHOLE_WINDOW_ONLY, .run = run_copy},
    {.name = "right.fill",
     .op = &tw_op_fill,
     .types = TW_TYPE(TW_S32),
     .limits = TW_SIMPLE,
     .where = "rank=1",
     .configure = pad_output,
     .run = run_fill},
    {.name = "right.floor", .op = &tw_op_floor, F32, .run = run_floor},
    {.name = "wrong.floor", .op = &tw_op_floor, F32, .run = run_trunc},
    IDLE(pool2d),
    IDLE(activation),
    IDLE(floor),
    IDLE(convert),
    IDLE(copy),
    IDLE(pad),
    IDLE(fill),
    IDLE(permute),
    IDLE(reshape),
    IDLE(add),
    IDLE(mul),
    IDLE(softmax),
    IDLE(fully_connected),
    IDLE(conv2d),
};

int main(int argc, char **argv) {
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
