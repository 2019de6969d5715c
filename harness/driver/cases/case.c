#include "case.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <twincheck/ref.h>

tw_case tw_new_case(const tw_op *op) {
    tw_case c;
    memset(&c, 0, sizeof c);
    c.problem = tw_new_problem(op);
    return c;
}

tw_case tw_case_copy(const tw_case *original) {
    tw_case copy = *original;
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        copy.values[i] =
            tw_duplicate(original->values[i], tw_dense_size(&original->problem.inputs[i]));
    }
    copy.channel_scales =
        tw_duplicate(original->channel_scales, original->channel_count * sizeof(float));
    if (original->problem.inputs[1].quantization.channel_scales != NULL) {
        copy.problem.inputs[1].quantization.channel_scales = copy.channel_scales;
    }
    return copy;
}

void tw_case_free(tw_case *c) {
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        free(c->values[i]);
        c->values[i] = NULL;
    }
    free(c->channel_scales);
    c->channel_scales = NULL;
    c->channel_count = 0;
}

// Axes of 0 do not count, so that an empty tensor cannot hide a huge loop.
static bool check_size(const tw_tensor *tensor, tw_error *error) {
    double elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        elements *= tensor->shape[axis] > 0 ? (double)tensor->shape[axis] : 1;
    }
    return elements <= TW_MAX_ELEMENTS ||
           TW_FAIL(error, "a tensor of %.0f elements is over the limit of 2^26", elements);
}

static bool apply_gaps(tw_tensor *tensor, tw_gaps *gaps, tw_error *error) {
    size_t total = 0;
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        gaps->elements[axis] = axis < gaps->count ? gaps->elements[axis] : 0;
        total += gaps->elements[axis];
    }
    if (total == 0) {
        gaps->count = 0;
    } else if (gaps->count != tensor->rank) {
        return TW_FAIL(error, "a gap list needs one number for each of its tensor's %u axes",
                       tensor->rank);
    }
    tw_tensor_set_gaps(tensor, gaps->elements);
    return tw_tensor_span(tensor) <= TW_MAX_SPAN ||
           TW_FAIL(error, "a tensor with its gaps is over the limit of 2^30 bytes");
}

static bool describe_further_inputs(tw_case *c, tw_error *error) {
    tw_tensor *inputs = c->problem.inputs;
    const bool quantized = tw_type_is_quantized(inputs[0].type);
    const bool weighted = c->problem.op->operands == TW_WEIGHTED;
    inputs[1].type = weighted && quantized ? TW_QS8 : inputs[0].type;
    inputs[1].quantization.channel_scales = quantized ? c->channel_scales : NULL;
    inputs[2] = c->bias ? tw_dense_tensor(quantized ? TW_S32 : inputs[0].type, 1, inputs[1].shape)
                        : (tw_tensor){0};
    if (c->channel_scales != NULL && weighted && c->channel_count != inputs[1].shape[0]) {
        return TW_FAIL(error, "in1_q has %zu scales; expected 1, or one for each of %zu channels",
                       c->channel_count, inputs[1].shape[0]);
    }
    return true;
}

// A real parameter is a float32, except where it has to hold any s32.
static void round_real_parameters(tw_problem *problem) {
    const tw_op *op = problem->op;
    for (const tw_field *field = op->fields; field != NULL && field < op->fields + op->field_count;
         field++) {
        if (field->kind == TW_FIELD_DOUBLE && tw_problem_subject(problem)->type != TW_S32) {
            tw_value value = tw_field_get(field, &problem->params);
            value.items[0] = (float)value.items[0];
            tw_field_set(field, &problem->params, &value);
        }
    }
}

