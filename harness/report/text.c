#include "text.h"

#include "terminal.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void tw_finding_title(tw_text *out, const json_t *finding) {
    const size_t count = tw_json_count(finding, "count");
    const json_t *cpus = json_object_get(finding, "cpus");
    tw_text_add(out, "%s: %s, in %zu case%s", tw_json_text(finding, "kernel"),
                tw_json_text(finding, "kind"), count, plural(count));
    tw_text_add(out, "%s", json_array_size(cpus) > 0 ? " on " : "");
    tw_json_join(out, cpus, ", ");
}

// Text from a runner or a file must not be able to start a line of its own.
static void add_line(tw_text *out, const char *label, const char *text) {
    if (text[0] == '\0') {
        return;
    }
    tw_text_add(out, "%-8s ", label);
    for (const char *c = text; *c != '\0'; c++) {
        tw_text_add_bytes(out, *c == '\n' ? "\\n" : c, *c == '\n' ? 2 : 1);
    }
    tw_text_add(out, "\n");
}

static void add_element(tw_text *out, const json_t *element) {
    tw_text line = {0};
    tw_text_add(&line, "output%zu[", tw_json_count(element, "output"));
    tw_json_join(&line, json_object_get(element, "position"), ",");
    tw_text_add(&line, "] is %s; exact %s; acceptable %s", tw_json_text(element, "got"),
                tw_json_text(element, "exact"), tw_json_text(element, "acceptable"));
    add_line(out, "wrong", tw_text_string(&line));
    tw_text_clear(&line);
    tw_json_join(&line, json_object_get(element, "inputs"), "; ");
    add_line(out, "from", tw_text_string(&line));
    tw_text_free(&line);
}

// Which way misses go, if nine in ten agree.
static const char *describe_lean(const json_t *lean) {
    const size_t down[] = {tw_json_count(lean, "negative_low"),
                           tw_json_count(lean, "positive_low")};
    const size_t up[] = {tw_json_count(lean, "negative_high"),
                         tw_json_count(lean, "positive_high")};
    const size_t all = down[0] + down[1] + up[0] + up[1];
    const size_t counts[] = {down[0] + down[1], up[0] + up[1], up[0] + down[1], down[0] + up[1]};
    static const char *const ways[] = {"downward", "upward", "toward zero", "away from zero"};
    for (size_t i = 0; all >= 8 && i < TW_COUNT(ways); i++) {
        if (10 * counts[i] >= 9 * all) {
            return ways[i];
        }
    }
    return NULL;
}

void tw_finding_body(tw_text *out, const json_t *finding) {
    add_line(out, "vector", tw_json_text(finding, "vector"));
    add_line(out, "what", tw_json_text(finding, "detail"));
    if (json_object_get(finding, "element") != NULL) {
        add_element(out, json_object_get(finding, "element"));
    }
    tw_text line = {0};
    if (json_object_get(finding, "pattern") != NULL) {
        tw_text_add(&line, "%s%s", json_object_get(finding, "replay") != NULL ? "as found, " : "",
                    tw_json_text(finding, "pattern"));
    }
    const json_t *loose = json_object_get(finding, "loose_passes");
    if (loose != NULL) {
        tw_text_separate(&line, "; ");
        tw_text_add(&line, "tolerance=loose would %s", json_is_true(loose) ? "pass" : "fail too");
    }
    const char *lean = describe_lean(json_object_get(finding, "lean"));
    if (lean != NULL) {
        tw_text_add(&line, "; rounding is one-sided, %s", lean);
    }
    add_line(out, "pattern", tw_text_string(&line));
    tw_text_free(&line);
    if (json_is_false(json_object_get(finding, "reproduces"))) {
        add_line(out, "note", "it passes alone, so it depends on earlier cases or on timing");
    }
    const bool replays = json_object_get(finding, "replay") != NULL;
    add_line(out, replays ? "replay" : "case", tw_json_text(finding, replays ? "replay" : "case"));
    add_line(out, "excuse", tw_json_text(finding, "known_entry"));
}

// Writes the text as lines, each after `indent`, and clears it.
static void put_lines(tw_text *text, const char *indent, FILE *stream) {
    for (char *line = text->characters; text->length > 0 && *line != '\0';) {
        char *end = strchrnul(line, '\n');
        const bool more = *end != '\0';
        *end = '\0';
        fputs(indent, stream);
        tw_put_visible(line, stream);
        fputc('\n', stream);
        line = end + more;
    }
    tw_text_clear(text);
}

static void put_marked(FILE *stream, tw_colour colour, const char *mark, tw_text *text) {
    fprintf(stream, "%s%s%s ", tw_colour_code(stream, colour), mark,
            tw_colour_code(stream, TW_PLAIN));
    tw_put_visible(tw_text_string(text), stream);
    fputc('\n', stream);
    tw_text_free(text);
}

void tw_write_finding(const json_t *finding, FILE *stream) {
    tw_text text = {0};
    tw_finding_title(&text, finding);
    put_marked(stream, TW_RED, "FAIL", &text);
    tw_finding_body(&text, finding);
    put_lines(&text, "  ", stream);
    tw_text_free(&text);
}

static bool is_of_op(const json_t *row, const char *op) {
    return strcmp(tw_json_text(row, "op"), op) == 0;
}

static size_t sum_for_op(const json_t *rows, const char *op, const char *key) {
    size_t sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        sum +=
            is_of_op(json_array_get(rows, i), op) ? tw_json_count(json_array_get(rows, i), key) : 0;
    }
    return sum;
}

