// Where the input's gaps fall between the output's axes, a reshape is a copy under other strides.
// Otherwise each run of the output is a range of the input's elements, which is cut into boxes.
#include "box.h"
#include "common/specialize.h"
#include "movement.h"

#include "common/walk.h"

typedef struct reshape_state {
    tw_box input; // its axes, merged; the unit is not used
    bool is_view;
    // By output axis. For a view, bytes of the input; otherwise, elements in row-major order.
    size_t strides[TW_MAX_RANK];
} reshape_state;

// Shares the input's axes out among the output's; false if one of those straddles a gap.
static bool find_view(const tw_box *input, const tw_tensor *output, size_t *strides) {
    tw_axis rest = {.extent = 1};
    uint32_t next = 0;
    for (uint32_t axis = output->rank; axis-- > 0;) {
        const size_t extent = output->shape[axis];
        if (rest.extent == 1) {
            rest = tw_box_axis(input, next++);
        }
        if (rest.extent % extent != 0) {
            return false;
        }
        strides[axis] = rest.in_step;
        rest.extent /= extent;
        rest.in_step *= extent;
    }
    return true;
}

static tw_status configure(tw_plan *plan, void *memory) {
    reshape_state *state = memory;
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    if (tw_tensor_count(output) == 0) {
        return tw_ok();
    }
    for (uint32_t axis = input->rank; axis-- > 0;) {
        tw_box_add(&state->input, (tw_axis){input->shape[axis], input->strides[axis], 0});
    }
    state->is_view = find_view(&state->input, output, state->strides);
    if (!state->is_view) {
        size_t elements = 1;
        for (uint32_t axis = output->rank; axis-- > 0;) {
            state->strides[axis] = elements;
            elements *= output->shape[axis];
        }
    }
    return tw_ok();
}

// So many of the input's elements from `first` on, and where they go.
typedef struct range {
    size_t first, count;
    uint8_t *out;
    size_t out_step;
} range;

// Adds to the box the largest block of the input that starts the range, and returns its elements.
static size_t add_first_block(tw_box *box, const tw_box *input, const range *rest) {
    size_t index = rest->first;
    size_t elements = 1;
    bool whole = true; // along every axis so far
    for (uint32_t i = 0; i < input->rank; i++) {
        const tw_axis *axis = &input->axes[i];
        const size_t position = index % axis->extent;
        index /= axis->extent;
        box->in += position * axis->in_step;
        if (whole && rest->count >= elements) {
            const size_t extent = tw_smaller(axis->extent - position, rest->count / elements);
            tw_box_add(box, (tw_axis){extent, axis->in_step, elements * rest->out_step});
            elements *= extent;
            whole = extent == axis->extent;
        }
    }
    return elements;
}

static void copy_range(const tw_box *input, const void *in, size_t unit, range rest) {
    for (;;) {
        tw_box box;
        tw_box_start(&box, in, rest.out, unit);
        const size_t elements = add_first_block(&box, input, &rest);
        tw_box_copy(&box);
        if (elements == rest.count) {
            return;
        }
        rest.first += elements;
        rest.count -= elements;
        rest.out += elements * rest.out_step;
    }
}

static void copy_ranges(const reshape_state *state, const tw_buffers *buffers,
                        const tw_tensor *output, const tw_window *window) {
    const size_t *strides[] = {state->strides, output->strides};
    tw_walk walk;
    tw_walk_start(&walk, window, strides, 2);
    // In a window that is one element wide, neighbours are not consecutive in the input.
    const size_t count = walk.step[0] == 1 ? walk.length : 1;
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            const size_t first = walk.offset[0] + row * walk.row_step[0];
            uint8_t *out = (uint8_t *)buffers->outputs[0] + walk.offset[1] + row * walk.row_step[1];
            for (size_t i = 0; i < walk.length; i += count) {
                copy_range(
                    &state->input, buffers->inputs[0], tw_type_size(output->type),
                    (range){first + i * walk.step[0], count, out + i * walk.step[1], walk.step[1]});
            }
        }
    } while (tw_walk_next(&walk));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const reshape_state *state = tw_plan_state(plan);
    const tw_tensor *output = &plan->problem.outputs[0];
    if (!state->is_view) {
        copy_ranges(state, buffers, output, window);
        return;
    }
    tw_box box;
    tw_box_of_window(&box, buffers->inputs[0], state->strides, buffers->outputs[0], output, window);
    tw_box_copy(&box);
}

const tw_kernel tw_reshape_any = {
    .name = "reshape_any",
    .op = &tw_op_reshape,
    .types = TW_ALL_AND_BF16,
    .state_size = sizeof(reshape_state),
    .configure = configure,
    .run = run,
};
