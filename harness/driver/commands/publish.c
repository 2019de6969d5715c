#include "publish.h"

#include "base/output_file.h"
#include "coverage/summary.h"
#include "report/accounting.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/lcov.h"
#include "report/text.h"

#include <unistd.h>

FILE *tw_text_stream(const tw_options *options) {
    const tw_file_identity text = tw_identify_file("-", STDOUT_FILENO);
    for (tw_report_format format = 0; format < TW_REPORT_FORMATS; format++) {
        const char *path = tw_report_path(options, format);
        if (path == NULL) {
            continue;
        }
        const tw_file_identity report = tw_identify_file(path, STDOUT_FILENO);
        if (tw_same_file(&report, &text) && strcmp(path, "/dev/null") != 0) {
            return stderr;
        }
    }
    return stdout;
}

bool tw_write_report(const tw_report *report, const tw_options *options, tw_report_format format,
                     tw_error *error) {
    static void (*const writers[])(const tw_report *, FILE *) = {[TW_JSON] = tw_write_json,
                                                                 [TW_JUNIT] = tw_write_junit,
                                                                 [TW_HTML] = tw_write_html,
                                                                 [TW_LCOV] = tw_write_lcov,
                                                                 [TW_KEPT] = tw_write_kept};
    const char *path = tw_report_path(options, format);
    if (path == NULL) {
        return true;
    }
    // A file may have been put there during the run.
    tw_output_file file;
    if (!tw_may_replace(path, format, error) || !tw_output_open(&file, path, error)) {
        return false;
    }
    writers[format](report, file.stream);
    return tw_output_commit(&file, error);
}

static bool updates_baseline(const tw_options *options) {
    if (options->baseline == NULL || options->json == NULL || tw_output_is_stream(options->json)) {
        return false;
    }
    const tw_file_identity baseline = tw_identify_file(options->baseline, STDIN_FILENO);
    const tw_file_identity report = tw_identify_file(options->json, STDOUT_FILENO);
    return tw_same_file(&baseline, &report);
}

tw_exit tw_publish(tw_report *report, const tw_options *options) {
    tw_error error;
    const bool checked_nothing = report->complete && tw_report_status(report) == TW_EXIT_BROKEN;
    tw_report_sort(report);
    tw_account_for_kernels(report);
    if (checked_nothing) {
        tw_report_break(report, TW_NOTHING_CHECKED);
    }
    if (options->lcov != NULL && !tw_has_source_lines(report)) {
        tw_report_note(report, "%s names no lines: that needs %s", options->lcov,
                       report->coverage.count > 0 ? "kernels compiled with -g"
                                                  : "a run with coverage");
    }
    tw_exit status = tw_report_status(report);
    for (tw_report_format format = 0; format < TW_REPORT_FORMATS; format++) {
        if (format == TW_JSON && status != TW_EXIT_PASSED && updates_baseline(options)) {
            // Or the next run would take the regression for the norm.
            tw_report_note(report, "%s is unchanged: only a run that passes replaces its baseline",
                           options->json);
        } else if (!tw_write_report(report, options, format, &error)) {
            status = tw_complain(&error);
        }
    }
    for (size_t i = 0; i < report->errors.count; i++) {
        tw_error_set(&error, "%s", report->errors.items[i]);
        tw_complain(&error);
    }
    tw_write_text(report, tw_text_stream(options));
    return status;
}

bool tw_reporter_begin(tw_reporter *reporter, const char *command, const tw_options *options,
                       tw_error *error) {
    tw_report *report = tw_report_new(command);
    *reporter = (tw_reporter){.findings = {.report = report,
                                           .known = &reporter->known,
                                           .program = options->program,
                                           .shrinks = !options->no_shrink,
                                           .shrink_seconds = options->shrink_time}};
    const tw_launch launch = tw_launch_for(options, 0);
    tw_set_string(&report->target, tw_is_32_bit(launch.target) ? launch.target->name : NULL);
    tw_set_string(&report->runner, tw_launch_name(&launch));
    tw_text emulator = {0};
    tw_describe_emulator(&emulator, &launch);
    if (emulator.length > 0) {
        tw_strings_add(&report->emulators, emulator.characters);
    }
    tw_text_free(&emulator);
    report->strict_known = options->strict_known;
    report->require_all = options->require_all;
    const bool is_covered = options->coverage || options->lcov != NULL || tw_explores(options);
    return tw_probe_outputs(options, error) &&
           (!is_covered || (reporter->coverage = tw_coverage_new(error)) != NULL) &&
           (options->known == NULL || tw_known_read(&reporter->known, options->known, error));
}

tw_launch tw_reporter_launch(const tw_reporter *reporter, const tw_options *options, size_t cpu) {
    tw_launch launch = tw_launch_for(options, cpu);
    launch.coverage = reporter->coverage;
    return launch;
}

tw_exit tw_reporter_end(tw_reporter *reporter, const tw_options *options, const tw_error *error) {
    tw_report *report = reporter->findings.report;
    tw_findings_free(&reporter->findings);
    tw_known_free(&reporter->known);
    const size_t counted =
        report->totals[TW_PASSED] + report->totals[TW_FAILED] + report->totals[TW_SKIPPED];
    if (error != NULL) {
        tw_report_break(report, error->message);
    }
    tw_error unread;
    if (reporter->coverage != NULL && !tw_summarize_coverage(reporter->coverage, report, &unread) &&
        error == NULL) {
        tw_report_break(report, unread.message);
    }
    tw_coverage_free(reporter->coverage);
    const tw_exit status =
        error != NULL && counted == 0 ? tw_complain(error) : tw_publish(report, options);
    tw_report_free(report);
    return status;
}
