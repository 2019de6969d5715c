#include "destinations.h"

#include "base/output_file.h"
#include "base/record.h"
#include "report/lcov.h"

#include <string.h>
#include <unistd.h>

static const struct format {
    const char *option, *name;
    size_t path;             // its place in tw_options
    const char *start, *tag; // how such a report begins, and what soon follows
} formats[TW_REPORT_FORMATS] = {
    {"--json", "a JSON", offsetof(tw_options, json), NULL, NULL},
    {"--junit", "a JUnit", offsetof(tw_options, junit), "<?xml", "<testsuites name=\"twincheck\""},
    {"--html", "an HTML", offsetof(tw_options, html), "<!DOCTYPE html>",
     "'unsafe-inline'\">\n<title>twincheck "},
    {"--lcov", "an lcov", offsetof(tw_options, lcov), TW_LCOV_START, ""},
    {"--keep", "a --keep", offsetof(tw_options, keep), TW_KEPT_START, ""},
};

const char *tw_report_path(const tw_options *options, tw_report_format format) {
    return *(const char *const *)((const char *)options + formats[format].path);
}

// Enough of a JSON report to know it by, whichever release wrote it.
typedef struct heading {
    const char *product, *command;
    bool is_shard;
} heading;

static const tw_schema anything = {0, (const tw_member[]){{0}}, NULL};
static const tw_member heading_members[] = {
    TW_MEMBER(heading, product, TW_REQUIRED),
    TW_MEMBER(heading, command, TW_REQUIRED),
    {.name = "shard",
     .type = TW_MEMBER_RECORD,
     .traits = TW_OPTIONAL,
     .schema = &anything,
     TW_IF(heading, is_shard)},
    {0},
};
static const tw_schema heading_schema = {sizeof(heading), heading_members, NULL};

static bool is_json_report(const char *path, bool of_shard) {
    FILE *stream = fopen(path, "rbe");
    if (stream == NULL) {
        return false;
    }
    bool sound = false;
    int line = 0;
    tw_error ignored;
    heading *found = tw_read_record(&heading_schema, stream, &sound, &line, &ignored);
    fclose(stream);
    const bool is_report =
        sound && strcmp(found->product, "twincheck") == 0 && (found->is_shard || !of_shard);
    tw_record_free(&heading_schema, found);
    return is_report;
}

static bool is_report(const char *path, const struct format *format) {
    if (format->start == NULL) {
        return is_json_report(path, false);
    }
    char head[512] = "";
    FILE *stream = fopen(path, "rbe");
    if (stream != NULL) {
        head[fread(head, 1, sizeof head - 1, stream)] = '\0';
        fclose(stream);
    }
    return strncmp(head, format->start, strlen(format->start)) == 0 &&
           strstr(head, format->tag) != NULL;
}

bool tw_may_replace(const char *path, tw_report_format format, tw_error *error) {
    return !tw_output_replaces_data(path) || is_report(path, &formats[format]) ||
           TW_FAIL(error,
                   "%s %s: that file is not %s report of twincheck; name another, or delete it",
                   formats[format].option, path, formats[format].name);
}

bool tw_holds_shard(const char *path) {
    return tw_output_replaces_data(path) && is_json_report(path, true);
}

static bool spares(const char *input, const tw_file_identity *output) {
    if (input == NULL) {
        return true;
    }
    const tw_file_identity read = tw_identify_file(input, STDIN_FILENO);
    // A terminal or a socket carries input and output apart.
    return S_ISCHR(read.type) || S_ISSOCK(read.type) || !tw_same_file(&read, output);
}

// A baseline may be brought up to date by --json: see tw_publish.
static bool spares_inputs(const tw_options *options, tw_report_format format,
                          const tw_file_identity *output) {
    bool ok =
        spares(options->known, output) && (format == TW_JSON || spares(options->baseline, output));
    for (size_t i = 0; ok && i < options->arguments.count; i++) {
        ok = spares(options->arguments.items[i], output);
    }
    return ok;
}

static bool has_file_to_itself(const tw_options *options, tw_report_format format,
                               const tw_file_identity *file, tw_error *error) {
    const char *path = tw_report_path(options, format);
    for (tw_report_format other = 0; other < format; other++) {
        const char *other_path = tw_report_path(options, other);
        if (other_path == NULL) {
            continue;
        }
        if (strcmp(path, "-") == 0 && strcmp(other_path, "-") == 0) {
            return TW_FAIL(error, "only one report can go to standard output");
        }
        const tw_file_identity taken = tw_identify_file(other_path, STDOUT_FILENO);
        if (!S_ISCHR(file->type) && tw_same_file(file, &taken)) {
            return TW_FAIL(error, "%s %s and %s %s are the same file", formats[other].option,
                           other_path, formats[format].option, path);
        }
    }
    const tw_file_identity text = tw_identify_file("-", STDOUT_FILENO);
    return tw_output_is_stream(path) || !tw_same_file(file, &text) ||
           TW_FAIL(error, "%s %s: standard output goes to that file too", formats[format].option,
                   path);
}

bool tw_probe_outputs(const tw_options *options, tw_error *error) {
    for (tw_report_format format = 0; format < TW_REPORT_FORMATS; format++) {
        const char *path = tw_report_path(options, format);
        if (path == NULL) {
            continue;
        }
        const tw_file_identity file = tw_identify_file(path, STDOUT_FILENO);
        if (!spares_inputs(options, format, &file)) {
            return TW_FAIL(error, "%s %s: the command reads that file; name another",
                           formats[format].option, path);
        }
        if (!has_file_to_itself(options, format, &file, error) ||
            !tw_may_replace(path, format, error) || !tw_output_probe(path, error)) {
            return false;
        }
    }
    return true;
}