static void write_kernels(const json_t *kernels, const char *op, FILE *stream) {
    tw_text line = {0};
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const json_t *needs = json_object_get(kernel, "needs");
        if (!is_of_op(kernel, op)) {
            continue;
        }
        tw_text item = {0};
        tw_text_add(&item, "%s %zu", tw_json_text(kernel, "kernel"),
                    tw_json_count(kernel, "cases"));
        if (tw_json_count(kernel, "cases") == 0 && json_array_size(needs) > 0) {
            tw_text_add(&item, " (needs ");
            tw_json_join(&item, needs, "+");
            tw_text_add(&item, ")");
        }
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

static void write_op(const json_t *report, const json_t *row, FILE *stream) {
    const char *op = tw_json_text(row, "op");
    const json_t *grid = json_object_get(report, "grid");
    const size_t failed = sum_for_op(grid, op, "failed");
    const size_t elements = tw_json_count(row, "elements");
    const double percent = elements > 0 ? 100 / (double)elements : 0;
    fputs(tw_colour_code(stream, failed > 0 ? TW_RED : TW_BOLD), stream);
    tw_put_visible(op, stream);
    fprintf(stream, "%s: %zu ok, %zu bad; of %zu element%s %.1f%% saturated, %.1f%% not judged\n%s",
            tw_colour_code(stream, TW_PLAIN), sum_for_op(grid, op, "passed"), failed, elements,
            plural(elements), percent * (double)tw_json_count(row, "saturated"),
            percent * (double)tw_json_count(row, "not_judged"), tw_colour_code(stream, TW_DIM));
    write_kernels(json_object_get(report, "kernels"), op, stream);
    fputs(tw_colour_code(stream, TW_PLAIN), stream);
    if (json_array_size(json_object_get(row, "never_drawn")) > 0) {
        tw_text line = {0};
        tw_json_join(&line, json_object_get(row, "never_drawn"), " ");
        put_marked(stream, TW_YELLOW, "  never drawn:", &line);
    }
}

static void write_remarks(const json_t *report, FILE *stream) {
    tw_text line = {0};
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "declined"), i, row) {
        tw_text_add(&line, "%zu of %s: %s", tw_json_count(row, "count"), tw_json_text(row, "op"),
                    tw_json_text(row, "reason"));
        put_marked(stream, TW_YELLOW, "declined", &line);
    }
    json_array_foreach(json_object_get(report, "known"), i, row) {
        const size_t excused = tw_json_count(row, "excused");
        if (excused > 0) {
            tw_text_add(&line, "%zu failure%s: %s", excused, plural(excused),
                        tw_json_text(row, "reason"));
            put_marked(stream, TW_YELLOW, "known", &line);
        } else if (tw_known_row_is_stale(report, row)) {
            tw_text_add(&line, "known failure on line %zu no longer matches: %s",
                        tw_json_count(row, "line"), tw_json_text(row, "entry"));
            put_marked(stream, TW_YELLOW, "stale", &line);
        }
    }
    json_array_foreach(json_object_get(report, "notes"), i, row) {
        tw_text_add(&line, "%s", json_is_string(row) ? json_string_value(row) : "");
        put_marked(stream, TW_YELLOW, "note", &line);
    }
}

// A planted fault that `selftest` has caught.
static void write_catch(const json_t *finding, FILE *stream) {
    tw_text text = {0};
    tw_text_add(&text, "%s at case %zu: %s", tw_json_text(finding, "kernel"),
                tw_json_count(finding, "caught_at"), tw_json_text(finding, "kind"));
    put_marked(stream, TW_GREEN, "caught", &text);
    tw_text_add(&text, "%s", tw_json_text(finding, "case"));
    put_lines(&text, "  ", stream);
    tw_text_free(&text);
}

static void write_medians(const json_t *report, FILE *stream) {
    const json_t *caught_at = json_object_get(report, "caught_at");
    const json_t *elements = json_object_get(report, "input_elements");
    if (caught_at != NULL) {
        fprintf(stream,
                "\ncaught at case: median %zu, most %zu\n"
                "input elements: median %zu, most %zu\n"
                "without their faults, the kernels were checked on %zu cases\n",
                tw_json_count(caught_at, "median"), tw_json_count(caught_at, "most"),
                tw_json_count(elements, "median"), tw_json_count(elements, "most"),
                tw_json_count(report, "right_kernel_cases"));
    }
}

void tw_write_text(const json_t *report, FILE *stream) {
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "ops"), i, row) {
        if (json_object_get(report, "seed") != NULL) { // reach is a matter of random cases
            write_op(report, row, stream);
        }
    }
    write_remarks(report, stream);
    json_array_foreach(json_object_get(report, "findings"), i, row) {
        if (json_is_true(json_object_get(row, "planted"))) {
            write_catch(row, stream);
        } else {
            fputc('\n', stream);
            tw_write_finding(row, stream);
        }
    }
    write_medians(report, stream);
    fprintf(stream, "%s%s%zu passed, %zu failed, %zu skipped%s\n", i > 0 ? "\n" : "",
            tw_colour_code(stream, tw_report_status(report) == TW_EXIT_PASSED ? TW_GREEN : TW_RED),
            tw_json_count(report, "passed"), tw_json_count(report, "failed"),
            tw_json_count(report, "skipped"), tw_colour_code(stream, TW_PLAIN));
}
