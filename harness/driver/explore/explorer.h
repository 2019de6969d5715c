// Keeps each case that reaches new code, and proposes cases that may reach more.
#pragma once

#include "coverage/coverage.h"
#include "vary.h"

// Makes case `index` of a round, the same each time. Called from several threads at once.
typedef bool tw_case_source(const void *context, size_t index, tw_case *c, tw_error *error);

// Where cases come from, and which may be sent.
typedef struct tw_territory {
    // A plain draw, of any op if `op` is null. `index` says which.
    bool (*draw)(const void *context, const tw_op *op, size_t index, tw_case *c);
    bool (*admits)(const void *context, const tw_case *c);
    const void *context;
} tw_territory;

// A way to make cases, which has had so much of the time so far.
typedef struct tw_lead {
    size_t parent; // among the kept cases
    tw_place place;
    tw_decision decision; // at that place; with no constants, the parent is varied freely
    double spent;
} tw_lead;

// It starts as zeros, but for its coverage and its random numbers.
typedef struct tw_explorer {
    tw_coverage *coverage;
    tw_random random;
    TW_LIST(tw_variant) kept;
    tw_lead *leads;
    size_t lead_count;
    tw_variant *proposed; // for the present round
    size_t proposed_count;
    double spent[3];     // on aiming, varying and plain draws
    size_t instructions; // that proposed cases were the first to reach
} tw_explorer;

void tw_explorer_free(tw_explorer *self);

// Call this after each round of cases, whether it proposed them or not. They must have gone to
// the runners one at a time: see tw_watch_begin_case.
bool tw_explorer_learn(tw_explorer *self, tw_case_source *source, const void *context,
                       tw_error *error);

// Makes up to `count` cases for a round, and returns how many.
size_t tw_explorer_propose(tw_explorer *self, const tw_territory *territory, size_t count);
// The source of those; its context is the explorer.
tw_case_source tw_proposed_case;
