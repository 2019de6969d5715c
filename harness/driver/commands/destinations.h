// Where reports go. A report replaces only an empty file or an earlier report of its own format.
#pragma once

#include "options.h"

typedef enum tw_report_format {
    TW_JSON,
    TW_JUNIT,
    TW_HTML,
    TW_LCOV,
    TW_KEPT,
    TW_REPORT_FORMATS
} tw_report_format;

// Null if the options do not ask for that format.
const char *tw_report_path(const tw_options *options, tw_report_format format);

// Finds out before a long run whether each report can be written without loss of a file.
bool tw_probe_outputs(const tw_options *options, tw_error *error);

// Whether what is now at the path may make way for a report.
bool tw_may_replace(const char *path, tw_report_format format, tw_error *error);
// Whether the file is the JSON report of one shard.
bool tw_holds_shard(const char *path);
