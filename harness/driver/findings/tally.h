// Counts what the cases on one CPU reached. The order in which they are added makes no difference.
#pragma once

#include "bias.h"
#include "judge/checker.h"
#include "report/report.h"

// Of a kernel's cases at one vector length.
typedef struct tw_length_tally {
    size_t offered, taken, checked;
    bool selected; // by `run`
} tw_length_tally;

typedef struct tw_kernel_tally {
    tw_kernel_row row; // its counts; it owns no strings
    size_t offered;    // cases, whether it took them or not
    size_t hidden;     // cases in which an excused failure kept its outputs from being judged
    bool has_hung;     // without an excuse
    char first_refusal[TW_DETAIL_SIZE];
    size_t refusal_order;
    tw_length_tally at[TW_VECTOR_MODES][TW_LENGTH_COUNT];
    // Set by `run`.
    bool falls_short;
    const char *left_out; // why, if a selector leaves it out
    tw_leans leans;       // of the cases in which no entry excuses a bias
} tw_kernel_tally;

typedef struct tw_op_tally {
    tw_outcomes outcomes[TW_TYPE_COUNT];
    size_t offered, taken; // cases; those that some kernel took
    tw_op_row row;         // its counts
    uint32_t
        drawn[TW_MAX_KEYS]; // a bit for each choice seen; for other keys, 1 once not the default
    TW_LIST(tw_declined_row) declined;
} tw_op_tally;

typedef struct tw_known_tally {
    size_t reached, excused;
    tw_leans *leans; // for each kernel, of the cases in which this entry excuses a bias; or null
} tw_known_tally;

typedef struct tw_tally {
    const tw_session *session;
    const tw_known *known;
    tw_op_tally *ops;
    tw_kernel_tally *kernels;
    tw_known_tally *entries;
    size_t excused_cases;
    bool is_of_run; // its selectors have been applied to `kernels`
} tw_tally;

void tw_tally_start(tw_tally *tally, const tw_session *session, const tw_known *known);
// Turns into skips the verdicts that a known failure excuses, and passes with elements of which
// none was judged. `order` is the case's place in the run. A trial with `only` counts as no case at
// all if those kernels decline it.
void tw_tally_add(tw_tally *tally, tw_trial *trial, size_t order);
// Counts each bias of the kernel that an entry excuses, so that the entry does not seem stale.
void tw_tally_excuse_biases(tw_tally *tally, size_t kernel);
// Adds the counts to a report.
void tw_tally_report(const tw_tally *tally, tw_report *report);
void tw_tally_free(tw_tally *tally);

// Adds what no case of the op had, as `key=value` or `key`.
void tw_tally_report_never_drawn(const tw_tally *tally, const tw_op *op, tw_report *report);
