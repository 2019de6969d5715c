// A case: everything that a case line says. See docs/case-lines.md.
#pragma once

#include "base/error.h"
#include "protocol/request.h"
#include "registry.h"

#include <twincheck/contract.h>

// A tensor with its gaps may span more than TW_MAX_SPAN bytes only through far gaps.
enum { TW_MAX_ELEMENTS = 1 << 26, TW_MAX_SPAN = 1 << 30 };
#define TW_MAX_FAR_SPAN (INT64_C(1) << 37)
#define TW_MAX_WORK 0x1p34

typedef struct tw_gaps {
    uint32_t count; // 0, or the tensor's rank
    size_t elements[TW_MAX_RANK];
} tw_gaps;

typedef struct tw_case {
    tw_problem problem;
    bool present[TW_INPUT_LIMIT];          // of optional inputs
    float *channel_scales[TW_INPUT_LIMIT]; // owned; null where an input has one scale
    size_t channel_counts[TW_INPUT_LIMIT];

    uint64_t seed;
    tw_pattern patterns[TW_INPUT_LIMIT];
    void *values[TW_INPUT_LIMIT]; // owned; dense stored values in place of seeded ones, or null

    tw_gaps gaps[TW_SLOT_COUNT];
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
// op's rules and the limits. Call it again after any change.
bool tw_case_finish(tw_case *c, tw_error *error);
bool tw_check_element_limit(const tw_tensor *tensor, tw_error *error);
// Puts "input 3: " or the like before the message, and returns false.
bool tw_blame_tensor(size_t slot, tw_error *error);

// The kernel's contract, with the keys that the line overrides.
tw_contract tw_case_contract(const tw_case *c, const tw_contract *declared);
void tw_case_override(tw_case *c, const char *key, double value);
bool tw_case_overrides(const tw_case *c, const char *key);

size_t tw_case_input_elements(const tw_case *c);
// Multiply-adds or taps, or output elements for an op that has neither.
double tw_case_work(const tw_case *c);
// Of all inputs and outputs.
size_t tw_case_elements(const tw_case *c);
