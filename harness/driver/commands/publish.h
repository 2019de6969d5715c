// Starts a report, and writes it in each format that the options ask for.
#pragma once

#include "command.h"
#include "destinations.h"
#include "findings/findings.h"

// Standard output, unless a report in another format goes there.
FILE *tw_text_stream(const tw_options *options);

// Writes one file, if the options ask for it.
bool tw_write_report(const tw_report *report, const tw_options *options, tw_report_format format,
                     tw_error *error);

// Writes the files, then the text, and prints the report's errors. Returns the exit status.
tw_exit tw_publish(tw_report *report, const tw_options *options);

// What the commands that check kernels share: a report, its findings and the known failures.
typedef struct tw_reporter {
    tw_known known;
    tw_findings findings;
    tw_coverage *coverage; // null unless the options ask for it
} tw_reporter;

// End it even if this fails.
bool tw_reporter_begin(tw_reporter *reporter, const char *command, const tw_options *options,
                       tw_error *error);
// As tw_launch_for, and with the coverage.
tw_launch tw_reporter_launch(const tw_reporter *reporter, const tw_options *options, size_t cpu);
// Publishes and frees. With an error the report is marked as incomplete; if nothing had been
// checked by then, only the error is printed.
tw_exit tw_reporter_end(tw_reporter *reporter, const tw_options *options, const tw_error *error);
