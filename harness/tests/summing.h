// Kernels that sum, simulated on the host with every rounding of their arithmetic. They take cases
// whose input is a list of lines, each of which is one sum.
#pragma once

#include "cases/data.h"
#include "protocol/random.h"

typedef enum tw_order { TW_FORWARD, TW_BACKWARD, TW_BLOCKED, TW_PAIRWISE, TW_ORDERS } tw_order;
typedef enum tw_division { TW_DIVIDE, TW_RECIPROCAL, TW_DIVIDE_FIRST, TW_DIVISIONS } tw_division;

typedef struct tw_summing {
    tw_contract contract;
    tw_order order;
    tw_division division;
    bool fused;
    uint32_t flush_percent; // of the subnormal operands and results
    tw_random random;
    size_t lost_begin, lost_end; // terms that it leaves out
} tw_summing;

// Returns output 0, to be freed.
void *tw_simulate(tw_summing kernel, const tw_case *c, const tw_inputs *inputs, size_t depth);
