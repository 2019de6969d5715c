#include <string.h>
#include <twincheck/kernel.h>

static void *edit_state(tw_plan *plan) {
    return (char *)plan + tw_state_offset();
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
    for (size_t slot = 0; (kernel->limits & TW_DENSE_ONLY) != 0 && slot < TW_SLOT_COUNT; slot++) {
        if (!tw_tensor_is_dense(tw_problem_tensor(problem, slot))) {
            return tw_decline("the kernel takes only dense tensors");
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

tw_status tw_prepare(tw_plan *plan, const tw_buffers *buffers) {
    const tw_kernel *kernel = plan->kernel;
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
    plan->kernel->run(plan, buffers, window);
    return tw_ok();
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
