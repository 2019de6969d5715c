#include "text.h"

#include "coverage_views.h"
#include "entries.h"
#include "terminal.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

// Writes the text as lines, each after `indent`, and clears it.
static void put_lines(tw_text *text, const char *indent, FILE *stream) {
    for (char *line = text->characters; text->length > 0 && *line != '\0';) {
        char *end = strchrnul(line, '\n');
        const bool more = *end != '\0';
        *end = '\0';
        fputs(indent, stream);
        tw_put_visible_line(line, stream);
        line = end + more;
    }
    tw_text_clear(text);
}

static void put_marked(FILE *stream, tw_colour colour, const char *mark, tw_text *text) {
    fprintf(stream, "%s%s%s ", tw_colour_code(stream, colour), mark,
            tw_colour_code(stream, TW_PLAIN));
    tw_put_visible_line(tw_text_string(text), stream);
    tw_text_free(text);
}

static void write_entry(const tw_entry *entry, FILE *stream) {
    tw_text text = {0};
    tw_finding_title(&text, entry->items[0]);
    put_marked(stream, TW_RED, "FAIL", &text);
    tw_describe_facts(&text, tw_entry_facts(entry));
    put_lines(&text, "  ", stream);
    tw_text_free(&text);
}

void tw_write_finding(const tw_finding *finding, FILE *stream) {
    write_entry(&(tw_entry){.items = &finding, .count = 1}, stream);
}

static size_t count_for_op(const tw_report *report, const char *op, tw_outcome outcome) {
    size_t sum = 0;
    for (size_t i = 0; i < report->grid.count; i++) {
        const tw_grid_row *row = report->grid.items[i];
        sum += strcmp(row->op, op) == 0 ? row->outcomes[outcome] : 0;
    }
    return sum;
}

static void write_kernels(const tw_report *report, const char *op, FILE *stream) {
    tw_text line = {0};
    for (size_t i = 0; i < report->kernels.count; i++) {
        const tw_kernel_row *kernel = report->kernels.items[i];
        if (strcmp(kernel->op, op) != 0) {
            continue;
        }
        tw_text item = {0};
        tw_describe_kernel(&item, kernel);
        tw_text_separate(&line, ",");
        if (line.length + item.length + 4 > LINE_WIDTH) {
            put_lines(&line, "  ", stream);
        }
        tw_text_separate(&line, " ");
        tw_text_add(&line, "%s", tw_text_string(&item));
        tw_text_free(&item);
    }
    put_lines(&line, "  ", stream);
    tw_text_free(&line);
}

static void write_op(const tw_report *report, const tw_op_row *row, FILE *stream) {
    const char *op = row->op;
    const size_t failed = count_for_op(report, op, TW_FAILED);
    fputs(tw_colour_code(stream, failed > 0 ? TW_RED : TW_BOLD), stream);
    tw_put_visible(op, stream);
    tw_text line = {0};
    tw_describe_elements(&line, row);
    fprintf(stream, "%s: %zu ok, %zu bad; %s\n%s", tw_colour_code(stream, TW_PLAIN),
            count_for_op(report, op, TW_PASSED), failed, tw_text_string(&line),
            tw_colour_code(stream, TW_DIM));
    tw_text_free(&line);
    write_kernels(report, op, stream);
    fputs(tw_colour_code(stream, TW_PLAIN), stream);
    if (row->never_drawn.count > 0) {
        tw_strings_join(&line, &row->never_drawn, " ");
        put_marked(stream, TW_YELLOW, "  never drawn:", &line);
    }
}

static void write_remarks(const tw_report *report, FILE *stream) {
    tw_labelled remarks = tw_report_remarks(report);
    for (size_t i = 0; i < remarks.labels.count; i++) {
        tw_text line = {0};
        tw_text_add(&line, "%s", remarks.texts.items[i]);
        put_marked(stream, TW_YELLOW, remarks.labels.items[i], &line);
    }
    tw_labelled_free(&remarks);
}

// A planted fault that `selftest` has caught.
static void write_catch(const tw_finding *finding, FILE *stream) {
    tw_text text = {0};
    tw_text_add(&text, "%s at case %zu: %s", finding->kernel, finding->caught_at, finding->kind);
    put_marked(stream, TW_GREEN, "caught", &text);
    for (size_t i = 0; i < finding->after.count; i++) {
        tw_text_add(&text, "%s\n", finding->after.items[i]);
    }
    tw_text_add(&text, "%s", finding->line);
    put_lines(&text, "  ", stream);
    tw_text_free(&text);
}

static void write_medians(const tw_report *report, FILE *stream) {
    if (report->has_caught) {
        fprintf(stream,
                "\ncaught at case: median %zu, most %zu\n"
                "input elements: median %zu, most %zu\n"
                "without their faults, the kernels were checked on %zu cases\n",
                report->caught_at.median, report->caught_at.most, report->input_elements.median,
                report->input_elements.most, report->right_kernel_cases);
    }
}

void tw_write_text(const tw_report *report, FILE *stream) {
    // What was reached is a matter of random cases.
    for (size_t i = 0; report->seed != NULL && i < report->ops.count; i++) {
        write_op(report, report->ops.items[i], stream);
    }
    tw_write_coverage_text(report, stream);
    if (report->seed != NULL && report->emulators.count > 0) {
        tw_text names = {0};
        tw_strings_join(&names, &report->emulators, ", ");
        put_marked(stream, TW_DIM, "emulator", &names);
    }
    write_remarks(report, stream);
    tw_entries entries = tw_report_entries(report);
    for (size_t i = 0; i < entries.count; i++) {
        const tw_entry *entry = entries.items[i];
        if (entry->items[0]->planted) {
            write_catch(entry->items[0], stream);
        } else {
            fputc('\n', stream);
            write_entry(entry, stream);
        }
    }
    tw_entries_free(&entries);
    write_medians(report, stream);
    tw_text counts = {0};
    tw_describe_counts(&counts, report->totals);
    fprintf(stream, "%s%s%s%s\n", report->findings.count > 0 ? "\n" : "",
            tw_colour_code(stream, tw_report_status(report) == TW_EXIT_PASSED ? TW_GREEN : TW_RED),
            tw_text_string(&counts), tw_colour_code(stream, TW_PLAIN));
    tw_text_free(&counts);
}
