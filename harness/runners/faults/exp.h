// The exponential that logistic, tanh and softmax share, and the faults that can be planted in it.
#pragma once

#include "fault_set.h"
#include "vectors.h"

extern const char tw_exp_unclamped[];
extern const char tw_exp_one_constant[];
extern const char tw_exp_term_dropped[];

// Gives 0 where e^x is subnormal, and infinity where its reciprocal is.
float32x4_t tw_plain_exp(float32x4_t x, tw_fault fault);
