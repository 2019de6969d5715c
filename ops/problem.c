#include <string.h>
#include <twincheck/problem.h>

tw_problem tw_new_problem(const tw_op *op) {
    tw_problem problem;
    memset(&problem, 0, sizeof problem);
    problem.op = op;
    if (op->defaults != NULL) {
        problem.params = *op->defaults;
    }
    return problem;
}

static tw_status check_weights(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    const tw_tensor *weights = &problem->inputs[1];
    const tw_tensor *bias = &problem->inputs[2];
    const bool quantized = tw_type_is_quantized(input->type);
    if (weights->type != (quantized ? TW_QS8 : input->type)) {
        return tw_invalid("weights must be qs8 beside a quantized input, else of the input's type");
    }
    if (quantized && weights->quantization.zero_point != 0) {
        return tw_invalid("the zero point of weights must be 0");
    }
    if (bias->rank == 0) {
        return tw_ok();
    }
    if (bias->type != (quantized ? TW_S32 : input->type)) {
        return tw_invalid("a bias must be s32 beside a quantized input, else of the input's type");
    }
    if (bias->rank != 1 || bias->shape[0] != weights->shape[0]) {
        return tw_invalid("a bias needs one element per output channel");
    }
    return tw_ok();
}

static tw_status check_inputs(const tw_problem *problem) {
    static const struct {
        size_t least, most;
    } counts[] = {
        [TW_NO_INPUT] = {0, 0},
        [TW_ONE_INPUT] = {1, 1},
        [TW_TWO_INPUTS] = {2, 2},
        [TW_WEIGHTED] = {2, 3},
    };
    const tw_operands operands = problem->op->operands;
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        const tw_tensor *input = &problem->inputs[i];
        if (input->rank == 0 && i >= counts[operands].least) {
            continue;
        }
        if (i >= counts[operands].most) {
            return tw_invalid("too many inputs");
        }
        if (input->quantization.channel_scales != NULL && (operands != TW_WEIGHTED || i != 1)) {
            return tw_invalid("only weights can have a scale per channel");
        }
        const tw_status status = tw_tensor_check(input);
        if (tw_failed(status)) {
            return status;
        }
    }
    if (operands == TW_TWO_INPUTS && problem->inputs[0].type != problem->inputs[1].type) {
        return tw_invalid("both inputs must have one type");
    }
    return operands == TW_WEIGHTED ? check_weights(problem) : tw_ok();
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

static tw_status complete_output(tw_tensor *output, const tw_tensor *inferred) {
    if (inferred->rank == 0) {
        return output->rank == 0 ? tw_ok() : tw_invalid("too many outputs");
    }
    if (output->rank == 0) {
        const tw_quantization given = output->quantization;
        *output = *inferred;
        tw_tensor_make_dense(output);
        if (given.scale != 0) {
            output->quantization = given;
        }
    }
    if (output->type != inferred->type) {
        return tw_invalid("an output has the wrong type");
    }
    if (!tw_same_shape(output, inferred)) {
        return tw_invalid("an output has the wrong shape");
    }
    if (output->quantization.channel_scales != NULL) {
        return tw_invalid("only weights can have a scale per channel");
    }
    return tw_tensor_check(output);
}

static tw_status check_subject(const tw_problem *problem) {
    const tw_tensor *subject = tw_problem_subject(problem);
    if ((unsigned)subject->type < TW_TYPE_COUNT &&
        (problem->op->types & TW_TYPE(subject->type)) == 0) {
        return tw_invalid("the op does not have this type");
    }
    return problem->op->operands == TW_NO_INPUT ? tw_tensor_check(subject) : tw_ok();
}

tw_status tw_problem_complete(tw_problem *problem) {
    const tw_op *op = problem->op;
    tw_status status = check_subject(problem);
    if (!tw_failed(status)) {
        status = check_inputs(problem);
    }
    if (!tw_failed(status)) {
        status = check_params(problem);
    }
    tw_tensor inferred[TW_MAX_OUTPUTS] = {*tw_problem_subject(problem)};
    if (!tw_failed(status) && op->infer != NULL) {
        status = op->infer(problem, inferred);
    }
    for (size_t i = 0; !tw_failed(status) && i < TW_MAX_OUTPUTS; i++) {
        status = complete_output(&problem->outputs[i], &inferred[i]);
    }
    if (!tw_failed(status) && op->moves_bits &&
        !tw_same_encoding(&problem->inputs[0], &problem->outputs[0])) {
        return tw_invalid("the op moves bits, so out_q must equal in_q");
    }
    return status;
}
