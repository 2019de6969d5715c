#pragma once

#include <twincheck/problem.h>

// The `constrain` of block_matmul: integers in their range, and scales of the form that the
// parameters promise.
void tw_constrain_block_values(const tw_problem *problem, void *const inputs[]);
