// permute of 32-bit elements: gathers each row of the output.
#include "rows.h"

static const char inverse_order[] = "dense_assumed.inverse_permutation";
static const char unit_step[] = "dense_assumed.innermost_step";
static const char quietens_nans[] = "float_extremes.moved_by_arithmetic";
static const char starts_at_zero[] = "split.input_from_the_start";

static void gather_row(char *out, size_t out_step, const char *in, size_t in_step, size_t length,
                       bool multiplies) {
    static const volatile float one = 1;
    for (size_t i = 0; i < length; i++) {
        float element = 0;
        memcpy(&element, in + i * in_step, sizeof element);
        if (multiplies) {
            element *= one;
        }
        memcpy(out + i * out_step, &element, sizeof element);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t *out_steps = plan->problem.outputs[0].strides;
    const size_t *perm = plan->problem.params.permute.perm;
    const uint32_t last = window->rank - 1;
    size_t in_steps[TW_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis <= last; axis++) {
        if (fault == inverse_order) {
            in_steps[perm[axis]] = input->strides[axis];
        } else {
            in_steps[axis] = input->strides[perm[axis]];
        }
    }
    size_t position[TW_MAX_RANK];
    memcpy(position, window->begin, sizeof position);
    do {
        const char *in = buffers->inputs[0];
        char *out = buffers->outputs[0];
        for (uint32_t axis = 0; axis <= last; axis++) {
            in += (position[axis] - (fault == starts_at_zero ? window->begin[axis] : 0)) *
                  in_steps[axis];
            out += position[axis] * out_steps[axis];
        }
        gather_row(out, fault == unit_step ? sizeof(float) : out_steps[last], in, in_steps[last],
                   window->end[last] - window->begin[last], fault == quietens_nans);
    } while (tw_next_position(window, last, position));
}

const tw_fault_set tw_fault_set_permute = {
    {.name = "permute_f32", .op = &tw_op_permute, .types = TW_TYPE(TW_F32), .run = run},
    {inverse_order, unit_step, quietens_nans, starts_at_zero},
};
