// Slabs of padding are peeled off the window from the outermost axis inward, and what remains is
// a copy. Padding that adjoins the copied rows is written together with them.
#include "fill.h"
#include "movement.h"

#include <arm_neon.h>

// Rows are padded and copied so many at a time, so that the copy finds them in the cache.
enum { BAND = 128 };

// The bytes of an output row: padding, a row of the input, padding.
typedef struct padded_row {
    size_t before, inside, after;
} padded_row;

static size_t row_size(const padded_row *row) {
    return row->before + row->inside + row->after;
}

// For rows of at most a vector, without gaps on either side: one table lookup spreads as many as
// fit. Each step loads and stores a whole vector, so the last few rows are left to the caller.
// Returns how many are done.
static size_t spread_rows(const uint8_t *in, uint8_t *out, const padded_row *row, size_t rows,
                          const tw_pattern *pattern) {
    const size_t size = row_size(row);
    const size_t together = TW_VECTOR / size;
    const size_t in_step = together * row->inside;
    const size_t out_step = together * size;
    const size_t steps = (rows * row->inside - TW_VECTOR) / in_step + 1;

    const uint8x16_t byte = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const uint8x16_t index = byte / (uint8_t)size;
    const uint8x16_t column = byte - index * (uint8_t)size - (uint8_t)row->before;
    const uint8x16_t is_padding = vcgeq_u8(column, vdupq_n_u8((uint8_t)row->inside));
    const uint8x16_t source = vorrq_u8(index * (uint8_t)row->inside + column, is_padding);
    const uint8x16_t padding = vandq_u8(vld1q_u8(pattern->bytes), is_padding);
#pragma GCC unroll 4
    for (size_t i = 0; i < steps; i++) {
        const uint8x16_t spread = vqtbl1q_u8(vld1q_u8(in + i * in_step), source);
        vst1q_u8(out + i * out_step, vorrq_u8(spread, padding));
    }
    return steps * together;
}

// A fill may run on into the part that is copied afterwards, and a power of two is one store.
static size_t widen(size_t padding, size_t size) {
    const size_t wide = size >= TW_VECTOR ? TW_VECTOR : (size_t)1 << (63 - __builtin_clzl(size));
    return padding < wide ? wide : padding;
}

static void pad_rows(const uint8_t *in, uint8_t *out, const padded_row *row, tw_axis rows,
                     const tw_pattern *pattern) {
    const size_t size = row_size(row);
    size_t done = 0;
    if (size <= TW_VECTOR && rows.in_step == row->inside && rows.out_step == size &&
        rows.extent * row->inside >= TW_QUAD) {
        done = spread_rows(in, out, row, rows.extent, pattern);
    }
    const size_t before = widen(row->before, size);
    const size_t after = widen(row->after, size);
    for (; done < rows.extent; done += BAND) {
        const tw_axis band = {tw_smaller(rows.extent - done, BAND), rows.in_step, rows.out_step};
        uint8_t *first = out + done * rows.out_step;
        if (row->before > 0) {
            tw_fill_rows(pattern, first, before, &band);
        }
        if (row->after > 0) {
            tw_fill_rows(pattern, first + size - after, after, &band);
        }
        tw_copy_rows(in + done * rows.in_step, first + row->before, row->inside, &band);
    }
}

// Finds the part of the window that comes from the input; false if there is none.
static bool find_inside(const tw_problem *problem, const tw_window *window, tw_window *inside) {
    inside->rank = window->rank;
    for (size_t axis = 0; axis < window->rank; axis++) {
        const size_t begin = problem->params.pad.pads[2 * axis];
        inside->begin[axis] = begin > window->begin[axis] ? begin : window->begin[axis];
        inside->end[axis] = tw_smaller(begin + problem->inputs[0].shape[axis], window->end[axis]);
        if (inside->begin[axis] >= inside->end[axis]) {
            return false;
        }
    }
    return true;
}

// Fills the padding along the first `axes` axes.
static void fill_slabs(const tw_plan *plan, void *out, tw_window rest, const tw_window *inside,
                       size_t axes) {
    const tw_tensor *output = &plan->problem.outputs[0];
    for (size_t axis = 0; axis < axes; axis++) {
        const size_t end = rest.end[axis];
        if (rest.begin[axis] < inside->begin[axis]) {
            rest.end[axis] = inside->begin[axis];
            tw_fill_window(tw_plan_state(plan), out, output, &rest);
        }
        if (inside->end[axis] < end) {
            rest.begin[axis] = inside->end[axis];
            rest.end[axis] = end;
            tw_fill_window(tw_plan_state(plan), out, output, &rest);
        }
        rest.begin[axis] = inside->begin[axis];
        rest.end[axis] = inside->end[axis];
    }
}

// Finds the padding that adjoins the box's units: that of the innermost padded axis, if the units
// end with that axis and the output has no gaps along it. Returns the axis, or else the rank.
static size_t find_row(const tw_box *box, const tw_tensor *output, const tw_window *window,
                       const tw_window *inside, padded_row *row) {
    size_t step = tw_type_size(output->type);
    for (size_t axis = window->rank; axis-- > 0;) {
        const size_t before = inside->begin[axis] - window->begin[axis];
        const size_t after = window->end[axis] - inside->end[axis];
        const size_t size = step * (inside->end[axis] - inside->begin[axis]);
        if (before + after > 0) {
            *row = (padded_row){before * step, size, after * step};
            return size == box->unit && output->strides[axis] == step ? axis : window->rank;
        }
        step = size;
    }
    return window->rank;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    tw_window inside;
    if (!find_inside(&plan->problem, window, &inside)) {
        tw_fill_window(tw_plan_state(plan), buffers->outputs[0], output, window);
        return;
    }
    tw_box box;
    tw_box_start(&box, buffers->inputs[0], buffers->outputs[0], tw_type_size(output->type));
    for (size_t axis = window->rank; axis-- > 0;) {
        const size_t begin = inside.begin[axis];
        box.in += (begin - plan->problem.params.pad.pads[2 * axis]) * input->strides[axis];
        box.out += begin * output->strides[axis];
        tw_box_add(
            &box, (tw_axis){inside.end[axis] - begin, input->strides[axis], output->strides[axis]});
    }
    padded_row row = {0};
    const size_t row_axis = find_row(&box, output, window, &inside, &row);
    fill_slabs(plan, buffers->outputs[0], *window, &inside, row_axis);
    if (row_axis == window->rank) {
        tw_box_copy(&box);
        return;
    }
    const tw_axis rows = tw_take_rows(&box);
    size_t position[TW_MAX_RANK] = {0};
    do {
        pad_rows(box.in, box.out - row.before, &row, rows, tw_plan_state(plan));
    } while (tw_box_next(&box, position));
}

static tw_status configure(tw_plan *plan, void *state) {
    tw_make_pattern(state, plan->problem.params.pad.value, &plan->problem.outputs[0]);
    return tw_ok();
}

const tw_kernel tw_pad_any = {
    .name = "pad_any",
    .op = &tw_op_pad,
    .types = TW_ALL_AND_BF16,
    .state_size = sizeof(tw_pattern),
    .configure = configure,
    .run = run,
};
