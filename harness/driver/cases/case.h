// A case: everything that a case line says. See docs/case-lines.md.
#pragma once

#include "base/error.h"
#include "pattern.h"
#include "protocol/request.h"
#include "registry.h"

#include <twincheck/contract.h>

enum { TW_MAX_ELEMENTS = 1 << 26, TW_MAX_SPAN = 1 << 30 };
#define TW_MAX_WORK 0x1p34

typedef struct tw_gaps {
    uint32_t count; // 0, or the tensor's rank
    size_t elements[TW_MAX_RANK];
} tw_gaps;

typedef struct tw_case {
    tw_problem problem;
    bool bias;
    float *channel_scales; // owned; those of input 1, or null
    size_t channel_count;

    uint64_t seed;
    tw_pattern patterns[TW_MAX_INPUTS];
    void *values[TW_MAX_INPUTS]; // owned; dense stored values in place of seeded ones, or null

    tw_gaps gaps[TW_MAX_TENSORS];
    tw_placement placement;
    uint32_t invalid; // kept only so that lines from 0.1.0 print the same

    tw_contract contract;
    uint32_t overrides; // a bit for each of tw_contract_fields that the line gives
} tw_case;

tw_case tw_new_case(const tw_op *op);
tw_case tw_case_copy(const tw_case *original);
void tw_case_free(tw_case *c);

// The tensor that the keys `type` and `shape` describe.
static inline tw_tensor *tw_case_subject(tw_case *c) {
    return (tw_tensor *)tw_problem_subject(&c->problem);
}

// Derives what the keys imply (the types of further inputs, strides, outputs), and checks the
// op's rules and the limits. Call it again after any change. Allocates nothing.
bool tw_case_finish(tw_case *c, tw_error *error);

// The kernel's contract, with the keys that the line overrides.
tw_contract tw_case_contract(const tw_case *c, const tw_contract *declared);
void tw_case_override(tw_case *c, const char *key, double value);
bool tw_case_overrides(const tw_case *c, const char *key);

size_t tw_case_input_elements(const tw_case *c);
// Of all inputs and outputs.
size_t tw_case_elements(const tw_case *c);
