#include "case.h"

#include "base/memory.h"
#include "module.h"
#include "operands.h"
#include "protocol/far.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <twincheck/shape.h>

tw_case tw_new_case(const tw_op *op) {
    tw_case c;
    memset(&c, 0, sizeof c);
    c.problem = tw_new_problem(op);
    return c;
}

tw_case tw_case_copy(const tw_case *original) {
    tw_case copy = *original;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        tw_tensor *input = &copy.problem.inputs[i];
        copy.values[i] = tw_duplicate(original->values[i], tw_dense_size(input));
        copy.channel_scales[i] =
            tw_duplicate(original->channel_scales[i], original->channel_counts[i] * sizeof(float));
        if (input->quantization.channel_scales != NULL) {
            input->quantization.channel_scales = copy.channel_scales[i];
        }
    }
    return copy;
}

void tw_case_free(tw_case *c) {
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        free(c->values[i]);
        free(c->channel_scales[i]);
        c->values[i] = c->channel_scales[i] = NULL;
        c->channel_counts[i] = 0;
    }
}

// Axes of 0 do not count, so that an empty tensor cannot hide a huge loop.
bool tw_check_element_limit(const tw_tensor *tensor, tw_error *error) {
    double elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        elements *= tensor->shape[axis] > 0 ? (double)tensor->shape[axis] : 1;
    }
    return elements <= TW_MAX_ELEMENTS ||
           TW_FAIL(error, "a tensor of %.0f elements is over the limit of 2^26", elements);
}

bool tw_blame_tensor(size_t slot, tw_error *error) {
    return TW_FAIL_IN(error, "%s %zu", tw_slot_is_output(slot) ? "output" : "input",
                      tw_slot_index(slot));
}

static bool check_far_gaps(const tw_tensor *tensor, tw_error *error) {
    if (tw_tensor_span(tensor) > TW_MAX_FAR_SPAN) {
        return TW_FAIL(error, "a tensor with its gaps is over the limit of 2^37 bytes");
    }
    const tw_parts parts = tw_far_parts(tensor);
    if (parts.count > TW_MAX_FAR_PARTS) {
        return TW_FAIL(error, "gaps of over 1 MiB cut a tensor into %zu parts; the limit is %d",
                       parts.count, TW_MAX_FAR_PARTS);
    }
    return parts.count * parts.span <= TW_MAX_SPAN ||
           TW_FAIL(error, "a tensor with its gaps of up to 1 MiB is over the limit of 2^30 bytes");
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
    return tw_tensor_span(tensor) <= TW_MAX_SPAN || check_far_gaps(tensor, error);
}

// A real parameter is a float32, except where it has to hold any stored integer.
static void complete_parameters(tw_problem *problem) {
    const tw_op *op = problem->op;
    const bool holds_integers = !tw_type_is_real(tw_problem_subject(problem)->type);
    for (size_t i = 0; i < op->field_count; i++) {
        if (op->fields[i].kind == TW_FIELD_DOUBLE) {
            tw_value value = tw_field_get(&op->fields[i], &problem->params);
            for (double *item = value.items; item < value.items + value.count; item++) {
                *item = holds_integers && fabs(*item) > 0x1p20 ? *item : (float)*item;
            }
            tw_field_set(&op->fields[i], &problem->params, &value);
        }
    }
    if (op->complete != NULL) {
        op->complete(&problem->params);
    }
}

