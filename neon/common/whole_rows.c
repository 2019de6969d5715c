#include "whole_rows.h"

#include "movement/box.h"

#include <string.h>

size_t tw_row_length(const tw_tensor *tensor, uint32_t axis) {
    size_t length = 1;
    for (; axis < tensor->rank; axis++) {
        length *= tensor->shape[axis];
    }
    return length;
}

// One row, as a tensor of its own.
static tw_tensor row_of(const tw_tensor *tensor, uint32_t axis) {
    tw_tensor row = {.type = tensor->type, .rank = tensor->rank - axis};
    memcpy(row.shape, tensor->shape + axis, row.rank * sizeof *row.shape);
    memcpy(row.strides, tensor->strides + axis, row.rank * sizeof *row.strides);
    return row;
}

static void copy_window(void *to, const tw_tensor *target, const void *from,
                        const tw_tensor *source, const tw_window *window) {
    tw_box box;
    tw_box_of_window(&box, from, source->strides, to, target, window);
    tw_box_copy(&box);
}

static bool next_row(const tw_window *window, uint32_t axis, size_t position[TW_MAX_RANK]) {
    while (axis-- > 0) {
        if (++position[axis] < window->end[axis]) {
            return true;
        }
        position[axis] = window->begin[axis];
    }
    return false;
}

void tw_map_whole_rows(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                       uint32_t axis, tw_whole_row_fn *function) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    const tw_tensor input_row = row_of(input, axis);
    const tw_tensor output_row = row_of(output, axis);
    const tw_tensor staged = tw_dense_tensor(input->type, input_row.rank, input_row.shape);
    const tw_window whole = tw_whole_window(&staged);
    tw_window part = {.rank = whole.rank};
    memcpy(part.begin, window->begin + axis, part.rank * sizeof *part.begin);
    memcpy(part.end, window->end + axis, part.rank * sizeof *part.end);
    const bool stages_input = !tw_tensor_is_dense(&input_row);
    const bool stages_output =
        !tw_tensor_is_dense(&output_row) || !tw_window_contains(&part, &whole);

    tw_whole_row row = {.plan = plan, .buffers = buffers};
    memcpy(row.position, window->begin, sizeof row.position);
    do {
        const char *from =
            (const char *)buffers->inputs[0] + tw_row_offset(input, axis, row.position);
        char *to = (char *)buffers->outputs[0] + tw_row_offset(output, axis, row.position);
        if (stages_input) {
            copy_window(buffers->scratch, &staged, from, &input_row, &whole);
        }
        row.input = stages_input ? buffers->scratch : from;
        row.output = stages_output ? buffers->scratch : to;
        function(&row);
        if (stages_output) {
            copy_window(to, &output_row, buffers->scratch, &staged, &part);
        }
    } while (next_row(window, axis, row.position));
}
