#include "html.h"

#include "figures.h"
#include "markup.h"
#include "style.h"
#include "wording.h"

#include <string.h>

static void write_head(const json_t *report, FILE *stream) {
    tw_text counts = {0};
    tw_describe_counts(&counts, report);
    tw_put_markup(stream,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>twincheck %s: %s</title>\n",
                  tw_json_text(report, "command"), tw_text_string(&counts));
    fprintf(stream, "<style>\n%s</style>\n</head>\n", tw_page_style);
    tw_text_free(&counts);
}

static void write_title(const json_t *report, FILE *stream) {
    static const char *const verdicts[] = {
        [TW_EXIT_PASSED] = "passed", [TW_EXIT_FAILED] = "failed", [TW_EXIT_BROKEN] = "incomplete"};
    const char *verdict = verdicts[tw_report_status(report)];
    tw_put_markup(stream,
                  "<h1>twincheck %s <span class=\"badge %s\">%s</span></h1>\n"
                  "<p class=\"settings hint\">",
                  tw_json_text(report, "command"), verdict, verdict);
    json_t *settings = tw_report_settings(report);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(settings, name, value) {
        tw_put_markup(stream, "<span>%s <code>%s</code></span> ", name, json_string_value(value));
    }
    json_decref(settings);
    fputs("</p>\n", stream);
    size_t i = 0;
    json_array_foreach(json_object_get(report, "errors"), i, value) {
        tw_put_markup(stream, "<p class=\"card incomplete\">%s</p>\n", json_string_value(value));
    }
}

static void write_total(const char *label, const char *style, size_t count, FILE *stream) {
    tw_put_markup(stream, "<div class=\"card %s\"><b>%zu</b> %s</div>\n", count > 0 ? style : "",
                  count, label);
}

static size_t count_findings(const json_t *report, bool planted) {
    size_t count = 0;
    size_t i = 0;
    const json_t *finding = NULL;
    json_array_foreach(json_object_get(report, "findings"), i, finding) {
        count += tw_finding_is_planted(finding) == planted;
    }
    return count;
}

static void write_totals(const json_t *report, FILE *stream) {
    static const char *const outcomes[] = {"passed", "failed", "skipped"};
    fputs("<div class=\"totals\">\n", stream);
    for (size_t i = 0; i < TW_COUNT(outcomes); i++) {
        write_total(outcomes[i], outcomes[i], tw_json_count(report, outcomes[i]), stream);
    }
    const size_t findings = count_findings(report, false);
    write_total(findings == 1 ? "finding" : "findings", "failed", findings, stream);
    fputs("</div>\n", stream);
}

static void write_cell(const json_t *cell, FILE *stream) {
    const size_t passed = tw_json_count(cell, "passed");
    const size_t failed = tw_json_count(cell, "failed");
    const size_t skipped = tw_json_count(cell, "skipped");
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

static json_t *branch(json_t *tree, const char *name) {
    if (json_object_get(tree, name) == NULL) {
        json_object_set_new(tree, name, json_object());
    }
    return json_object_get(tree, name);
}

static void write_grid_rows(const char *op, json_t *by_cpu, FILE *stream) {
    const char *cpu = NULL;
    const json_t *by_type = NULL;
    json_object_foreach(by_cpu, cpu, by_type) {
        tw_put_markup(stream, "<tr><th>%s</th><td class=\"hint\">%s</td>", op, cpu);
        op = "";
        for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
            write_cell(json_object_get(by_type, tw_type_names[type]), stream);
        }
        fputs("</tr>\n", stream);
    }
}

static void write_grid(const json_t *grid, FILE *stream) {
    if (json_array_size(grid) == 0) {
        return;
    }
    json_t *by_op = json_object();
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach(grid, i, row) {
        json_object_set(branch(branch(by_op, tw_json_text(row, "op")), tw_json_text(row, "cpu")),
                        tw_json_text(row, "type"), row);
    }
    fputs("<h2>Cases</h2>\n<div class=\"card\"><table class=\"grid\">\n"
          "<thead><tr><th>op</th><th>CPU</th>",
          stream);
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        tw_put_markup(stream, "<th class=\"cell\">%s</th>", tw_type_names[type]);
    }
    fputs("</tr></thead>\n", stream);
    const char *op = NULL;
    json_object_foreach(by_op, op, row) {
        write_grid_rows(op, row, stream);
    }
    fputs("</table></div>\n", stream);
    json_decref(by_op);
}

static void write_facts(const json_t *finding, FILE *stream) {
    json_t *facts = tw_finding_facts(finding);
    const char *label = NULL;
    const json_t *text = NULL;
    fputs("<dl>\n", stream);
    json_object_foreach(facts, label, text) {
        const bool is_for_pasting = strcmp(label, "replay") == 0 || strcmp(label, "excuse") == 0;
        tw_put_markup(stream, "<dt>%s</dt><dd class=\"%s\">%s</dd>\n", label,
                      is_for_pasting ? "copy" : "", json_string_value(text));
    }
    fputs("</dl>", stream);
    json_decref(facts);
}

