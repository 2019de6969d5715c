// The input data of a case.
#pragma once

#include "case.h"

// Dense stored values; null for an input that the case does not have.
typedef struct tw_inputs {
    void *data[TW_INPUT_LIMIT];
} tw_inputs;

// Depends only on the line, on any host: it uses no function of libm that may round differently.
tw_inputs tw_make_inputs(const tw_case *c);
void tw_inputs_free(tw_inputs *inputs);

static inline const void *const *tw_inputs_view(const tw_inputs *inputs) {
    return (const void *const *)inputs->data;
}

// Whether the values that the case spells out meet the op's rules for them.
bool tw_case_check_values(const tw_case *c, tw_error *error);

// Replaces the seed and the patterns by the values that they give.
void tw_case_spell_out(tw_case *c);