static bool complete_outputs(tw_case *c, tw_error *error) {
    tw_problem *problem = &c->problem;
    tw_tensor *output = &problem->outputs[0];
    if (output->quantization.scale == 0) {
        output->quantization = problem->inputs[0].quantization;
    }
    if (problem->op->operands == TW_NO_INPUT) {
        tw_tensor_make_dense(output);
    } else {
        output->rank = 0;
    }
    problem->outputs[1] = (tw_tensor){0};
    round_real_parameters(problem);
    tw_problem completed = *problem;
    const tw_status status = tw_problem_complete(&completed);
    const tw_tensor *made = &completed.outputs[0];
    if (tw_failed(status) && made->rank > 0 && tw_type_is_quantized(made->type) &&
        made->quantization.scale == 0) {
        return TW_FAIL(error, "a quantized output needs the key out_q (SCALE,ZERO_POINT)");
    }
    if (tw_failed(status)) {
        return check_size(made, error) && TW_FAIL(error, "%s", status.reason);
    }
    *problem = completed;
    return true;
}

static bool check_placement(tw_case *c, tw_error *error) {
    const tw_placement *placement = &c->placement;
    for (uint32_t i = 0; i < placement->split_count; i += 2) {
        if (i + 1 == placement->split_count || placement->split[i] >= c->problem.outputs[0].rank) {
            return TW_FAIL(error, "split needs pairs of an output axis and a position");
        }
    }
    if (placement->in_place != TW_APART) {
        const size_t input = placement->in_place - TW_OVER_INPUT0;
        if (!tw_can_run_in_place(&c->problem, input)) {
            return TW_FAIL(error, "in_place needs an op that allows it, and an input of the "
                                  "output's shape and element size");
        }
        c->gaps[TW_MAX_INPUTS] = c->gaps[input];
    }
    return true;
}

static bool lay_out(tw_case *c, size_t first_slot, size_t end_slot, tw_error *error) {
    for (size_t slot = first_slot; slot < end_slot; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&c->problem, slot);
        if (tensor->rank == 0) {
            c->gaps[slot].count = 0;
            c->placement.offsets[slot] = 0;
        }
        if (!check_size(tensor, error) || !apply_gaps(tensor, &c->gaps[slot], error)) {
            return false;
        }
    }
    return true;
}

bool tw_case_finish(tw_case *c, tw_error *error) {
    if (!describe_further_inputs(c, error) || !lay_out(c, 0, TW_MAX_INPUTS, error) ||
        !complete_outputs(c, error) || !check_placement(c, error) ||
        !lay_out(c, TW_MAX_INPUTS, TW_MAX_TENSORS, error)) {
        return false;
    }
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&c->problem, slot);
        if (tensor->rank == 0 || !tw_type_is_quantized(tensor->type)) {
            tensor->quantization = (tw_quantization){0};
        }
    }
    const double work = tw_ref_work(&c->problem);
    return work <= TW_MAX_WORK ||
           TW_FAIL(error, "%.0f multiply-adds or taps are over the limit of 2^34", work);
}

tw_contract tw_case_contract(const tw_case *c, const tw_contract *declared) {
    tw_contract contract = *declared;
    for (size_t i = 0; c->overrides >> i != 0; i++) {
        if ((c->overrides >> i & 1) != 0) {
            const tw_value value = tw_field_get(&tw_contract_fields[i], &c->contract);
            tw_field_set(&tw_contract_fields[i], &contract, &value);
        }
    }
    return contract;
}

static size_t contract_index(const char *key) {
    return (size_t)(tw_field_find(tw_contract_fields, tw_contract_field_count, key) -
                    tw_contract_fields);
}

void tw_case_override(tw_case *c, const char *key, double value) {
    const size_t index = contract_index(key);
    tw_field_set(&tw_contract_fields[index], &c->contract, &(tw_value){1, {value}});
    c->overrides |= 1U << index;
}

bool tw_case_overrides(const tw_case *c, const char *key) {
    return c->overrides != 0 && (c->overrides >> contract_index(key) & 1) != 0;
}

size_t tw_case_input_elements(const tw_case *c) {
    size_t count = 0;
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        count += tw_tensor_count(&c->problem.inputs[i]);
    }
    return count;
}

size_t tw_case_elements(const tw_case *c) {
    size_t count = tw_case_input_elements(c);
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        count += tw_tensor_count(&c->problem.outputs[i]);
    }
    return count;
}
