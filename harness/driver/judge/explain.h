// Explains wrong outputs, as the members of a finding: see docs/reports.md.
#pragma once

#include "base/record.h"
#include "judge.h"

typedef struct tw_evidence {
    const tw_expectation *expectation;
    const void *const *inputs;
    size_t output;
    const void *data;   // that output
    const void *second; // if not null, the run with the other poison: show what was left unwritten
    size_t index;       // the element to show
} tw_evidence;

// One wrong element.
typedef struct tw_element {
    size_t output;
    tw_numbers position;
    const char *got, *exact, *acceptable;
    tw_strings inputs; // those behind it
} tw_element;

typedef struct tw_explanation {
    tw_element element;
    const char *pattern; // what the wrong elements have in common
    tw_strings map;      // where they lie
} tw_explanation;

extern const tw_schema tw_element_schema, tw_explanation_schema;

tw_explanation *tw_explain(const tw_evidence *evidence);
// Of an explanation, or null.
void tw_explanation_free(tw_explanation *explanation);