static void write_finding(const json_t *finding, size_t number, FILE *stream) {
    const bool planted = tw_finding_is_planted(finding);
    tw_text extent = {0};
    tw_finding_extent(&extent, finding);
    tw_put_markup(stream,
                  "<article class=\"card finding %s\" id=\"finding-%zu\"><div>\n"
                  "<h3>%s <span class=\"badge %s\">%s</span> <small>%s</small></h3>\n",
                  planted ? "planted" : "", number, tw_json_text(finding, "kernel"),
                  planted ? "passed" : "failed", tw_json_text(finding, "kind"),
                  tw_text_string(&extent));
    tw_text_free(&extent);
    write_facts(finding, stream);
    fputs("</div>\n", stream);
    if (json_array_size(json_object_get(finding, "map")) > 0) {
        fputs("<figure>", stream);
        tw_draw_map(json_object_get(finding, "map"), stream);
        fputs("<figcaption>Wrong elements before shrinking; the last axis runs across."
              "</figcaption></figure>\n",
              stream);
    }
    fputs("</article>\n", stream);
}

static void write_findings(const json_t *report, bool planted, FILE *stream) {
    if (count_findings(report, planted) > 0) {
        tw_put_markup(stream, "<h2>%s</h2>\n",
                      planted ? "Planted faults that were caught" : "Findings");
    }
    size_t i = 0;
    const json_t *finding = NULL;
    json_array_foreach(json_object_get(report, "findings"), i, finding) {
        if (tw_finding_is_planted(finding) == planted) {
            write_finding(finding, i + 1, stream);
        }
    }
}

static void write_errors(const json_t *kernels, FILE *stream) {
    tw_histogram histogram = {0};
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        tw_histogram_add(&histogram, json_array_get(kernels, i));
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

static void write_kernel(const json_t *kernel, FILE *stream) {
    const size_t failed = tw_json_count(kernel, "failed");
    tw_text needs = {0};
    tw_json_join(&needs, json_object_get(kernel, "needs"), ", ");
    tw_put_markup(stream,
                  "<tr><td><code>%s</code></td><td class=\"hint\">%s</td><td class=\"number %s\">"
                  "%zu</td><td class=\"number %s\">%zu</td><td>",
                  tw_json_text(kernel, "kernel"), tw_text_string(&needs),
                  tw_json_count(kernel, "cases") == 0 ? "skipped" : "",
                  tw_json_count(kernel, "cases"), failed > 0 ? "failed" : "", failed);
    tw_text_free(&needs);
    tw_histogram histogram = {0};
    tw_histogram_add(&histogram, kernel);
    tw_draw_small_histogram(&histogram, stream);
    fputs("</td></tr>\n", stream);
}

static void write_op(const json_t *row, const json_t *kernels, FILE *stream) {
    const char *op = tw_json_text(row, "op");
    tw_text line = {0};
    tw_describe_elements(&line, row);
    tw_put_markup(stream, "<details class=\"card\" open><summary><b>%s</b> <small>%s</small>", op,
                  tw_text_string(&line));
    fputs("</summary>\n", stream);
    tw_text_clear(&line);
    tw_json_join(&line, json_object_get(row, "never_drawn"), " ");
    if (line.length > 0) {
        tw_put_markup(stream,
                      "<p><span class=\"badge skipped\">never drawn</span> <code>%s</code></p>\n",
                      tw_text_string(&line));
    }
    tw_text_free(&line);
    fputs("<table class=\"list kernels\"><thead><tr><th>kernel</th><th>needs</th>"
          "<th class=\"number\">cases</th><th class=\"number\">failed</th><th>error</th></tr>"
          "</thead>\n",
          stream);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        if (strcmp(tw_json_text(json_array_get(kernels, i), "op"), op) == 0) {
            write_kernel(json_array_get(kernels, i), stream);
        }
    }
    fputs("</table></details>\n", stream);
}

static void write_reach(const json_t *report, FILE *stream) {
    const json_t *ops = json_object_get(report, "ops");
    fputs(json_array_size(ops) > 0 ? "<h2>Reach</h2>\n" : "", stream);
    for (size_t i = 0; i < json_array_size(ops); i++) {
        write_op(json_array_get(ops, i), json_object_get(report, "kernels"), stream);
    }
}

static void write_remarks(const json_t *report, FILE *stream) {
    json_t *remarks = tw_report_remarks(report);
    if (json_array_size(remarks) > 0) {
        fputs("<h2>Remarks</h2>\n<div class=\"card\"><dl class=\"remarks\">\n", stream);
        for (size_t i = 0; i < json_array_size(remarks); i++) {
            const json_t *remark = json_array_get(remarks, i);
            tw_put_markup(stream, "<dt>%s</dt><dd>%s</dd>\n", tw_json_text(remark, "label"),
                          tw_json_text(remark, "text"));
        }
        fputs("</dl></div>\n", stream);
    }
    json_decref(remarks);
}

void tw_write_html(const json_t *report, FILE *stream) {
    write_head(report, stream);
    fputs("<body>\n", stream);
    write_title(report, stream);
    write_totals(report, stream);
    write_grid(json_object_get(report, "grid"), stream);
    write_findings(report, false, stream);
    write_findings(report, true, stream);
    write_remarks(report, stream);
    write_errors(json_object_get(report, "kernels"), stream);
    write_reach(report, stream);
    fputs("</body>\n</html>\n", stream);
}
