// Explains wrong outputs, as the members of a finding: see docs/reports.md.
#pragma once

#include "judge.h"

#include <jansson.h>

typedef struct tw_evidence {
    const tw_expectation *expectation;
    const void *const *inputs;
    size_t output;
    const void *data;   // that output
    const void *second; // if not null, the run with the other poison: show what was left unwritten
    size_t index;       // the element to show
} tw_evidence;

// An object with `element` (position, exact value, interval, what came out, the inputs behind it),
// `pattern` (what the wrong elements have in common) and `map` (where they lie).
json_t *tw_explain(const tw_evidence *evidence);
