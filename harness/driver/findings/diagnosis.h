// Turns one failure into its smallest form, an explanation, and a guess at its cause.
#pragma once

#include "prelude.h"

enum { TW_USUAL_SHRINK_SECONDS = 20 };

typedef struct tw_failure {
    const tw_case *c;
    const char *kernel;
    const tw_verdict *verdict;
} tw_failure;

typedef struct tw_diagnosis {
    tw_case smallest;
    tw_verdict verdict;    // on the smallest case, with its explanation
    tw_explanation *first; // of the original case, or null
    tw_prelude prelude;
    bool reproduces;    // in a runner that has done nothing but the prelude
    bool stopped_early; // a smaller case may fail too
    char *cause;        // a predicate: what the smallest case could not do without
} tw_diagnosis;

typedef struct tw_inquiry {
    bool shrinks;
    double seconds;            // the time limit; 0 for the usual one
    const tw_where *within;    // it never shrinks out of these cases
    const tw_history *history; // of the session that saw the failure, or null
} tw_inquiry;

// It never shrinks a new failure into one that the checker knows. Free the diagnosis even if this
// fails.
bool tw_diagnose(tw_checker *checker, const tw_failure *failure, const tw_inquiry *inquiry,
                 tw_diagnosis *diagnosis, tw_error *error);
void tw_diagnosis_free(tw_diagnosis *diagnosis);
