// Reads the JSON report of a run, and checks what its schema cannot say.
#include "merge.h"

#include <errno.h>
#include <string.h>

enum { MOST_SHARDS = 1000000 };

static bool check_origin(const tw_report *report, tw_error *error) {
    const char *command = tw_or_empty(report->command);
    if (!tw_same_string(report->product, "twincheck") || report->format == 0) {
        return TW_FAIL(error, "not a report of twincheck");
    }
    if (report->format > TW_REPORT_FORMAT) {
        return TW_FAIL(error, "has format %zu, from a later release; this one reads up to %d",
                       report->format, TW_REPORT_FORMAT);
    }
    return strcmp(command, "run") == 0 || strcmp(command, "merge") == 0 ||
           TW_FAIL(error, "is a report of `%.40s`, and only `run` has shards", command);
}

static bool check_run(const tw_report *report, tw_error *error) {
    const tw_shard *shard = &report->shard;
    if (report->runner == NULL || report->seed == NULL || report->cases == 0) {
        return TW_FAIL(error, "`runner`, `seed` or `cases` is missing");
    }
    if (shard->index > shard->count || shard->count > (shard->index > 0 ? MOST_SHARDS : 0)) {
        return TW_FAIL(error, "`shard` is malformed");
    }
    // The exit status follows the total, so a failure that it leaves out would pass.
    bool shows_failure = report->findings.count > 0;
    for (size_t i = 0; i < report->grid.count; i++) {
        shows_failure = shows_failure || report->grid.items[i]->outcomes[TW_FAILED] > 0;
    }
    return !shows_failure || report->totals[TW_FAILED] > 0 ||
           TW_FAIL(error, "it shows failures, but its total of failed cases is 0");
}

tw_report *tw_read_run_report(FILE *stream, const char *name, tw_error *error) {
    bool sound = false;
    int line = 0;
    tw_report *report = tw_read_record(&tw_report_schema, stream, &sound, &line, error);
    if (report == NULL && ferror(stream)) {
        tw_error_set(error, "%s: %s", name, strerror(errno));
    } else if (report == NULL) {
        tw_error_prefix(error, "%s:%d: not a report from --json", name, line);
    } else if (check_origin(report, error) && sound && check_run(report, error)) {
        return report;
    } else {
        tw_error_prefix(error, "%s", name);
    }
    tw_report_free(report);
    return NULL;
}
