#include <string.h>
#include <twincheck/kernel.h>

static void *edit_state(tw_plan *plan) {
    return (char *)plan + tw_state_offset();
}

// `depth` counts axes from the innermost.
static bool may_have_gap(uint32_t limits, uint32_t depth) {
    return (limits & TW_DENSE_ONLY) == 0 && ((limits & TW_DENSE_ROWS_ONLY) == 0 || depth > 0) &&
           ((limits & TW_ROW_GAPS_ONLY) == 0 || depth == 1);
}

void tw_fit_gaps(const tw_kernel *kernel, tw_tensor *tensor) {
    size_t old_inner = tw_type_size(tensor->type);
    size_t inner = old_inner;
    for (uint32_t depth = 0; depth < tensor->rank; depth++) {
        const uint32_t axis = tensor->rank - 1 - depth;
        size_t stride = inner;
        if (tensor->strides[axis] > old_inner && may_have_gap(kernel->limits, depth)) {
            stride += tensor->strides[axis] - old_inner;
            stride = depth > 0 ? tw_round_up_to(stride, kernel->alignment) : stride;
        }
        old_inner = tensor->strides[axis] * tensor->shape[axis];
        inner = stride * tensor->shape[axis];
        tensor->strides[axis] = stride;
    }
}

static bool takes_gaps(const tw_kernel *kernel, const tw_tensor *tensor) {
    if (tw_tensor_is_dense(tensor)) {
        return true;
    }
    tw_tensor fitted = *tensor;
    tw_fit_gaps(kernel, &fitted);
    return memcmp(fitted.strides, tensor->strides, sizeof fitted.strides) == 0;
}

// Completes the problem, then asks the kernel.
static tw_status admit(const tw_kernel *kernel, tw_problem *problem) {
    if (problem->op != kernel->op) {
        return tw_invalid("the kernel is for another op");
    }
    const tw_status status = tw_problem_complete(problem);
    if (tw_failed(status)) {
        return status;
    }
    if ((tw_kernel_types(kernel) & TW_TYPE(tw_problem_subject(problem)->type)) == 0) {
        return tw_decline("the kernel does not have this type");
    }
    if (!tw_kernel_asks_for(kernel, problem)) {
        return tw_decline("the kernel does not name this newer value in `also`");
    }
    for (size_t slot = 0; !tw_takes_any_gaps(kernel) && slot < TW_SLOT_COUNT; slot++) {
        if (!takes_gaps(kernel, tw_problem_tensor(problem, slot))) {
            return tw_decline((kernel->limits & TW_DENSE_ONLY) != 0
                                  ? "the kernel takes only dense tensors"
                                  : "the kernel's limits or its alignment rule these strides out");
        }
    }
    return kernel->validate != NULL ? kernel->validate(problem) : tw_ok();
}

tw_status tw_validate(const tw_kernel *kernel, const tw_problem *problem) {
    tw_problem copy = *problem;
    return admit(kernel, &copy);
}

size_t tw_plan_size(const tw_kernel *kernel) {
    return tw_state_offset() + tw_align(kernel->state_size);
}

tw_status tw_configure(const tw_kernel *kernel, tw_problem *problem, tw_plan *plan) {
    plan->kernel = kernel;
    plan->problem = *problem;
    memset(&plan->window, 0, sizeof *plan - offsetof(tw_plan, window));
    tw_status status = admit(kernel, &plan->problem);
    if (tw_failed(status)) {
        return status;
    }
    memset(edit_state(plan), 0, kernel->state_size);
    plan->window = tw_whole_window(&plan->problem.outputs[0]);
    if (kernel->configure != NULL) {
        status = kernel->configure(plan, edit_state(plan));
    }
    if (!tw_failed(status)) {
        *problem = plan->problem;
    }
    return status;
}

static const char misaligned[] = "a buffer lacks the kernel's alignment";

static bool is_aligned(const tw_kernel *kernel, const tw_buffers *buffers) {
    if (kernel->alignment == 0) {
        return true;
    }
    uintptr_t bits = (uintptr_t)buffers->packed | (uintptr_t)buffers->scratch;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        bits |= (uintptr_t)tw_input_data(buffers, i);
    }
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        bits |= (uintptr_t)tw_output_data(buffers, i);
    }
    return bits % kernel->alignment == 0;
}

static bool is_on_tiles(const tw_plan *plan, const tw_window *window) {
    for (uint32_t axis = 0; axis < window->rank; axis++) {
        const size_t tile = plan->tile[axis];
        const size_t end = window->end[axis];
        if (tile > 0 && (window->begin[axis] % tile != 0 ||
                         (end % tile != 0 && end != plan->window.end[axis]))) {
            return false;
        }
    }
    return true;
}

tw_status tw_prepare(tw_plan *plan, const tw_buffers *buffers) {
    const tw_kernel *kernel = plan->kernel;
    if (!is_aligned(kernel, buffers)) {
        return tw_decline(misaligned);
    }
    return kernel->prepare != NULL ? kernel->prepare(plan, edit_state(plan), buffers) : tw_ok();
}

tw_status tw_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    if (!tw_window_contains(&plan->window, window)) {
        return tw_invalid("the window is not inside the plan's");
    }
    if (tw_window_is_empty(window)) {
        return tw_ok();
    }
    if ((plan->kernel->limits & TW_WHOLE_WINDOW_ONLY) != 0 &&
        !tw_window_contains(window, &plan->window)) {
        return tw_decline("the kernel runs only the whole window");
    }
    if (!is_on_tiles(plan, window)) {
        return tw_decline("the window cuts through one of the plan's tiles");
    }
    if (!is_aligned(plan->kernel, buffers)) {
        return tw_decline(misaligned);
    }
    plan->kernel->run(plan, buffers, window);
    return tw_ok();
}

tw_window tw_plan_part(const tw_plan *plan, uint32_t axis, size_t index, size_t count) {
    const size_t extent = plan->window.end[axis];
    const bool is_whole = (plan->kernel->limits & TW_WHOLE_WINDOW_ONLY) != 0;
    const size_t tile = is_whole ? TW_WHOLE_AXIS : plan->tile[axis] + (plan->tile[axis] == 0);
    tw_window tiles = plan->window;
    tiles.end[axis] = extent / tile + (extent % tile != 0);
    tw_window part = tw_window_part(&tiles, axis, index, count);
    part.begin[axis] = part.begin[axis] < tiles.end[axis] ? part.begin[axis] * tile : extent;
    part.end[axis] = part.end[axis] < tiles.end[axis] ? part.end[axis] * tile : extent;
    return part;
}

void tw_release(tw_plan *plan) {
    if (plan->kernel->release != NULL) {
        plan->kernel->release(edit_state(plan));
    }
}

void tw_request_padding(tw_plan *plan, size_t slot, const size_t before[TW_MAX_RANK],
                        const size_t after[TW_MAX_RANK]) {
    tw_tensor *tensor = tw_problem_edit_tensor(&plan->problem, slot);
    tw_margin margin = {.requested = true};
    size_t size = tw_type_size(tensor->type);
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        tensor->strides[axis] = size;
        margin.before += before[axis] * size;
        size *= before[axis] + tensor->shape[axis] + after[axis];
    }
    const size_t end = margin.before + tw_tensor_span(tensor); // past `size` if the tensor is empty
    margin.after = end < size ? size - end : 0;
    plan->margins[slot] = margin;
}
