// The results as text: a line for each case, or for each runner under each case.
#include "base/json.h"
#include "bench.h"

#include <string.h>

typedef struct line {
    const json_t *row;
    const json_t *first; // of its case, if there are several; otherwise null
} line;

void tw_add_grouped(tw_text *out, uint64_t number) {
    if (number >= 1000) {
        tw_add_grouped(out, number / 1000);
    }
    tw_text_add(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static double figure(const json_t *row, const char *key) {
    return json_number_value(json_object_get(row, key));
}

static void add_count(tw_text *cell, const json_t *row, const char *key) {
    if (figure(row, key) > 0) {
        tw_add_grouped(cell, tw_json_count(row, key));
    }
}

static void add_runner(tw_text *cell, const line *at) {
    if (at->first != NULL) {
        tw_text_add(cell, "%s", tw_json_text(at->row, "runner"));
    }
}

static void add_cpu(tw_text *cell, const line *at) {
    if (at->first != NULL) {
        tw_text_add(cell, "%s", tw_json_text(at->row, "cpu"));
    }
}

static void add_instructions(tw_text *cell, const line *at) {
    add_count(cell, at->row, "instructions");
}

static void add_per_element(tw_text *cell, const line *at) {
    if (figure(at->row, "instructions") > 0) {
        tw_text_add(cell, "%.3f", figure(at->row, "instructions") / figure(at->row, "elements"));
    }
}

static void add_ratio(tw_text *cell, const line *at) {
    const char *key = figure(at->row, "instructions") > 0 ? "instructions" : "seconds";
    if (figure(at->row, key) > 0 && figure(at->first, key) > 0) {
        tw_text_add(cell, "%.2f", figure(at->row, key) / figure(at->first, key));
    }
}

static void add_set_up(tw_text *cell, const line *at) {
    if (figure(at->row, "instructions") > 0) {
        tw_add_grouped(cell, tw_json_count(at->row, "configure_instructions") +
                                 tw_json_count(at->row, "prepare_instructions"));
    }
}

static void add_cycles(tw_text *cell, const line *at) {
    add_count(cell, at->row, "modelled_cycles");
}

static void add_time(tw_text *cell, const line *at) {
    if (figure(at->row, "seconds") > 0) {
        tw_text_add(cell, "%.3f", 1e6 * figure(at->row, "seconds"));
    }
}

static void add_spread(tw_text *cell, const line *at) {
    if (figure(at->row, "seconds") > 0) {
        tw_text_add(cell, "%.1f%%",
                    100 * figure(at->row, "seconds_spread") / figure(at->row, "seconds"));
    }
}

static void add_change(tw_text *cell, const line *at) {
    const json_t *changes = json_object_get(at->row, "change_percent");
    const char *key = json_object_get(changes, "instructions") != NULL ? "instructions" : "seconds";
    if (json_object_get(changes, key) != NULL) {
        tw_text_add(cell, "%+.1f%%", figure(changes, key));
    }
}

static void add_kernel(tw_text *cell, const line *at) {
    const char *kernel = tw_json_text(at->row, "kernel");
    const char *timed = tw_json_text(at->row, "timed_kernel");
    tw_text_add(cell, "%s", kernel[0] != '\0' ? kernel : "-");
    if (timed[0] != '\0' && strcmp(timed, kernel) != 0) {
        tw_text_add(cell, " (timed: %s)", timed);
    }
}

// One whose cells are all empty is left out.
static const struct column {
    const char *title;
    void (*add)(tw_text *cell, const line *at);
    bool is_text;
} columns[] = {
    {"runner", add_runner, true},
    {"cpu", add_cpu, true},
    {"instructions", add_instructions, false},
    {"per element", add_per_element, false},
    {"configure", add_set_up, false},
    {"modelled cycles", add_cycles, false},
    {"median us", add_time, false},
    {"spread", add_spread, false},
    {"ratio", add_ratio, false},
    {"change", add_change, false},
    {"kernel", add_kernel, true},
};

static line line_at(const json_t *rows, size_t index, size_t group) {
    return (line){json_array_get(rows, index),
                  group > 1 ? json_array_get(rows, index - index % group) : NULL};
}

static void find_widths(const json_t *rows, size_t group, size_t *widths) {
    tw_text cell = {0};
    for (size_t i = 0; i < TW_COUNT(columns); i++) {
        for (size_t index = 0; index < json_array_size(rows); index++) {
            const line at = line_at(rows, index, group);
            tw_text_clear(&cell);
            columns[i].add(&cell, &at);
            widths[i] = cell.length > widths[i] ? cell.length : widths[i];
        }
        const size_t title = strlen(columns[i].title);
        widths[i] = widths[i] > 0 && title > widths[i] ? title : widths[i];
    }
    tw_text_free(&cell);
}

// Without a line, the titles.
static void add_cells(tw_text *out, const line *at, const size_t *widths) {
    tw_text cell = {0};
    for (size_t i = 0; i < TW_COUNT(columns); i++) {
        tw_text_clear(&cell);
        if (at != NULL) {
            columns[i].add(&cell, at);
        }
        if (widths[i] > 0) {
            tw_text_add(out, columns[i].is_text ? "%-*s  " : "%*s  ", (int)widths[i],
                        at != NULL ? tw_text_string(&cell) : columns[i].title);
        }
    }
    tw_text_free(&cell);
}

static void put_line(tw_text *text, FILE *stream) {
    while (text->length > 0 && text->characters[text->length - 1] == ' ') {
        text->characters[--text->length] = '\0';
    }
    tw_put_visible_line(tw_text_string(text), stream);
    tw_text_clear(text);
}

// A line with the distinct values of a member, if any row has it.
static void put_legend(const json_t *rows, const char *label, const char *key, FILE *stream) {
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *value = tw_json_text(json_array_get(rows, i), key);
        if (value[0] != '\0') {
            tw_json_add_unique(values, value);
        }
    }
    tw_text text = {0};
    tw_text_add(&text, "%s: ", label);
    tw_json_join(&text, values, "; ");
    if (json_array_size(values) > 0) {
        put_line(&text, stream);
    }
    tw_text_free(&text);
    json_decref(values);
}

static void put_row(const line *at, const size_t *widths, FILE *stream) {
    tw_text text = {0};
    if (at->first == at->row) {
        fputc('\n', stream);
        tw_text_add(&text, "%s", tw_json_text(at->row, "case"));
        put_line(&text, stream);
    }
    add_cells(&text, at, widths);
    tw_text_add(&text, "%s", at->first == NULL ? tw_json_text(at->row, "case") : "");
    static const char *const troubles[] = {"failed", "skipped", "excused"};
    for (size_t i = 0; i < TW_COUNT(troubles); i++) {
        if (json_object_get(at->row, troubles[i]) != NULL) {
            tw_text_add(&text, " (%s: %s)", troubles[i], tw_json_text(at->row, troubles[i]));
        }
    }
    put_line(&text, stream);
    tw_text_free(&text);
}

void tw_write_bench_table(const json_t *report, size_t group, FILE *stream) {
    const json_t *rows = json_object_get(report, "results");
    if (json_array_size(rows) == 0) {
        return;
    }
    put_legend(rows, "CPU", "cpu", stream);
    put_legend(rows, "Compiler", "compiler", stream);
    put_legend(rows, "Cycles are modelled, without caches or mispredictions", "cycle_model",
               stream);
    put_legend(rows, "Timed on", "timed_on", stream);
    fputc('\n', stream);
    size_t widths[TW_COUNT(columns)] = {0};
    find_widths(rows, group, widths);
    tw_text titles = {0};
    add_cells(&titles, NULL, widths);
    tw_text_add(&titles, "%s", group == 1 ? "case" : "");
    put_line(&titles, stream);
    tw_text_free(&titles);
    for (size_t index = 0; index < json_array_size(rows); index++) {
        const line at = line_at(rows, index, group);
        put_row(&at, widths, stream);
    }
    fputc('\n', stream);
}
