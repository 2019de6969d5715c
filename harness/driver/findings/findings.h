// Groups failures by cause, into the findings of a report.
#pragma once

#include "bias.h"
#include "cause.h"
#include "diagnosis.h"

// Set the first five members, and zero the rest.
typedef struct tw_findings {
    tw_report *report;
    const tw_known *known;
    const char *program; // how a replay command starts twincheck
    bool shrinks;
    double shrink_seconds; // for each finding; 0 for the usual limit

    tw_checker checker; // its own, so that shrinking leaves the run's runners as they were
    bool checker_is_open;
    tw_cause *causes;
    size_t count;
    size_t diagnosed;
} tw_findings;

// Counts a failure seen in `session` toward the finding that explains it, or makes a new finding
// of it. That finding goes to *finding, if that is not null. The order of calls decides the result.
bool tw_findings_add(tw_findings *findings, const tw_session *session, const tw_failure *failure,
                     tw_finding **finding, tw_error *error);

// Adds each failure of a trial. A finding that names no vector yet gets `vector`, if that is not
// null.
bool tw_findings_add_trial(tw_findings *findings, const tw_session *session, const tw_trial *trial,
                           const char *vector, tw_error *error);

// No one case has a bias, so the finding shows one that fails under `strict`.
bool tw_findings_add_bias(tw_findings *findings, const tw_session *session, const char *kernel,
                          const tw_bias *bias, tw_error *error);

void tw_findings_free(tw_findings *findings);
