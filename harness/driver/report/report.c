#include "report.h"

#include <stdarg.h>

tw_report *tw_report_new(const char *command) {
    return tw_record_copy(&tw_report_schema, &(tw_report){.product = "twincheck",
                                                          .version = TW_VERSION,
                                                          .format = TW_REPORT_FORMAT,
                                                          .command = command,
                                                          .complete = true,
                                                          .has_totals = true});
}

void tw_report_free(tw_report *report) {
    tw_record_free(&tw_report_schema, report);
}

void tw_report_set_seed(tw_report *report, uint64_t seed) {
    char digits[24];
    snprintf(digits, sizeof digits, "%llu", (unsigned long long)seed);
    tw_set_string(&report->seed, digits);
}

void tw_report_count(tw_report *report, const char *op, const char *type, const char *cpu,
                     tw_outcome outcome, size_t cases) {
    tw_grid_row row = {.op = op, .type = type, .cpu = cpu};
    row.outcomes[outcome] = cases;
    report->totals[outcome] += cases;
    if (cases > 0) {
        tw_join_row(&report->grid.any, &tw_grid_schema, &row);
    }
}

tw_finding *tw_report_add_finding(tw_report *report, const tw_finding *finding) {
    return tw_add_row(&report->findings.any, &tw_finding_schema, finding);
}

void tw_report_note(tw_report *report, const char *format, ...) {
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    tw_strings_add_unique(&report->notes, note);
}

void tw_report_break(tw_report *report, const char *message) {
    report->complete = false;
    tw_strings_add_unique(&report->errors, message);
}

bool tw_known_row_is_stale(const tw_report *report, const tw_known_row *row) {
    // Part of a run may well miss a rare failure.
    return report->complete && report->shard.count == 0 && row->excused == 0 &&
           (row->reached > 0 || !row->has_kernel);
}

void tw_report_sort(tw_report *report) {
    tw_record_sort(&tw_report_schema, report);
}

tw_exit tw_report_status(const tw_report *report) {
    const size_t failed = report->totals[TW_FAILED];
    if (!report->complete || report->totals[TW_PASSED] + failed + report->excused == 0) {
        return TW_EXIT_BROKEN;
    }
    for (size_t i = 0; report->strict_known && i < report->known.count; i++) {
        if (tw_known_row_is_stale(report, report->known.items[i])) {
            return TW_EXIT_FAILED;
        }
    }
    return failed > 0 ? TW_EXIT_FAILED : TW_EXIT_PASSED;
}

void tw_write_json(const tw_report *report, FILE *stream) {
    tw_write_record(&tw_report_schema, report, report->more_schema, report->more, stream);
}
