// pad of dense 8-bit tensors: fills the output, then copies the input's rows into it.
#include "rows.h"

static const char zero_is_byte_zero[] = "pad_not_zero_point.byte_zero";
static const char value_wraps[] = "saturation.value_wraps";
static const char value_truncated[] = "truncation.value";
static const char copies_one_row_anyway[] = "overread.empty_input";

static uint8_t stored_value(const tw_problem *problem, tw_fault fault) {
    const tw_tensor *output = &problem->outputs[0];
    const float value = (float)problem->params.pad.value;
    if (fault == zero_is_byte_zero && value == 0) {
        return 0;
    }
    const float steps = value / output->quantization.scale;
    const double stored =
        (fault == value_truncated ? truncf(steps) : rintf(steps)) + output->quantization.zero_point;
    const bool wraps = fault == value_wraps;
    return (uint8_t)(int32_t)fmin(fmax(stored, wraps ? INT32_MIN : tw_type_min(output->type)),
                                  wraps ? INT32_MAX : tw_type_max(output->type));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    uint8_t *out = buffers->outputs[0];
    memset(out, stored_value(&plan->problem, tw_fault_of(plan)), tw_tensor_count(output));
    const tw_window inside = tw_whole_window(input);
    const size_t length = input->shape[input->rank - 1];
    const uint8_t *in = buffers->inputs[0];
    size_t position[TW_MAX_RANK] = {0};
    bool more = !tw_window_is_empty(&inside) || tw_fault_of(plan) == copies_one_row_anyway;
    for (; more; in += length) {
        size_t offset = 0;
        for (size_t axis = 0; axis < input->rank; axis++) {
            offset +=
                (position[axis] + plan->problem.params.pad.pads[2 * axis]) * output->strides[axis];
        }
        memcpy(out + offset, in, length);
        more = tw_next_position(&inside, input->rank - 1, position);
    }
}

const tw_fault_set tw_fault_set_pad = {
    {.name = "pad_q8", .op = &tw_op_pad, .types = TW_BYTE_TYPES, .limits = TW_SIMPLE, .run = run},
    {zero_is_byte_zero, value_wraps, value_truncated, copies_one_row_anyway},
};
