// The rules that all ops share hold before any kernel is asked. Each function breaks one in a valid
// problem, and returns false if the rule does not concern it.
#include "check.h"

#include <math.h>

static tw_tensor *subject(tw_problem *problem) {
    return (tw_tensor *)tw_problem_subject(problem);
}

static bool break_type(tw_problem *problem) {
    subject(problem)->type = TW_S32;
    tw_tensor_make_dense(subject(problem));
    return (problem->op->types & TW_TYPE(TW_S32)) == 0;
}

static bool break_rank(tw_problem *problem) {
    subject(problem)->rank = 0;
    return true;
}

// Only the stride of an axis that has a second element, in a tensor that has any, matters.
static size_t *stride_in_use(tw_tensor *tensor) {
    for (uint32_t axis = 0; tw_tensor_count(tensor) > 0 && axis < tensor->rank; axis++) {
        if (tensor->shape[axis] > 1) {
            return &tensor->strides[axis];
        }
    }
    return NULL;
}

static bool break_overlap(tw_problem *problem) {
    tw_tensor *output = &problem->outputs[0];
    tw_tensor_make_dense(output);
    size_t *stride = stride_in_use(output);
    if (stride != NULL) {
        *stride -= tw_type_size(output->type);
    }
    return stride != NULL;
}

static bool break_alignment(tw_problem *problem) {
    size_t *stride = stride_in_use(subject(problem));
    if (stride != NULL) {
        *stride += 1;
    }
    return stride != NULL && tw_type_size(subject(problem)->type) > 1;
}

static bool break_scale(tw_problem *problem) {
    tw_quantization *quantization = &subject(problem)->quantization;
    const float wrong[] = {0, -quantization->scale, NAN, INFINITY};
    quantization->scale = wrong[tw_tensor_count(subject(problem)) % TW_COUNT(wrong)];
    return tw_type_is_quantized(subject(problem)->type);
}

static bool break_zero_point(tw_problem *problem) {
    tw_tensor *output = &problem->outputs[0];
    if (!tw_type_is_quantized(output->type)) {
        return false;
    }
    output->quantization.zero_point = output->type == TW_QS16 ? 1 : tw_type_max(output->type) + 1;
    return true;
}

static bool break_output_shape(tw_problem *problem) {
    tw_tensor *output = &problem->outputs[0];
    output->shape[tw_tensor_count(output) % output->rank]++;
    tw_tensor_make_dense(output);
    return problem->op->operands != TW_NO_INPUT;
}

static bool break_output_type(tw_problem *problem) {
    tw_tensor *output = &problem->outputs[0];
    output->type = output->type == TW_F32 ? TW_F16 : TW_F32;
    tw_tensor_make_dense(output);
    return problem->op->operands != TW_NO_INPUT;
}

static bool break_requantization(tw_problem *problem) {
    float *scale = &problem->outputs[0].quantization.scale;
    *scale *= *scale < 1 ? 2 : 0.5F;
    return problem->op->moves_bits && tw_type_is_quantized(problem->outputs[0].type);
}

static bool break_operands(tw_problem *problem) {
    tw_tensor *second = &problem->inputs[1];
    *second = second->rank > 0 ? (tw_tensor){0} : *subject(problem);
    return true;
}

// One parameter at a time: a size below its minimum, a list cut short, bounds the wrong way round.
static bool break_field(const tw_field *field, tw_value *value) {
    if (field->is_list) {
        value->count--;
        return field->separator != 'x'; // a shape may lose an axis of 1
    }
    if (field->kind == TW_FIELD_SIZE && field->min > 0) {
        value->items[0] = 0;
        return value->count == 1 || value->items[1] != 0 || field->zero == NULL;
    }
    *value = (tw_value){2, {1, -1}};
    return field->kind == TW_FIELD_FLOAT && field->items == 2;
}

static bool break_parameter(tw_problem *problem) {
    const tw_op *op = problem->op;
    const size_t first = tw_tensor_count(subject(problem));
    for (size_t i = 0; i < op->field_count; i++) {
        const tw_field *field = &op->fields[(first + i) % op->field_count];
        tw_value value = tw_field_get(field, &problem->params);
        if (break_field(field, &value)) {
            tw_field_set(field, &problem->params, &value);
            return true;
        }
    }
    return false;
}

static const struct rule {
    const char *name;
    bool (*breaks)(tw_problem *problem);
} rules[] = {
    {"type", break_type},
    {"rank", break_rank},
    {"overlap", break_overlap},
    {"alignment", break_alignment},
    {"scale", break_scale},
    {"zero point", break_zero_point},
    {"output shape", break_output_shape},
    {"output type", break_output_type},
    {"requantization", break_requantization},
    {"operands", break_operands},
    {"parameter", break_parameter},
};

static tw_tensor encoded(tw_tensor tensor) {
    return tw_type_is_quantized(tensor.type) ? quantized(tensor, 0.5F, 0) : tensor;
}

static tw_problem sample(const tw_op *op, tw_type type, size_t channels) {
    const tw_type weights = tw_type_is_quantized(type) ? TW_QS8 : type;
    tw_problem problem = problem_on(op, encoded(TENSOR(type, 1, 3, 3, channels)));
    if (op == &tw_op_add || op == &tw_op_mul) {
        problem.inputs[1] = encoded(TENSOR(type, channels));
    } else if (op == &tw_op_conv2d) {
        problem.inputs[1] = encoded(TENSOR(weights, 5, 1, 1, channels));
    } else if (op == &tw_op_fully_connected) {
        problem.inputs[0] = encoded(TENSOR(type, 3, channels));
        problem.inputs[1] = encoded(TENSOR(weights, 5, channels));
    }
    assert_ok(tw_problem_complete(&problem));
    return problem;
}

static size_t count_refusals(const struct rule *rule, const tw_op *op) {
    const tw_kernel takes_anything = {.name = "any", .op = op};
    size_t refusals = 0;
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        for (size_t channels = 1; (op->types & TW_TYPE(type)) != 0 && channels <= 12; channels++) {
            tw_problem problem = sample(op, type, channels);
            if (rule->breaks(&problem)) {
                refusals++;
                if (tw_validate(&takes_anything, &problem).code != TW_INVALID) {
                    fail_msg("%s of %s: a wrong %s is accepted", op->name, tw_type_names[type],
                             rule->name);
                }
            }
        }
    }
    return refusals;
}

static void every_broken_rule_is_refused(void **state) {
    (void)state;
    static const tw_op *const ops[] = {
        &tw_op_activation, &tw_op_floor,  &tw_op_copy,   &tw_op_softmax,         &tw_op_add,
        &tw_op_mul,        &tw_op_pool2d, &tw_op_conv2d, &tw_op_fully_connected,
    };
    for (const struct rule *rule = rules; rule < rules + TW_COUNT(rules); rule++) {
        size_t refusals = 0;
        for (size_t i = 0; i < TW_COUNT(ops); i++) {
            refusals += count_refusals(rule, ops[i]);
        }
        assert_true(refusals > 0);
    }
}

int tw_test_rules(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_broken_rule_is_refused)};
    return cmocka_run_group_tests_name("rules", tests, NULL, NULL);
}
