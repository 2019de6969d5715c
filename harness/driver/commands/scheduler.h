// Checks many cases on one CPU, with a runner for each job. The report does not depend on the
// number of jobs.
#pragma once

#include "explore/explorer.h"
#include "findings/findings.h"
#include "findings/tally.h"

typedef struct tw_scheduler {
    tw_findings *findings;
    tw_launch launch;
    const char *kernels;  // as for tw_checker_open
    tw_checker *checkers; // one for each job; the first is open from the start
    size_t jobs;
    const bool *only;      // as in tw_trial, for the cases to come
    tw_explorer *explorer; // if set, it learns which case reached what code
    bool hides_progress;
    tw_tally tally;
    size_t done; // cases so far
} tw_scheduler;

// Close the scheduler even if this fails.
bool tw_scheduler_open(tw_scheduler *scheduler, const tw_launch *launch, const char *kernels,
                       size_t jobs, tw_findings *findings, tw_error *error);
bool tw_scheduler_check(tw_scheduler *scheduler, tw_case_source *source, const void *context,
                        size_t count, tw_error *error);
// Fails each loose kernel whose errors lean one way.
bool tw_scheduler_judge_bias(tw_scheduler *scheduler, tw_error *error);
bool tw_scheduler_judge_kernel_bias(tw_scheduler *scheduler, size_t kernel, tw_error *error);
// Adds the counts to the findings' report, and stops the runners.
void tw_scheduler_close(tw_scheduler *scheduler);
