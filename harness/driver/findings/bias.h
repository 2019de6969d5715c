// Finds the cases in which a loose kernel's rounding leans one way. See docs/tolerances.md.
#pragma once

#include "judge/verdict.h"

// The leans of one kernel's cases, kept apart by every choice that may select other code. Start
// from all zeros. The order in which cases are added makes no difference.
typedef struct tw_leans {
    struct tw_lean_class *classes;
    size_t count;
} tw_leans;

// `order` is the case's place in the run.
void tw_leans_add(tw_leans *leans, const tw_case *c, size_t order, const tw_judgement *judgement);
void tw_leans_free(tw_leans *leans);

typedef struct tw_bias {
    const tw_case *example; // the earliest that leans that way
    const char *cause;      // a predicate on the choices that lean; empty if all do
    char detail[TW_DETAIL_SIZE];
    size_t cases;
} tw_bias;

typedef bool tw_bias_handler(void *context, const tw_bias *bias, tw_error *error);

// Hands over each lean that is beyond the limit, and beyond doubt. No case is in two of them.
bool tw_find_biases(const tw_leans *leans, tw_bias_handler *handler, void *context,
                    tw_error *error);
