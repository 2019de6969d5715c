#include "rows.h"

tw_status tw_validate_rows(const tw_problem *problem) {
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(problem, slot);
        const uint32_t last = tensor->rank - 1;
        if (tensor->rank > 0 && tensor->shape[last] > 1 &&
            tensor->strides[last] != tw_type_size(tensor->type)) {
            return tw_decline("rows must be contiguous");
        }
    }
    return tw_ok();
}

bool tw_next_position(const tw_window *window, uint32_t rank, size_t position[TW_MAX_RANK]) {
    for (uint32_t axis = rank; axis-- > 0;) {
        if (++position[axis] < window->end[axis]) {
            return true;
        }
        position[axis] = window->begin[axis];
    }
    return false;
}

// The tensor's axes are the last of the output's `rank`, and an extent of 1 is broadcast.
static size_t offset_at(const tw_tensor *tensor, uint32_t rank, const size_t *position) {
    size_t offset = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] > 1) {
            offset += position[rank - tensor->rank + axis] * tensor->strides[axis];
        }
    }
    return offset;
}

void tw_each_row(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                 tw_row_fn *compute) {
    const tw_tensor *output = &plan->problem.outputs[0];
    const uint32_t last = window->rank - 1;
    tw_row row = {plan, tw_fault_of(plan), .length = window->end[last] - window->begin[last]};
    size_t position[TW_MAX_RANK];
    memcpy(position, window->begin, sizeof position);
    do {
        for (size_t i = 0; i < 2 && plan->problem.inputs[i].rank > 0; i++) {
            const tw_tensor *input = &plan->problem.inputs[i];
            row.in[i] = (const char *)buffers->inputs[i] + offset_at(input, last + 1, position);
            row.repeats[i] = input->shape[input->rank - 1] != output->shape[last];
        }
        row.out = (char *)buffers->outputs[0] + offset_at(output, last + 1, position);
        compute(&row);
    } while (tw_next_position(window, last, position));
}
