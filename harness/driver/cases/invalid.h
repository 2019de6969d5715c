// Invalid descriptions, each made by breaking one rule of a valid problem.
#pragma once

#include <twincheck/problem.h>

// The values of the key `invalid`, ended by a null. The first, `no`, breaks nothing.
extern const char *const tw_rule_names[];
extern const size_t tw_rule_count;

// False, with the problem in any state, if the rule does not concern it.
bool tw_break_rule(uint32_t rule, tw_problem *problem);
