// Changes the shape or the type of a case's input, keeping the values that remain.
#pragma once

#include "case.h"

// Makes a cut, and the cuts that must go with it. False if the case gets no smaller. It needs
// finishing afterwards.
bool tw_case_cut(tw_case *c, const tw_cut *cut);

// After a change of parameters: cuts the inputs down to the shapes and values that they now need.
void tw_case_refit(tw_case *c);

// Gives an input the shape of `wanted`. Its values and scales lose what `cause` took from another
// input, or their ends if that is null; new values are 0.
void tw_resize_input(tw_case *c, size_t input, const tw_tensor *wanted, const tw_cut *cause);
// Likewise gives all inputs the shapes that are tied to the leader's. False if there are none.
bool tw_follow_input(tw_case *c, size_t leader, const tw_cut *cause);
// Its values stay the same numbers, as far as the type can hold them.
void tw_retype_input(tw_case *c, size_t input, tw_type type);
