// An op with its parameters and the descriptions of its tensors.
#pragma once

#include <twincheck/ops.h>
#include <twincheck/shape.h>

TW_BEGIN_C

struct tw_problem {
    const tw_op *op;
    tw_params params;
    tw_tensor inputs[TW_INPUT_LIMIT];   // unused ones are empty
    tw_tensor outputs[TW_OUTPUT_LIMIT]; // likewise
};

// A problem with default parameters and empty descriptions. Always start from this, so that
// parameters added in later releases get their defaults.
tw_problem tw_new_problem(const tw_op *op);

// Checks every rule of the op, and fills in each empty output description as a dense tensor. An
// empty output keeps its quantization if it has a scale, and otherwise takes the input's;
// it keeps its type if the op allows several.
tw_status tw_problem_complete(tw_problem *problem);

// The op's own struct of parameters.
static inline const void *tw_params_of(const tw_problem *problem) {
    return &problem->params;
}

static inline void *tw_edit_params(tw_problem *problem) {
    return &problem->params;
}

static inline tw_tensor *tw_problem_edit_tensor(tw_problem *problem, size_t slot) {
    return (tw_slot_is_output(slot) ? problem->outputs : problem->inputs) + tw_slot_index(slot);
}

static inline const tw_tensor *tw_problem_tensor(const tw_problem *problem, size_t slot) {
    return (tw_slot_is_output(slot) ? problem->outputs : problem->inputs) + tw_slot_index(slot);
}

// The tensor that gives a case its type and shape: input 0, or the output if there is no input.
static inline const tw_tensor *tw_problem_subject(const tw_problem *problem) {
    return tw_op_has_inputs(problem->op) ? &problem->inputs[0] : &problem->outputs[0];
}

// Whether the parameters call for an operand, which may be null. An optional one may still be
// absent.
bool tw_operand_is_wanted(const tw_problem *problem, const tw_operand *operand);
// Changes a tensor's type and shape as little as makes it fit the operand in `slot`, given the
// sizes so far, and adds its new ones to them.
tw_status tw_describe_operand(tw_sizes *sizes, size_t slot, tw_tensor *tensor);

TW_END_C
