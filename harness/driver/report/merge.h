// Joins the reports of a run's shards into the report of the whole run.
#pragma once

#include "report.h"

// The report of a run, in a format that this release reads; null if the stream holds anything else.
// The error starts with `name`.
tw_report *tw_read_run_report(FILE *stream, const char *name, tw_error *error);

typedef struct tw_named_report {
    const char *name; // for messages
    tw_report *report;
} tw_named_report;

// Returns a new report. One that is repeated, or from another run than the first, is left out.
// That, or a missing or incomplete shard, makes the result incomplete, with the cause in `errors`.
tw_report *tw_merge(const tw_named_report *reports, size_t count);
