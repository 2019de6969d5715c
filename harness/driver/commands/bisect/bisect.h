// Finds the commit that broke a case, or slowed it down. See docs/bisect.md.
#pragma once

#include "cases/line.h"
#include "commands/selection.h"
#include "judge/checker.h"

typedef struct tw_bisect {
    const char *good, *bad;
    const char *build;   // null for twincheck's own runner
    tw_launch launch;    // as the user gave it
    const char *kernels; // as for tw_checker_open
    const char *program; // how a replay command starts twincheck

    const tw_case *c;   // null to look for one
    const char *vector; // the folder that it came from, or null
    double slower;      // percent; negative to bisect a wrong result

    // Where to look for a case.
    const tw_selectors *selectors;
    const tw_known *known;
    size_t jobs;
} tw_bisect;

// Adds `steps`, `suspects`, a finding and, if it is certain, `first_bad_commit` to the report.
// Tells of each step on standard error.
bool tw_run_bisect(const tw_bisect *plan, json_t *report, tw_error *error);

void tw_write_bisect_outcome(const json_t *report, FILE *stream);
