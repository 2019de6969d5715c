// A finding while its run goes on, and which findings are taken to have the same cause.
#pragma once

#include "judge/checker.h"
#include "report/report.h"

typedef struct tw_cause {
    tw_finding *finding; // in the report
    tw_case smallest;
    tw_where where;
    // What another must have in common with it to be grouped with it; null if nothing may be.
    char *clue;
    const char *domain; // the kernel's `where`, owned
} tw_cause;

// Puts a fully shrunk cause in the group of an earlier one, if the evidence is that they are the
// same bug. docs/reports.md gives the rules. It may run cases on the checker.
bool tw_group_cause(tw_checker *checker, tw_cause *cause, const tw_cause *earlier, size_t count,
                    tw_error *error);

void tw_cause_free(tw_cause *cause);
