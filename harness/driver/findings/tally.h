// Counts what the cases on one CPU reached. The order in which they are added makes no difference.
#pragma once

#include "known.h"
#include "report/report.h"

// The lean of a loose kernel's results of one sign, as a mean over cases.
typedef struct tw_bias {
    size_t cases;
    int64_t sum, sum_of_squares; // in thousandths of a step
    struct {
        bool found;
        size_t order;
        tw_case c;
    } examples[2]; // the earliest that leans down, and up
} tw_bias;

typedef struct tw_kernel_tally {
    size_t cases, failed;
    size_t errors[TW_ERROR_BINS];
    tw_bias bias[2]; // of negative results, and of positive ones
} tw_kernel_tally;

typedef struct tw_op_tally {
    size_t outcomes[TW_TYPE_COUNT][3]; // by tw_outcome
    size_t checked;                    // cases that some kernel took
    size_t elements, saturated, not_judged;
    uint32_t
        drawn[TW_MAX_KEYS]; // a bit for each choice seen; for other keys, 1 once not the default
    json_t *declined;       // counts by reason
} tw_op_tally;

typedef struct tw_known_tally {
    size_t reached, excused;
} tw_known_tally;

typedef struct tw_tally {
    const tw_session *session;
    const tw_known *known;
    tw_op_tally *ops;
    tw_kernel_tally *kernels;
    tw_known_tally *entries;
    size_t excused_cases;
} tw_tally;

void tw_tally_start(tw_tally *tally, const tw_session *session, const tw_known *known);
// Turns the verdicts that a known failure excuses into skips. `order` is the case's place in the
// run.
void tw_tally_add(tw_tally *tally, tw_trial *trial, size_t order);
// Counts a failure toward every known entry that covers it, so that none of them seems stale.
// Returns whether there is one.
bool tw_tally_excuse(tw_tally *tally, const char *kernel, const tw_case *c,
                     const tw_verdict *verdict);
// Adds the counts to a report.
void tw_tally_report(const tw_tally *tally, json_t *report);
void tw_tally_free(tw_tally *tally);

// The mean lean in steps if it is beyond the limit, and beyond doubt; otherwise 0.
double tw_bias_lean(const tw_bias *bias);

// Lists what no case of the op had, as `key=value` or `key`.
json_t *tw_tally_never_drawn(const tw_tally *tally, const tw_op *op);