static bool explain_refusal(const tw_problem *problem, const char *reason, tw_error *error) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *made = &problem->outputs[i];
        if (made->rank > 0 && tw_type_is_quantized(made->type) && made->quantization.scale == 0) {
            return TW_FAIL(error, "a quantized output needs the key out%.0zu_q (SCALE,ZERO_POINT)",
                           i);
        }
        if (!tw_check_element_limit(made, error)) {
            return tw_blame_tensor(tw_output_slot(i), error);
        }
    }
    tw_sizes sizes;
    tw_start_sizes(&sizes, problem);
    for (size_t place = 0; place < TW_SLOT_COUNT; place++) {
        const size_t slot = tw_slot_at(place);
        const tw_operand *operand = tw_op_operand(problem->op, slot);
        tw_tensor tensor = *tw_problem_tensor(problem, slot);
        if (operand == NULL || operand->shape == NULL ||
            (!tw_slot_is_output(slot) && tensor.rank == 0)) {
            continue;
        }
        const tw_status status = tw_fit_shape(&sizes, operand->shape, &tensor);
        if (tw_failed(status) && strcmp(status.reason, reason) == 0) {
            return TW_FAIL(error, "the axes of %s are %s, and %s", operand->name, operand->shape,
                           reason);
        }
    }
    return TW_FAIL(error, "%s", reason);
}

static bool complete_outputs(tw_case *c, tw_error *error) {
    tw_problem *problem = &c->problem;
    for (tw_tensor *output = problem->outputs; output < problem->outputs + TW_OUTPUT_LIMIT;
         output++) {
        if (output->quantization.scale == 0) {
            output->quantization = problem->inputs[0].quantization;
        }
        output->rank = output == tw_problem_subject(problem) ? output->rank : 0;
        tw_tensor_make_dense(output);
    }
    tw_problem completed = *problem;
    const tw_status status = tw_problem_complete(&completed);
    if (tw_failed(status)) {
        return explain_refusal(&completed, status.reason, error);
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
    if (placement->split_count > 0 && !tw_can_split(&c->problem)) {
        return TW_FAIL(error, "split needs outputs that all have one shape");
    }
    if (placement->in_place != TW_APART) {
        const size_t input = placement->in_place - TW_OVER_INPUT0;
        if (!tw_can_run_in_place(&c->problem, input)) {
            return TW_FAIL(error, "in_place needs an op that allows it, and an input of the "
                                  "output's shape and element size");
        }
        if (placement->split_count > 0 && c->problem.op->in_place_needs_whole_window) {
            return TW_FAIL(error, "this op runs in place only without split");
        }
        c->gaps[tw_output_slot(0)] = c->gaps[tw_input_slot(input)];
    }
    return true;
}

static bool lay_out(tw_case *c, bool outputs, tw_error *error) {
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&c->problem, slot);
        if (tw_slot_is_output(slot) != outputs) {
            continue;
        }
        if (tensor->rank == 0) {
            c->gaps[slot].count = 0;
            c->placement.offsets[slot] = 0;
        } else if (!tw_check_element_limit(tensor, error) ||
                   !apply_gaps(tensor, &c->gaps[slot], error)) {
            return tw_blame_tensor(slot, error);
        }
    }
    return true;
}

static bool finish(tw_case *c, tw_error *error) {
    complete_parameters(&c->problem);
    if (!tw_describe_inputs(c, error) || !lay_out(c, false, error) || !complete_outputs(c, error) ||
        !check_placement(c, error) || !lay_out(c, true, error)) {
        return false;
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&c->problem, slot);
        if (tensor->rank == 0 || !tw_type_is_quantized(tensor->type)) {
            tensor->quantization = (tw_quantization){0};
        }
    }
    const double work = tw_case_work(c);
    return work <= TW_MAX_WORK ||
           TW_FAIL(error, "%.0f multiply-adds or taps are over the limit of 2^34", work);
}

bool tw_case_finish(tw_case *c, tw_error *error) {
    tw_blame_crashes_on(c->problem.op, "rules");
    const bool ok = finish(c, error);
    tw_blame_crashes_on(c->problem.op, NULL);
    return ok;
}

double tw_case_work(const tw_case *c) {
    return tw_reference_work(tw_reference_of(c->problem.op), &c->problem);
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
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        count += tw_tensor_count(&c->problem.inputs[i]);
    }
    return count;
}

size_t tw_case_elements(const tw_case *c) {
    size_t count = tw_case_input_elements(c);
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        count += tw_tensor_count(&c->problem.outputs[i]);
    }
    return count;
}
