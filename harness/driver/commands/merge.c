#include "report/merge.h"
#include "base/memory.h"
#include "publish.h"

#include <errno.h>
#include <stdlib.h>

static json_t *load(const char *path, tw_error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (stream == NULL) {
        tw_error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    json_error_t cause;
    json_t *report = json_loadf(stream, JSON_REJECT_DUPLICATES, &cause);
    if (report == NULL && ferror(stream)) {
        tw_error_set(error, "%s: %s", path, strerror(errno));
    } else if (report == NULL) {
        tw_error_set(error, "%s:%d: not a report from --json: %s", path, cause.line, cause.text);
    }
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

static json_t *merge_files(const tw_words *paths) {
    tw_named_report *reports = tw_allocate(paths->count, sizeof *reports);
    json_t *loaded = json_array();
    json_t *unreadable = json_array();
    for (size_t i = 0; i < paths->count; i++) {
        tw_error error;
        json_t *report = load(paths->items[i], &error);
        if (report != NULL) {
            reports[json_array_size(loaded)] = (tw_named_report){paths->items[i], report};
            json_array_append_new(loaded, report);
        } else {
            tw_json_add_unique(unreadable, error.message);
        }
    }
    json_t *whole = tw_merge(reports, json_array_size(loaded));
    for (size_t i = 0; i < json_array_size(unreadable); i++) {
        tw_report_break(whole, json_string_value(json_array_get(unreadable, i)));
    }
    json_decref(unreadable);
    json_decref(loaded);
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
    json_t *whole = merge_files(&options->arguments);
    const tw_exit status = tw_publish(whole, options);
    json_decref(whole);
    return status;
}

const tw_command tw_merge_command = {
    .name = "merge",
    .arguments = "REPORT...",
    .summary = "join the JSON reports of a run's shards",
    .details =
        "A shard that is missing, repeated, incomplete or from another run gives exit status "
        "2.\nThe report of a whole run can be given alone, to write it in another format.\n",
    .options = TW_REPORT_OPTIONS,
    .run = merge,
};
