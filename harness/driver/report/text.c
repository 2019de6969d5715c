#include "text.h"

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
        const json_t *needs = json_object_get(kernel, "lacked");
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
    fputs(tw_colour_code(stream, failed > 0 ? TW_RED : TW_BOLD), stream);
    tw_put_visible(op, stream);
    tw_text line = {0};
    tw_describe_elements(&line, row);
    fprintf(stream, "%s: %zu ok, %zu bad; %s\n%s", tw_colour_code(stream, TW_PLAIN),
            sum_for_op(grid, op, "passed"), failed, tw_text_string(&line),
            tw_colour_code(stream, TW_DIM));
    tw_text_free(&line);
    write_kernels(json_object_get(report, "kernels"), op, stream);
    fputs(tw_colour_code(stream, TW_PLAIN), stream);
    if (json_array_size(json_object_get(row, "never_drawn")) > 0) {
        tw_json_join(&line, json_object_get(row, "never_drawn"), " ");
        put_marked(stream, TW_YELLOW, "  never drawn:", &line);
    }
}

static void write_remarks(const json_t *report, FILE *stream) {
    json_t *remarks = tw_report_remarks(report);
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        tw_text line = {0};
        tw_text_add(&line, "%s", tw_json_text(remark, "text"));
        put_marked(stream, TW_YELLOW, tw_json_text(remark, "label"), &line);
    }
    json_decref(remarks);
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
        if (tw_finding_is_planted(row)) {
            write_catch(row, stream);
        } else {
            fputc('\n', stream);
            tw_write_finding(row, stream);
        }
    }
    write_medians(report, stream);
    tw_text counts = {0};
    tw_describe_counts(&counts, report);
    fprintf(stream, "%s%s%s%s\n", i > 0 ? "\n" : "",
            tw_colour_code(stream, tw_report_status(report) == TW_EXIT_PASSED ? TW_GREEN : TW_RED),
            tw_text_string(&counts), tw_colour_code(stream, TW_PLAIN));
    tw_text_free(&counts);
}
