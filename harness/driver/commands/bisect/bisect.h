// Finds the commit that broke a case, or slowed it down. See docs/bisect.md.
#pragma once

#include "cases/line.h"
#include "commands/selection.h"
#include "judge/checker.h"
#include "report/report.h"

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

// A commit that was tested. A suspect has only the first two members.
typedef struct tw_bisect_step {
    const char *commit, *subject;
    const char *mark, *remark, *log;
} tw_bisect_step;

// What `bisect` adds to a report.
typedef struct tw_bisect_outcome {
    TW_LIST(tw_bisect_step) steps, suspects;
    const char *logs; // their folder, if a commit was skipped
    bool concluded, seen_good;
    const char *first_bad_commit; // if it is certain
    tw_strings files;             // that it changed
} tw_bisect_outcome;

extern const tw_schema tw_bisect_step_schema, tw_bisect_outcome_schema;

// Fills in the outcome, and adds a finding to the report. Tells of each step on standard error.
bool tw_run_bisect(const tw_bisect *plan, tw_bisect_outcome *outcome, tw_report *report,
                   tw_error *error);

void tw_write_bisect_outcome(const tw_bisect_outcome *outcome, const tw_report *report,
                             FILE *stream);
