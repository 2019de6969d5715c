// Turns one failure into its smallest form, an explanation, and a guess at its cause.
#pragma once

#include "judge/checker.h"

typedef struct tw_failure {
    const tw_case *c;
    const char *kernel;
    const tw_verdict *verdict;
} tw_failure;

typedef struct tw_diagnosis {
    tw_case smallest;
    tw_verdict verdict;    // on the smallest case, with its explanation
    tw_explanation *first; // of the original case, or null
    bool reproduces;       // in a runner that has done nothing else
    char *cause;           // a predicate: what the smallest case could not do without
} tw_diagnosis;

// It never shrinks a new failure into one that the checker knows, nor out of the cases `within`.
// Free the diagnosis even if this fails.
bool tw_diagnose(tw_checker *checker, const tw_failure *failure, const tw_where *within,
                 bool shrinks, tw_diagnosis *diagnosis, tw_error *error);
void tw_diagnosis_free(tw_diagnosis *diagnosis);
