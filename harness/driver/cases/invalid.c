#include "invalid.h"

#include <math.h>

static tw_tensor *subject(tw_problem *problem) {
    return (tw_tensor *)tw_problem_subject(problem);
}

static bool break_nothing(tw_problem *problem) {
    (void)problem;
    return false;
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

const char *const tw_rule_names[] = {
    "no",           "type",        "rank",           "overlap",  "alignment", "scale", "zero_point",
    "output_shape", "output_type", "requantization", "operands", "parameter", NULL,
};

const size_t tw_rule_count = TW_COUNT(tw_rule_names) - 1;

bool tw_break_rule(uint32_t rule, tw_problem *problem) {
    static bool (*const breakers[])(tw_problem *) = {
        break_nothing,     break_type,           break_rank,       break_overlap,
        break_alignment,   break_scale,          break_zero_point, break_output_shape,
        break_output_type, break_requantization, break_operands,   break_parameter,
    };
    _Static_assert(TW_COUNT(breakers) == TW_COUNT(tw_rule_names) - 1, "a function for each name");
    return breakers[rule](problem);
}
