#include "report/merge.h"
#include "base/memory.h"
#include "publish.h"

#include <errno.h>
#include <stdlib.h>

static tw_report *load(const char *path, tw_error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (stream == NULL) {
        tw_error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    tw_report *report = tw_read_run_report(stream, path, error);
    if (stream != stdin) {
        fclose(stream);
    }
    return report;
}

// `merge --json shard*.json` would take the first shard for the output.
static bool spares_shards(const tw_options *options, tw_error *error) {
    for (tw_report_format format = 0; format < TW_REPORT_FORMATS; format++) {
        const char *path = tw_report_path(options, format);
        if (path != NULL && tw_holds_shard(path)) {
            return TW_FAIL(error, "%s holds a shard's report; name another file for the output",
                           path);
        }
    }
    return true;
}

static tw_report *merge_files(const tw_words *paths) {
    tw_named_report *reports = tw_allocate(paths->count, sizeof *reports);
    size_t count = 0;
    tw_strings unreadable = {0};
    for (size_t i = 0; i < paths->count; i++) {
        tw_error error;
        tw_report *report = load(paths->items[i], &error);
        if (report != NULL) {
            reports[count++] = (tw_named_report){paths->items[i], report};
        } else {
            tw_strings_add(&unreadable, error.message);
        }
    }
    tw_report *whole = tw_merge(reports, count);
    for (size_t i = 0; i < unreadable.count; i++) {
        tw_report_break(whole, unreadable.items[i]);
    }
    tw_strings_free(&unreadable);
    while (count > 0) {
        tw_report_free(reports[--count].report);
    }
    free(reports);
    return whole;
}

static tw_exit merge(const tw_options *options) {
    tw_error error;
    if (options->arguments.count == 0) {
        tw_error_set(&error, "merge needs the reports that `run --shard I/N --json FILE` wrote");
        return tw_complain(&error);
    }
    if (!spares_shards(options, &error) || !tw_probe_outputs(options, &error)) {
        return tw_complain(&error);
    }
    tw_report *whole = merge_files(&options->arguments);
    whole->require_all |= options->require_all;
    const tw_exit status = tw_publish(whole, options);
    tw_report_free(whole);
    return status;
}

const tw_command tw_merge_command = {
    .name = "merge",
    .arguments = "REPORT...",
    .summary = "join the JSON reports of a run's shards",
    .details =
        "A shard that is missing, repeated, incomplete or from another run gives exit status "
        "2.\nThe report of a whole run can be given alone, to write it in another format.\n",
    .options = "require-all" TW_REPORT_OPTIONS "lcov keep",
    .run = merge,
};
