// Runs cases on a runner's kernels, and judges what comes back.
#pragma once

#include "known.h"
#include "session/session.h"

typedef struct tw_trial {
    const tw_case *c;
    const char *kernel; // if not null, only the kernel of this name
    const bool *only;   // if not null, only the kernels that are marked here
    bool explains;

    // Filled in, for each kernel that the CPU can run and whose types and `where` admit the case.
    tw_verdict *verdicts;
    size_t verdict_count;
    size_t saturated; // elements of output 0
} tw_trial;

typedef struct tw_checker {
    tw_session session;
    tw_expectation expectation;
    const tw_known *known; // null once opened; set it for verdicts to look past what it excuses
} tw_checker;

// `kernels` is a comma-separated list of shell patterns, or null for all; the rest are marked as
// not runnable. Close the checker even if this fails.
bool tw_checker_open(tw_checker *checker, const tw_launch *launch, const char *kernels,
                     tw_error *error);
void tw_checker_close(tw_checker *checker);

// Opening needs only one pattern to match, since another runner or commit may have the rest. These
// fail, naming them, if any pattern matches none of the names, or none of the session's kernels.
#define TW_NO_SUCH_KERNEL "the runner has no such kernel; see `twincheck list`"
bool tw_patterns_match(const char *patterns, const tw_strings *names, const char *complaint,
                       tw_error *error);
bool tw_patterns_match_session(const char *patterns, const tw_session *session, tw_error *error);
void tw_add_kernel_names(tw_strings *names, const tw_session *session);

// Sends the trials as one batch. Free them even if this fails.
bool tw_check(tw_checker *checker, tw_trial *trials, size_t count, tw_error *error);
void tw_trial_free(tw_trial *trial);

// Failed if any kernel failed; skipped if none took the case.
tw_outcome tw_trial_outcome(const tw_trial *trial);

// One kernel on one case; a skip if the case is not for it. The caller owns the explanation.
bool tw_check_one(tw_checker *checker, const tw_case *c, const char *kernel, bool explains,
                  tw_verdict *verdict, tw_error *error);

// A request to check a case, lacking its kernels.
tw_request tw_request_for(const tw_session *session, const tw_case *c,
                          const void *const inputs[TW_INPUT_LIMIT]);
bool tw_kernel_admits(const tw_session_kernel *kernel, const tw_case *c);
