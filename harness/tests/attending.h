// Attention kernels, simulated on the host with every rounding of their arithmetic. They take
// cases of rank 4.
#pragma once

#include "cases/data.h"
#include "protocol/random.h"

typedef enum tw_form {
    TW_PLAIN,         // the maximum first; it divides the weighted sum
    TW_PLAIN_DIVIDED, // it divides the weights, as ONNX spells it out
    TW_ONLINE,
    TW_ONLINE_BACKWARD,
    TW_ONLINE_SPLIT, // each block on its own, and then merged, as for decoding
    TW_FORMS,
} tw_form;

typedef enum tw_scaling { TW_SCALE_DOT, TW_SCALE_QUERY, TW_SCALE_BOTH, TW_SCALINGS } tw_scaling;

typedef struct tw_attending {
    tw_contract contract;
    tw_form form;
    tw_scaling scaling;
    size_t block;    // keys, in the online forms
    bool base_two;   // it multiplies the scores by log2(e), for exp2
    int exp_error;   // in roundings; up for some arguments, and down for others
    size_t lost_key; // counted from 1: one that it leaves out; or 0
} tw_attending;

// Returns output 0, to be freed.
void *tw_simulate_attention(tw_attending kernel, const tw_problem *problem,
                            const tw_inputs *inputs);
