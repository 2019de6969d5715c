#include <string.h>
#include <twincheck/problem.h>
#include <twincheck/shape.h>

// A reason for each input, since a reason is a constant.
#define ABOUT_INPUT(index, text)                                                                   \
    tw_invalid((const char *const[]){"input 0 " text, "input 1 " text, "input 2 " text,            \
                                     "input 3 " text, "input 4 " text, "input 5 " text,            \
                                     "input 6 " text, "input 7 " text}[index])

tw_problem tw_new_problem(const tw_op *op) {
    tw_problem problem;
    memset(&problem, 0, sizeof problem);
    problem.op = op;
    if (tw_op_defaults(op) != NULL) {
        memcpy(&problem.params, tw_op_defaults(op),
               op->default_params != NULL ? op->params_size : sizeof problem.params);
    }
    return problem;
}

bool tw_operand_is_wanted(const tw_problem *problem, const tw_operand *operand) {
    if (operand == NULL || operand->when == NULL) {
        return operand != NULL;
    }
    const bool is_negated = operand->when[0] == '!';
    const tw_field *field =
        tw_field_find(problem->op->fields, problem->op->field_count, operand->when + is_negated);
    return field != NULL && (tw_field_get(field, &problem->params).items[0] == 0) == is_negated;
}

static tw_status check_params(tw_problem *problem) {
    const tw_op *op = problem->op;
    for (size_t i = 0; i < op->field_count; i++) {
        if (!tw_field_is_valid(&op->fields[i], &problem->params)) {
            return tw_invalid("a parameter is out of range");
        }
    }
    if (op->complete != NULL) {
        op->complete(&problem->params);
    }
    return tw_ok();
}

static tw_status check_tensor(const tw_tensor *tensor, const tw_operand *operand) {
    const bool is_weights = operand->role == TW_ROLE_WEIGHTS;
    if (tensor->quantization.channel_scales != NULL && !is_weights) {
        return tw_invalid("only weights can have a scale per channel");
    }
    if (is_weights && tw_type_is_quantized(tensor->type) && tensor->quantization.zero_point != 0) {
        return tw_invalid("the zero point of weights must be 0");
    }
    return tw_tensor_check(tensor);
}

tw_status tw_describe_operand(tw_sizes *sizes, size_t slot, tw_tensor *tensor) {
    const tw_problem *problem = sizes->problem;
    const tw_operand *operand = tw_op_operand(problem->op, slot);
    const uint32_t types = tw_operand_types(operand, tw_problem_subject(problem)->type);
    if ((unsigned)tensor->type >= TW_TYPE_COUNT || (types & TW_TYPE(tensor->type)) == 0) {
        tensor->type = (tw_type)__builtin_ctz(types);
    }
    const tw_status status =
        operand->shape != NULL ? tw_fit_shape(sizes, operand->shape, tensor) : tw_ok();
    if (!tw_failed(status) && operand->describe != NULL) {
        operand->describe(problem, tensor);
    }
    return tw_failed(status) ? tw_invalid(status.reason) : status;
}

static tw_status check_input(tw_sizes *sizes, size_t index) {
    const tw_problem *problem = sizes->problem;
    const tw_operand *operand = tw_op_operand(problem->op, tw_input_slot(index));
    const tw_tensor *input = &problem->inputs[index];
    if (!tw_operand_is_wanted(problem, operand)) {
        return input->rank == 0 ? tw_ok() : tw_invalid("too many inputs");
    }
    if (input->rank == 0 && operand->optional) {
        return tw_ok();
    }
    tw_status status = check_tensor(input, operand);
    tw_tensor wanted = *input;
    if (!tw_failed(status)) {
        status = tw_describe_operand(sizes, tw_input_slot(index), &wanted);
    }
    if (tw_failed(status)) {
        return status;
    }
    if (wanted.type != input->type) {
        return ABOUT_INPUT(index, "has the wrong type");
    }
    return tw_same_shape(&wanted, input) ? tw_ok() : ABOUT_INPUT(index, "has the wrong shape");
}

// What the op's description makes of an output. Its type may be the caller's choice.
static tw_status expect_output(tw_sizes *sizes, size_t index, tw_tensor *expected) {
    const tw_problem *problem = sizes->problem;
    if (!tw_operand_is_wanted(problem, tw_op_operand(problem->op, tw_output_slot(index)))) {
        expected->rank = 0;
        return tw_ok();
    }
    *expected = *tw_problem_subject(problem);
    expected->type = problem->outputs[index].type;
    expected->quantization.channel_scales = NULL;
    return tw_describe_operand(sizes, tw_output_slot(index), expected);
}

static tw_status complete_output(tw_problem *problem, size_t index, const tw_tensor *expected) {
    tw_tensor *output = &problem->outputs[index];
    if (expected->rank == 0) {
        return output->rank == 0 ? tw_ok() : tw_invalid("too many outputs");
    }
    if (output->rank == 0) {
        const tw_quantization given = output->quantization;
        *output = *expected;
        tw_tensor_make_dense(output);
        if (given.scale != 0) {
            output->quantization = given;
        }
    }
    if (output->type != expected->type) {
        return tw_invalid("an output has the wrong type");
    }
    if (!tw_same_shape(output, expected)) {
        return tw_invalid("an output has the wrong shape");
    }
    if (index > 0 && tw_tensor_count(output) > 0 && tw_tensor_count(&problem->outputs[0]) == 0) {
        return tw_invalid("output 0 is empty, so no run call would compute the other outputs");
    }
    return check_tensor(output, &(const tw_operand){.role = TW_ROLE_DATA});
}

static tw_status check_subject(const tw_problem *problem) {
    const tw_tensor *subject = tw_problem_subject(problem);
    if ((unsigned)subject->type < TW_TYPE_COUNT &&
        (problem->op->types & TW_TYPE(subject->type)) == 0) {
        return tw_invalid("the op does not have this type");
    }
    return tw_op_has_inputs(problem->op) ? tw_ok() : tw_tensor_check(subject);
}

tw_status tw_problem_complete(tw_problem *problem) {
    const tw_op *op = problem->op;
    tw_sizes sizes;
    tw_start_sizes(&sizes, problem);
    tw_status status = check_subject(problem);
    if (!tw_failed(status)) {
        status = check_params(problem);
    }
    for (size_t i = 0; !tw_failed(status) && i < TW_INPUT_LIMIT; i++) {
        const bool is_unused =
            i >= TW_MAX_INPUTS && op->inputs[i].name == NULL && problem->inputs[i].rank == 0;
        status = is_unused ? status : check_input(&sizes, i);
    }
    tw_tensor expected[TW_OUTPUT_LIMIT] = {0};
    for (size_t i = 0; !tw_failed(status) && i < TW_OUTPUT_LIMIT; i++) {
        const bool is_unused = i > 0 && op->outputs[i].name == NULL;
        status = is_unused ? status : expect_output(&sizes, i, &expected[i]);
    }
    if (!tw_failed(status) && op->infer != NULL) {
        status = op->infer(problem, expected);
    }
    for (size_t i = 0; !tw_failed(status) && i < TW_OUTPUT_LIMIT; i++) {
        status = complete_output(problem, i, &expected[i]);
    }
    if (!tw_failed(status) && op->moves_bits &&
        !tw_same_encoding(&problem->inputs[0], &problem->outputs[0])) {
        return tw_invalid("the op moves bits, so out_q must equal in_q");
    }
    return status;
}
