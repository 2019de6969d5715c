#include "accounting.h"

#include "base/smaller.h"
#include "wording.h"

enum { ENOUGH_CASES = 100, MOST_ERRORS = 20 };

size_t tw_cases_for_each_kernel(size_t cases) {
    return tw_smaller(cases, ENOUGH_CASES);
}

static void drop_those_that_ran(tw_report *report) {
    for (size_t i = report->not_run.count; i-- > 0;) {
        tw_not_run_row *row = report->not_run.items[i];
        const tw_kernel_row *kernel =
            tw_find_row(&report->kernels.any, &tw_kernel_schema,
                        &(tw_kernel_row){.op = row->op, .kernel = row->kernel});
        if (kernel != NULL && (kernel->selected || kernel->cases > 0)) {
            tw_list_remove(&report->not_run.any, row);
            tw_record_free(&tw_not_run_schema, row);
        }
    }
}

// A row for each reason that kept the kernel from some lengths.
static void add_lengths_not_run(tw_report *report, const tw_kernel_row *kernel) {
    tw_strings reasons = {0};
    for (size_t i = 0; i < kernel->lengths.count; i++) {
        const tw_length_row *row = kernel->lengths.items[i];
        if (row->checked == 0 && row->not_run != NULL) {
            tw_strings_add_unique(&reasons, row->not_run);
        }
    }
    for (size_t i = 0; i < reasons.count; i++) {
        tw_text text = {0};
        tw_describe_lengths(&text, kernel, reasons.items[i]);
        tw_text_add(&text, ", %s", reasons.items[i]);
        tw_add_row(&report->not_run.any, &tw_not_run_schema,
                   &(tw_not_run_row){kernel->op, kernel->kernel, text.characters + 1});
        tw_text_free(&text);
    }
    tw_strings_free(&reasons);
}

// Each CPU gets the same cases, so theirs do not add up.
static size_t checked_on_one_cpu(const tw_kernel_row *kernel) {
    size_t most = 0;
    for (size_t i = 0; i < kernel->checked_on.count; i++) {
        const size_t cases = kernel->checked_on.items[i]->cases;
        most = cases > most ? cases : most;
    }
    return most;
}

// Clears the message. Only the first few go into the report.
static void add_error(tw_report *report, tw_text *message, size_t *count) {
    if (++*count <= MOST_ERRORS) {
        tw_report_break(report, tw_text_string(message));
    }
    tw_text_clear(message);
}

static void account_for_lengths(tw_report *report, const tw_kernel_row *kernel, size_t wanted,
                                size_t *count) {
    tw_text message = {0};
    for (size_t i = 0; i < kernel->lengths.count; i++) {
        const tw_length_row *row = kernel->lengths.items[i];
        if (row->selected && row->not_run == NULL && row->checked < wanted) {
            tw_text_add(&message,
                        "%s was checked at %s=%s by only %zu of the %zu cases that it needs",
                        kernel->kernel, row->key, row->value, row->checked, wanted);
            add_error(report, &message, count);
        }
    }
    tw_text_free(&message);
}

void tw_account_for_kernels(tw_report *report) {
    drop_those_that_ran(report);
    for (size_t i = 0; i < report->kernels.count; i++) {
        add_lengths_not_run(report, report->kernels.items[i]);
    }
    if (report->shard.count > 0 || !report->complete) {
        return;
    }
    const size_t wanted = report->cases > 0 ? tw_cases_for_each_kernel(report->cases) : 1;
    size_t count = 0;
    tw_text message = {0};
    for (size_t i = 0; i < report->kernels.count; i++) {
        const tw_kernel_row *kernel = report->kernels.items[i];
        const size_t checked = checked_on_one_cpu(kernel);
        // A kernel that has failed has its verdict, however few cases it got.
        if (!kernel->selected || kernel->failed > 0) {
            continue;
        }
        if (checked >= wanted) {
            account_for_lengths(report, kernel, wanted, &count);
            continue;
        }
        if (checked == 0) {
            tw_text_add(&message, "%s was not checked", kernel->kernel);
        } else {
            tw_text_add(&message, "%s was checked by only %zu of the %zu cases that it needs",
                        kernel->kernel, checked, wanted);
        }
        tw_text_add(&message, "%s%s", kernel->shortfall != NULL ? ": " : "",
                    tw_or_empty(kernel->shortfall));
        add_error(report, &message, &count);
    }
    for (size_t i = 0; report->require_all && i < report->not_run.count; i++) {
        const tw_not_run_row *row = report->not_run.items[i];
        tw_text_add(&message, "--require-all: %s was not run: %s", row->kernel, row->reason);
        add_error(report, &message, &count);
    }
    if (count > MOST_ERRORS) {
        tw_text_add(&message, "and likewise %zu more; --json lists them", count - MOST_ERRORS);
        tw_report_break(report, tw_text_string(&message));
    }
    tw_text_free(&message);
}
