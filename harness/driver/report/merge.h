// Joins the reports of a run's shards into the report of the whole run.
#pragma once

#include "report.h"

typedef struct tw_named_report {
    const char *name;     // for messages
    const json_t *report; // any JSON value
} tw_named_report;

// Returns a new report, whatever the input. A report that is malformed, repeated or from another
// run than the first is left out. That, or a missing or incomplete shard, makes the result
// incomplete, with the cause in `errors`.
json_t *tw_merge(const tw_named_report *reports, size_t count);
