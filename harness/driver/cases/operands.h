// What follows from the description of an op's operands.
#pragma once

#include "case.h"

// The slots in the order of a case line: all inputs, then all outputs.
static inline size_t tw_slot_at(size_t place) {
    return place < TW_INPUT_LIMIT ? tw_input_slot(place) : tw_output_slot(place - TW_INPUT_LIMIT);
}

// Null if the op has no such input.
static inline const tw_operand *tw_op_input(const tw_op *op, size_t input) {
    return tw_op_operand(op, tw_input_slot(input));
}

// Of any case of the op.
uint32_t tw_possible_types(const tw_op *op, const tw_operand *operand);
// A problem whose whole-number parameters are at least 1, for trying shape patterns out.
tw_problem tw_sample_problem(const tw_op *op);
// Whether the input's shape is the case's to choose, and not implied by the inputs before it.
bool tw_has_own_shape(const tw_op *op, size_t input);

bool tw_case_has_input(const tw_case *c, size_t input);
// Works out which inputs exist, their types and the shapes that are implied, and checks the rest.
bool tw_describe_inputs(tw_case *c, tw_error *error);
// The shapes that the inputs must have to agree with input `leader`, changed as little as can be.
// False if there are none.
bool tw_tie_shapes(const tw_case *c, size_t leader, tw_tensor tied[TW_INPUT_LIMIT]);

// Whether the op has rules for its inputs' values.
bool tw_constrains_values(const tw_op *op);
// Changes the values that break those rules. `data` is dense, with null for an absent input.
void tw_constrain_values(const tw_problem *problem, void *const data[TW_INPUT_LIMIT]);
