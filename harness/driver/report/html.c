#include "html.h"

#include "coverage_views.h"
#include "entries.h"
#include "figures.h"
#include "markup.h"
#include "style.h"
#include "wording.h"

#include <string.h>

static void write_head(const tw_report *report, FILE *stream) {
    tw_text counts = {0};
    tw_describe_counts(&counts, report->totals);
    tw_put_markup(stream,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>twincheck %s: %s</title>\n",
                  report->command, tw_text_string(&counts));
    fprintf(stream, "<style>\n%s</style>\n</head>\n", tw_page_style);
    tw_text_free(&counts);
}

static void write_title(const tw_report *report, FILE *stream) {
    static const char *const verdicts[] = {
        [TW_EXIT_PASSED] = "passed", [TW_EXIT_FAILED] = "failed", [TW_EXIT_BROKEN] = "incomplete"};
    const char *verdict = verdicts[tw_report_status(report)];
    tw_put_markup(stream,
                  "<h1>twincheck %s <span class=\"badge %s\">%s</span></h1>\n"
                  "<p class=\"settings hint\">",
                  report->command, verdict, verdict);
    tw_labelled settings = tw_report_settings(report);
    for (size_t i = 0; i < settings.labels.count; i++) {
        tw_put_markup(stream, "<span>%s <code>%s</code></span> ", settings.labels.items[i],
                      settings.texts.items[i]);
    }
    tw_labelled_free(&settings);
    fputs("</p>\n", stream);
    for (size_t i = 0; i < report->errors.count; i++) {
        tw_put_markup(stream, "<p class=\"card incomplete\">%s</p>\n", report->errors.items[i]);
    }
}

static void write_total(const char *label, const char *style, size_t count, FILE *stream) {
    tw_put_markup(stream, "<div class=\"card %s\"><b>%zu</b> %s</div>\n", count > 0 ? style : "",
                  count, label);
}

static size_t count_findings(const tw_report *report, bool planted) {
    size_t count = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        count += report->findings.items[i]->planted == planted;
    }
    return count;
}

static void write_totals(const tw_report *report, FILE *stream) {
    fputs("<div class=\"totals\">\n", stream);
    write_total("passed", "passed", report->totals[TW_PASSED], stream);
    write_total("failed", "failed", report->totals[TW_FAILED], stream);
    write_total("skipped", "skipped", report->totals[TW_SKIPPED], stream);
    const size_t findings = count_findings(report, false);
    write_total(findings == 1 ? "finding" : "findings", "failed", findings, stream);
    fputs("</div>\n", stream);
}

static void write_cell(const tw_outcomes cell, FILE *stream) {
    const size_t passed = cell[TW_PASSED];
    const size_t failed = cell[TW_FAILED];
    const size_t skipped = cell[TW_SKIPPED];
    if (failed > 0) {
        tw_put_markup(stream, "<td class=\"cell failed\"><b>%zu failed</b> <small>of %zu</small>",
                      failed, passed + failed + skipped);
    } else if (passed > 0 && skipped > 0) {
        tw_put_markup(stream, "<td class=\"cell passed\">%zu <small>+ %zu skipped</small>", passed,
                      skipped);
    } else if (passed > 0) {
        tw_put_markup(stream, "<td class=\"cell passed\">%zu", passed);
    } else if (skipped > 0) {
        tw_put_markup(stream, "<td class=\"cell skipped\">%zu skipped", skipped);
    } else {
        fputs("<td class=\"cell hint\">&middot;", stream);
    }
    fputs("</td>", stream);
}

// A row for each CPU.
static void write_grid_rows(const tw_report *report, const char *op, const tw_strings *types,
                            FILE *stream) {
    tw_strings cpus = {0};
    for (size_t i = 0; i < report->grid.count; i++) {
        if (strcmp(report->grid.items[i]->op, op) == 0) {
            tw_strings_add_unique(&cpus, report->grid.items[i]->cpu);
        }
    }
    for (size_t cpu = 0; cpu < cpus.count; cpu++) {
        tw_put_markup(stream, "<tr><th>%s</th><td class=\"hint\">%s</td>", cpu == 0 ? op : "",
                      cpus.items[cpu]);
        for (size_t type = 0; type < types->count; type++) {
            const tw_grid_row empty = {
                .op = op, .type = types->items[type], .cpu = cpus.items[cpu]};
            const tw_grid_row *cell = tw_find_row(&report->grid.any, &tw_grid_schema, &empty);
            write_cell(cell != NULL ? cell->outcomes : empty.outcomes, stream);
        }
        fputs("</tr>\n", stream);
    }
    tw_strings_free(&cpus);
}

