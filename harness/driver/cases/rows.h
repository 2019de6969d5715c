// The pattern `rows`, for ops that take statistics of a float tensor.
#pragma once

#include "protocol/random.h"

#include <twincheck/problem.h>

// Each run of as many elements as one result is computed from gets a mean and a spread of its own:
// no spread, a small one round a large mean, any size round 0, or one huge outlier.
void tw_fill_by_row(const tw_problem *problem, size_t input, tw_random *random, void *data);
