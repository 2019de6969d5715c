// Measures the harness on kernels with planted faults. See docs/selftest.md.
//
// A runner names a right kernel NAME and its faulty twins NAME.ANYTHING. The names decide only
// what counts as success: generators, checks and shrinking never see them.
#pragma once

#include "commands/selection.h"
#include "report/report.h"

#define TW_KIND_MISSED "missed"

typedef struct tw_selftest {
    tw_launch launch;
    tw_selectors selectors; // the seed, and the most cases for a fault
    const char *kernels;    // patterns that select faults, or null for all
    const char *program;    // how a replay command starts twincheck
    bool shrinks;
    size_t jobs;
} tw_selftest;

// Adds each fault to the report's counts and findings, and updates its medians. The report does
// not depend on the number of jobs.
bool tw_run_selftest(const tw_selftest *settings, tw_report *report, tw_error *error);