// With a column for each type in use.
static void write_grid(const tw_report *report, FILE *stream) {
    if (report->grid.count == 0) {
        return;
    }
    tw_strings ops = {0};
    tw_strings types = {0};
    for (size_t i = 0; i < report->grid.count; i++) {
        tw_strings_add_unique(&ops, report->grid.items[i]->op);
        tw_strings_add_unique(&types, report->grid.items[i]->type);
    }
    tw_list_sort(&types.any, tw_compare_types);
    fputs("<h2>Cases</h2>\n<div class=\"card\"><table class=\"grid\">\n"
          "<thead><tr><th>op</th><th>CPU</th>",
          stream);
    for (size_t i = 0; i < types.count; i++) {
        tw_put_markup(stream, "<th class=\"cell\">%s</th>", types.items[i]);
    }
    fputs("</tr></thead>\n", stream);
    for (size_t i = 0; i < ops.count; i++) {
        write_grid_rows(report, ops.items[i], &types, stream);
    }
    fputs("</table></div>\n", stream);
    tw_strings_free(&ops);
    tw_strings_free(&types);
}

static void write_facts(const tw_finding *finding, FILE *stream) {
    tw_labelled facts = tw_finding_facts(finding);
    fputs("<dl>\n", stream);
    for (size_t i = 0; i < facts.labels.count; i++) {
        const char *label = facts.labels.items[i];
        const bool is_for_pasting = strcmp(label, "replay") == 0 || strcmp(label, "excuse") == 0;
        tw_put_markup(stream, "<dt>%s</dt><dd class=\"%s\">%s</dd>\n", label,
                      is_for_pasting ? "copy" : "", facts.texts.items[i]);
    }
    fputs("</dl>", stream);
    tw_labelled_free(&facts);
}

static void write_finding(const tw_finding *finding, size_t number, FILE *stream) {
    const bool planted = finding->planted;
    tw_text extent = {0};
    tw_finding_extent(&extent, finding);
    tw_put_markup(stream,
                  "<article class=\"card finding %s\" id=\"finding-%zu\"><div>\n"
                  "<h3>%s <span class=\"badge %s\">%s</span> <small>%s</small></h3>\n",
                  planted ? "planted" : "", number, finding->kernel, planted ? "passed" : "failed",
                  finding->kind, tw_text_string(&extent));
    tw_text_free(&extent);
    write_facts(finding, stream);
    fputs("</div>\n", stream);
    if (finding->map.count > 0) {
        fputs("<figure>", stream);
        tw_draw_map(&finding->map, stream);
        fputs("<figcaption>Wrong elements before shrinking; the last axis runs across."
              "</figcaption></figure>\n",
              stream);
    }
    fputs("</article>\n", stream);
}

static void write_entry(const tw_entry *entry, size_t *number, FILE *stream) {
    write_finding(entry->items[0], ++*number, stream);
    if (entry->count > 1) {
        tw_put_markup(stream,
                      "<details class=\"alike\"><summary>%zu more with this cause</summary>\n",
                      entry->count - 1);
        for (size_t i = 1; i < entry->count; i++) {
            write_finding(entry->items[i], ++*number, stream);
        }
        fputs("</details>\n", stream);
    }
}

static void write_findings(const tw_report *report, bool planted, FILE *stream) {
    if (count_findings(report, planted) > 0) {
        tw_put_markup(stream, "<h2>%s</h2>\n",
                      planted ? "Planted faults that were caught" : "Findings");
    }
    tw_entries entries = tw_report_entries(report);
    size_t number = planted ? count_findings(report, false) : 0;
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i]->items[0]->planted == planted) {
            write_entry(entries.items[i], &number, stream);
        }
    }
    tw_entries_free(&entries);
}

