// Data under which the bound of a long sum stays narrower than its terms: a set number of equal
// spikes in each sum, on a background that adds nothing. It serves any op, by asking the reference
// which elements each result is computed from.
#pragma once

#include "protocol/random.h"

#include <twincheck/pattern.h>
#include <twincheck/problem.h>

// `sparse` has spikes of both signs among zeros. `peaks` has zeros far above the rest, for sums of
// exponentials.
void tw_fill_sparse(const tw_problem *problem, size_t input, tw_pattern pattern, tw_random *random,
                    void *data);

// One spike in each output channel of weights, and otherwise in each channel of each image. No
// result of a convolution then has more than one term, nor many neighbours that a tile could mix
// in.
void tw_fill_impulses(const tw_problem *problem, size_t input, tw_random *random, void *data);
