#include "publish.h"

#include "base/output_file.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/text.h"

static const struct format {
    size_t path; // its place in tw_options
    void (*write)(const json_t *report, FILE *stream);
} formats[] = {
    {offsetof(tw_options, json), tw_json_write},
    {offsetof(tw_options, junit), tw_write_junit},
    {offsetof(tw_options, html), tw_write_html},
};

static const char *path_of(const struct format *format, const tw_options *options) {
    return *(const char *const *)((const char *)options + format->path);
}

static size_t count_on_standard_output(const tw_options *options) {
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(formats); i++) {
        const char *path = path_of(&formats[i], options);
        count += path != NULL && strcmp(path, "-") == 0;
    }
    return count;
}

FILE *tw_text_stream(const tw_options *options) {
    return count_on_standard_output(options) > 0 ? stderr : stdout;
}

bool tw_probe_outputs(const tw_options *options, tw_error *error) {
    for (size_t i = 0; i < TW_COUNT(formats); i++) {
        const char *path = path_of(&formats[i], options);
        if (path != NULL && !tw_output_probe(path, error)) {
            return false;
        }
    }
    return count_on_standard_output(options) <= 1 ||
           TW_FAIL(error, "only one report can go to standard output");
}

tw_exit tw_publish(json_t *report, const tw_options *options) {
    tw_error error;
    if (tw_report_status(report) == TW_EXIT_BROKEN && json_object_get(report, "errors") == NULL) {
        tw_report_break(report, TW_NOTHING_CHECKED);
    }
    tw_report_sort(report);
    tw_exit status = tw_report_status(report);
    for (size_t i = 0; i < TW_COUNT(formats); i++) {
        const char *path = path_of(&formats[i], options);
        tw_output_file file;
        bool ok = path == NULL || tw_output_open(&file, path, &error);
        if (ok && path != NULL) {
            formats[i].write(report, file.stream);
            ok = tw_output_commit(&file, &error);
        }
        status = ok ? status : tw_complain(&error);
    }
    const json_t *errors = json_object_get(report, "errors");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const char *message = json_string_value(json_array_get(errors, i));
        tw_error_set(&error, "%s", message != NULL ? message : "");
        tw_complain(&error);
    }
    tw_write_text(report, tw_text_stream(options));
    return status;
}

bool tw_inquest_begin(tw_inquest *inquest, const char *command, const tw_options *options,
                      tw_error *error) {
    json_t *report = tw_report_new(command);
    *inquest = (tw_inquest){.findings = {.report = report,
                                         .known = &inquest->known,
                                         .program = options->program,
                                         .shrinks = !options->no_shrink}};
    const tw_launch launch = tw_launch_for(options, 0);
    json_object_set_new(report, "runner", tw_json_string(tw_launch_name(&launch)));
    if (options->strict_known) {
        json_object_set_new(report, "strict_known", json_true());
    }
    return tw_probe_outputs(options, error) &&
           (options->known == NULL || tw_known_read(&inquest->known, options->known, error));
}

tw_exit tw_inquest_end(tw_inquest *inquest, const tw_options *options, const tw_error *error) {
    json_t *report = inquest->findings.report;
    tw_findings_free(&inquest->findings);
    tw_known_free(&inquest->known);
    const size_t counted = tw_json_count(report, "passed") + tw_json_count(report, "failed") +
                           tw_json_count(report, "skipped");
    if (error != NULL) {
        tw_report_break(report, error->message);
    }
    const tw_exit status =
        error != NULL && counted == 0 ? tw_complain(error) : tw_publish(report, options);
    json_decref(report);
    return status;
}
