#include "operands.h"

#include "base/text.h"
#include "cut.h"
#include "keys.h"
#include "module.h"
#include "stored.h"

#include <math.h>

uint32_t tw_possible_types(const tw_op *op, const tw_operand *operand) {
    uint32_t types = 0;
    for (tw_type subject = 0; subject < TW_TYPE_COUNT; subject++) {
        types |= (op->types & TW_TYPE(subject)) != 0 ? tw_operand_types(operand, subject) : 0;
    }
    return types;
}

tw_problem tw_sample_problem(const tw_op *op) {
    tw_problem problem = tw_new_problem(op);
    for (size_t i = 0; i < op->field_count; i++) {
        tw_value value = {.count = tw_field_capacity(&op->fields[i])};
        for (uint32_t item = 0; item < value.count; item++) {
            value.items[item] = 1;
        }
        tw_field_set(&op->fields[i], &problem.params, &value);
    }
    return problem;
}

bool tw_has_own_shape(const tw_op *op, size_t input) {
    const tw_operand *operand = tw_op_input(op, input);
    if (input == 0 || operand->shape == NULL) {
        return operand->describe == NULL;
    }
    const tw_problem problem = tw_sample_problem(op);
    tw_sizes sizes;
    tw_start_sizes(&sizes, &problem);
    for (size_t i = 0; i < input; i++) {
        const tw_operand *earlier = tw_op_input(op, i);
        if (earlier->shape != NULL && !earlier->optional && earlier->when == NULL) {
            tw_fit_shape(&sizes, earlier->shape, &(tw_tensor){0});
        }
    }
    const size_t known = sizes.count + sizes.knows_rest;
    tw_fit_shape(&sizes, operand->shape, &(tw_tensor){0});
    return sizes.count + sizes.knows_rest > known;
}

bool tw_case_has_input(const tw_case *c, size_t input) {
    const tw_operand *operand = tw_op_input(c->problem.op, input);
    return tw_operand_is_wanted(&c->problem, operand) && (!operand->optional || c->present[input]);
}

static bool refuse_shape(const tw_case *c, size_t input, const tw_tensor *fitted, tw_error *error) {
    const tw_key *key = tw_keys_of(c->problem.op)->shapes[input];
    tw_text text = {0};
    tw_key_print(&text, key, c);
    tw_text_add(&text, " does not fit the axes %s; the nearest that does is ",
                tw_op_input(c->problem.op, input)->shape);
    const tw_value nearest = tw_field_get(key->field, fitted);
    tw_print_value(&text, key->field, &nearest);
    tw_error_set(error, "%s=%s", key->field->name, tw_text_string(&text));
    tw_text_free(&text);
    return false;
}

static bool describe_input(tw_case *c, tw_sizes *sizes, size_t input, tw_error *error) {
    const char *name = tw_op_input(c->problem.op, input)->name;
    tw_tensor *tensor = &c->problem.inputs[input];
    tw_tensor fitted = *tensor;
    const tw_status status = tw_describe_operand(sizes, tw_input_slot(input), &fitted);
    if (tw_failed(status)) {
        return TW_FAIL(error, "the input %s: %s", name, status.reason);
    }
    if (tw_keys_of(c->problem.op)->shapes[input] != NULL && !tw_same_shape(&fitted, tensor)) {
        return refuse_shape(c, input, &fitted, error);
    }
    if (!tw_check_element_limit(&fitted, error)) {
        return tw_blame_tensor(tw_input_slot(input), error);
    }
    tw_resize_input(c, input, &fitted, NULL);
    tw_retype_input(c, input, fitted.type);
    const bool per_channel = tw_type_is_quantized(tensor->type) && c->channel_scales[input] != NULL;
    tensor->quantization.channel_scales = per_channel ? c->channel_scales[input] : NULL;
    return !per_channel || c->channel_counts[input] == tensor->shape[0] ||
           TW_FAIL(error, "in%zu_q has %zu scales; expected 1, or one for each of %zu channels",
                   input, c->channel_counts[input], tensor->shape[0]);
}