static void write_errors(const tw_report *report, FILE *stream) {
    tw_histogram histogram = {0};
    for (size_t i = 0; i < report->kernels.count; i++) {
        tw_histogram_add(&histogram, report->kernels.items[i]);
    }
    if (histogram.largest > 0) {
        fputs("<h2>Error against the bound</h2>\n<p class=\"hint\">Each kernel's worst error in "
              "each case, as a share of what is allowed. Heights are logarithmic. Rounding "
              "correctly can take nearly all of it.</p>\n<div class=\"card\">",
              stream);
        tw_draw_histogram(&histogram, stream);
        fputs("</div>\n", stream);
    }
}

static void write_kernel(const tw_kernel_row *kernel, FILE *stream) {
    const size_t failed = kernel->failed;
    tw_text needs = {0};
    tw_strings_join(&needs, &kernel->needs, ", ");
    if (kernel->stack > 0) {
        tw_text_separate(&needs, ", ");
        tw_text_add(&needs, "%zu B of stack", kernel->stack);
    }
    const size_t checked = tw_kernel_checked(kernel);
    tw_put_markup(stream,
                  "<tr><td><code>%s</code></td><td class=\"hint\">%s</td><td class=\"number %s\">"
                  "%zu</td><td class=\"number %s\">%zu</td><td class=\"number\">",
                  kernel->kernel, tw_text_string(&needs), checked == 0 ? "skipped" : "", checked,
                  failed > 0 ? "failed" : "", failed);
    if (kernel->elements > 0) {
        tw_put_markup(stream, "%.1f%%", tw_kernel_too_wide(kernel));
    }
    fputs("</td><td>", stream);
    tw_text_free(&needs);
    tw_histogram histogram = {0};
    tw_histogram_add(&histogram, kernel);
    tw_draw_small_histogram(&histogram, stream);
    fputs("</td></tr>\n", stream);
}

static void write_op(const tw_report *report, const tw_op_row *row, FILE *stream) {
    const char *op = row->op;
    tw_text line = {0};
    tw_describe_elements(&line, row);
    tw_put_markup(stream, "<details class=\"card\" open><summary><b>%s</b> <small>%s</small>", op,
                  tw_text_string(&line));
    fputs("</summary>\n", stream);
    tw_text_clear(&line);
    tw_strings_join(&line, &row->never_drawn, " ");
    if (line.length > 0) {
        tw_put_markup(stream,
                      "<p><span class=\"badge skipped\">never drawn</span> <code>%s</code></p>\n",
                      tw_text_string(&line));
    }
    tw_text_free(&line);
    fputs("<table class=\"list kernels\"><thead><tr><th>kernel</th><th>needs</th>"
          "<th class=\"number\">checked by</th><th class=\"number\">failed</th>"
          "<th class=\"number\">too wide</th><th>error</th></tr></thead>\n",
          stream);
    for (size_t i = 0; i < report->kernels.count; i++) {
        if (strcmp(report->kernels.items[i]->op, op) == 0) {
            write_kernel(report->kernels.items[i], stream);
        }
    }
    fputs("</table></details>\n", stream);
}

static void write_reach(const tw_report *report, FILE *stream) {
    if (report->ops.count > 0) {
        fputs("<h2>Reach</h2>\n<p class=\"hint\">An interval is too wide if it holds both 0 and "
              "twice the exact value. That depends on each kernel's contract.</p>\n",
              stream);
    }
    for (size_t i = 0; i < report->ops.count; i++) {
        write_op(report, report->ops.items[i], stream);
    }
}

static void write_remarks(const tw_report *report, FILE *stream) {
    tw_labelled remarks = tw_report_remarks(report);
    if (remarks.labels.count > 0) {
        fputs("<h2>Remarks</h2>\n<div class=\"card\"><dl class=\"remarks\">\n", stream);
        for (size_t i = 0; i < remarks.labels.count; i++) {
            tw_put_markup(stream, "<dt>%s</dt><dd>%s</dd>\n", remarks.labels.items[i],
                          remarks.texts.items[i]);
        }
        fputs("</dl></div>\n", stream);
    }
    tw_labelled_free(&remarks);
}

void tw_write_html(const tw_report *report, FILE *stream) {
    write_head(report, stream);
    fputs("<body>\n", stream);
    write_title(report, stream);
    write_totals(report, stream);
    write_grid(report, stream);
    write_findings(report, false, stream);
    write_findings(report, true, stream);
    write_remarks(report, stream);
    write_errors(report, stream);
    write_reach(report, stream);
    tw_write_coverage_html(report, stream);
    fputs("</body>\n</html>\n", stream);
}
