// An op with its parameters and the descriptions of its tensors.
#pragma once

#include <twincheck/ops.h>

TW_BEGIN_C

struct tw_problem {
    const tw_op *op;
    tw_params params;
    tw_tensor inputs[TW_MAX_INPUTS];   // unused ones are empty
    tw_tensor outputs[TW_MAX_OUTPUTS]; // likewise
};

// A problem with default parameters and empty descriptions. Always start from this, so that
// parameters added in later releases get their defaults.
tw_problem tw_new_problem(const tw_op *op);

// Checks every rule of the op, and fills in each empty output description as a dense tensor. An
// empty output keeps its quantization if it has a scale, and otherwise takes the input's.
tw_status tw_problem_complete(tw_problem *problem);

// Tensors by slot: the inputs, then the outputs.
static inline const tw_tensor *tw_problem_tensor(const tw_problem *problem, size_t slot) {
    return slot < TW_MAX_INPUTS ? &problem->inputs[slot] : &problem->outputs[slot - TW_MAX_INPUTS];
}

static inline tw_tensor *tw_problem_edit_tensor(tw_problem *problem, size_t slot) {
    return slot < TW_MAX_INPUTS ? &problem->inputs[slot] : &problem->outputs[slot - TW_MAX_INPUTS];
}

// The tensor that gives a case its type and shape: input 0, or the output if there is no input.
static inline const tw_tensor *tw_problem_subject(const tw_problem *problem) {
    return problem->op->operands == TW_NO_INPUT ? &problem->outputs[0] : &problem->inputs[0];
}

TW_END_C