bool tw_describe_inputs(tw_case *c, tw_error *error) {
    tw_sizes sizes;
    tw_start_sizes(&sizes, &c->problem);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (!tw_case_has_input(c, i)) {
            // Without inputs, in_q still serves as the default of out_q.
            const tw_quantization kept = c->problem.inputs[0].quantization;
            c->problem.inputs[i] = (tw_tensor){0};
            c->problem.inputs[0].quantization = kept;
        } else if (!describe_input(c, &sizes, i, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        const tw_tensor *tensor = &c->problem.inputs[i];
        const char *range =
            tw_tensor_count(tensor) > 0 ? tw_op_input(c->problem.op, i)->range : NULL;
        int64_t ends[2] = {0};
        if (range != NULL &&
            (tw_failed(tw_evaluate_range(&sizes, range, ends)) || ends[0] > ends[1] ||
             ends[0] > tw_type_max(tensor->type) || ends[1] < tw_type_min(tensor->type))) {
            return TW_FAIL(error, "no value of input %zu can lie in its range, %s", i, range);
        }
    }
    return true;
}

bool tw_tie_shapes(const tw_case *c, size_t leader, tw_tensor tied[TW_INPUT_LIMIT]) {
    const tw_op *op = c->problem.op;
    tw_problem problem = c->problem; // `describe` must see the inputs as they will be
    tw_sizes sizes;
    tw_start_sizes(&sizes, &problem);
    // The leader may build on sizes of earlier inputs, and then cannot go first.
    const char *pattern = tw_op_has_inputs(op) ? tw_op_input(op, leader)->shape : NULL;
    if (pattern != NULL &&
        tw_failed(tw_fit_shape(&sizes, pattern, &(tw_tensor[]){problem.inputs[leader]}[0]))) {
        tw_start_sizes(&sizes, &problem);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        ok = !tw_case_has_input(c, i) ||
             !tw_failed(tw_describe_operand(&sizes, tw_input_slot(i), &problem.inputs[i]));
    }
    memcpy(tied, problem.inputs, sizeof problem.inputs);
    return ok;
}

bool tw_constrains_values(const tw_op *op) {
    bool any = tw_generator_of(op)->constrain != NULL;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        any = any || op->inputs[i].range != NULL;
    }
    return any;
}

// The ends of the type become the ends of the range, so that extreme data stays extreme.
static void wrap_into_range(const tw_tensor *tensor, void *data, const int64_t ends[2]) {
    const tw_type type = tensor->type;
    const int64_t low = ends[0] > tw_type_min(type) ? ends[0] : tw_type_min(type);
    const int64_t high = ends[1] < tw_type_max(type) ? ends[1] : tw_type_max(type);
    const int64_t span = high - low + 1;
    for (size_t i = 0, count = tw_tensor_count(tensor); i < count; i++) {
        const int64_t value = tw_ordinal(type, tw_load_bits(data, tw_type_size(type), i));
        const int64_t wrapped = value == tw_type_max(type) ? high
                                : value == tw_type_min(type)
                                    ? low
                                    : low + ((value - low) % span + span) % span;
        tw_store_bits(data, tw_type_size(type), i, tw_ordinal_bits(type, (int32_t)wrapped));
    }
}

void tw_constrain_values(const tw_problem *problem, void *const data[TW_INPUT_LIMIT]) {
    const tw_op *op = problem->op;
    if (!tw_constrains_values(op)) {
        return;
    }
    tw_sizes sizes;
    tw_start_sizes(&sizes, problem);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        tw_tensor tensor = problem->inputs[i];
        int64_t ends[2];
        if (tensor.rank > 0 && !tw_failed(tw_describe_operand(&sizes, tw_input_slot(i), &tensor)) &&
            op->inputs[i].range != NULL &&
            !tw_failed(tw_evaluate_range(&sizes, op->inputs[i].range, ends))) {
            wrap_into_range(&tensor, data[i], ends);
        }
    }
    if (tw_generator_of(op)->constrain != NULL) {
        tw_blame_crashes_on(op, "`constrain`");
        tw_generator_of(op)->constrain(problem, data);
        tw_blame_crashes_on(op, NULL);
    }
}
