// The results as text: a line for each case, or for each runner under each case.
#include "bench.h"

#include <math.h>
#include <string.h>

typedef struct line {
    const tw_bench_result *row;
    const tw_bench_result *first; // of its case, if there are several; otherwise null
    bool cpus_differ;             // between the results
} line;

void tw_add_grouped(tw_text *out, uint64_t number) {
    if (number >= 1000) {
        tw_add_grouped(out, number / 1000);
    }
    tw_text_add(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void add_count(tw_text *cell, double count) {
    if (count > 0) {
        tw_add_grouped(cell, (uint64_t)count);
    }
}

static void add_runner(tw_text *cell, const line *at) {
    if (at->first != NULL) {
        tw_text_add(cell, "%s", at->row->runner);
    }
}

static void add_cpu(tw_text *cell, const line *at) {
    if (at->first != NULL || at->cpus_differ) {
        tw_text_add(cell, "%s", at->row->cpu);
    }
}

static void add_instructions(tw_text *cell, const line *at) {
    add_count(cell, at->row->instructions);
}

static void add_per_element(tw_text *cell, const line *at) {
    if (at->row->instructions > 0) {
        tw_text_add(cell, "%.3f", at->row->instructions / (double)at->row->elements);
    }
}

static void add_ratio(tw_text *cell, const line *at) {
    if (at->first == NULL) {
        return;
    }
    const bool counted = at->row->instructions > 0;
    const double own = counted ? at->row->instructions : at->row->seconds;
    const double first = counted ? at->first->instructions : at->first->seconds;
    if (own > 0 && first > 0) {
        tw_text_add(cell, "%.2f", own / first);
    }
}

static void add_configure(tw_text *cell, const line *at) {
    add_count(cell, at->row->configure_instructions);
}

static void add_prepare(tw_text *cell, const line *at) {
    add_count(cell, at->row->prepare_instructions);
}

static void add_cycles(tw_text *cell, const line *at) {
    add_count(cell, at->row->modelled_cycles);
}

static void add_time(tw_text *cell, const line *at) {
    if (at->row->seconds > 0) {
        tw_text_add(cell, "%.3f", 1e6 * at->row->seconds);
    }
}

static void add_spread(tw_text *cell, const line *at) {
    if (at->row->seconds > 0) {
        tw_text_add(cell, "%.1f%%", 100 * at->row->seconds_spread / at->row->seconds);
    }
}

static void add_change(tw_text *cell, const line *at) {
    const tw_bench_change *change = &at->row->change_percent;
    const double percent = isnan(change->instructions) ? change->seconds : change->instructions;
    if (!isnan(percent)) {
        tw_text_add(cell, "%+.1f%%", percent);
    }
}

static void add_kernel(tw_text *cell, const line *at) {
    const char *kernel = tw_or_empty(at->row->kernel);
    const char *timed = tw_or_empty(at->row->timed_kernel);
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
    {"prepare", add_prepare, false},
    {"configure", add_configure, false},
    {"modelled cycles", add_cycles, false},
    {"median us", add_time, false},
    {"spread", add_spread, false},
    {"ratio", add_ratio, false},
    {"change", add_change, false},
    {"kernel", add_kernel, true},
};

static line line_at(const tw_bench_results *all, size_t index, size_t group) {
    tw_bench_result *const *rows = all->results.items;
    return (line){rows[index], group > 1 ? rows[index - index % group] : NULL,
                  !tw_same_string(rows[0]->cpu, rows[all->results.count - 1]->cpu)};
}

static void find_widths(const tw_bench_results *all, size_t group, size_t *widths) {
    tw_text cell = {0};
    for (size_t i = 0; i < TW_COUNT(columns); i++) {
        for (size_t index = 0; index < all->results.count; index++) {
            const line at = line_at(all, index, group);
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

// A line with the distinct values of the string at that offset, if any result has one.
static void put_legend(const tw_bench_results *all, const char *label, size_t offset,
                       FILE *stream) {
    tw_strings values = {0};
    for (size_t i = 0; i < all->results.count; i++) {
        const char *value = *(const char **)((char *)all->results.items[i] + offset);
        if (tw_or_empty(value)[0] != '\0') {
            tw_strings_add_unique(&values, value);
        }
    }
    tw_text text = {0};
    tw_text_add(&text, "%s: ", label);
    tw_strings_join(&text, &values, "; ");
    if (values.count > 0) {
        put_line(&text, stream);
    }
    tw_text_free(&text);
    tw_strings_free(&values);
}

static void add_remark(tw_text *text, const char *label, const char *remark) {
    if (remark != NULL) {
        tw_text_add(text, " (%s: %s)", label, remark);
    }
}

static void put_row(const line *at, const size_t *widths, FILE *stream) {
    tw_text text = {0};
    if (at->first == at->row) {
        fputc('\n', stream);
        tw_text_add(&text, "%s", at->row->line);
        put_line(&text, stream);
    }
    add_cells(&text, at, widths);
    tw_text_add(&text, "%s", at->first == NULL ? at->row->line : "");
    add_remark(&text, "failed", at->row->failed);
    add_remark(&text, "skipped", at->row->skipped);
    add_remark(&text, "excused", at->row->excused);
    put_line(&text, stream);
    tw_text_free(&text);
}

void tw_write_bench_table(const tw_bench_results *all, size_t group, FILE *stream) {
    if (all->results.count == 0) {
        return;
    }
    put_legend(all, "CPU", offsetof(tw_bench_result, cpu), stream);
    put_legend(all, "Compiler", offsetof(tw_bench_result, compiler), stream);
    put_legend(all, "Cycles are modelled, without caches or mispredictions",
               offsetof(tw_bench_result, cycle_model), stream);
    put_legend(all, "Timed on", offsetof(tw_bench_result, timed_on), stream);
    fputc('\n', stream);
    size_t widths[TW_COUNT(columns)] = {0};
    find_widths(all, group, widths);
    tw_text titles = {0};
    add_cells(&titles, NULL, widths);
    tw_text_add(&titles, "%s", group == 1 ? "case" : "");
    put_line(&titles, stream);
    tw_text_free(&titles);
    for (size_t index = 0; index < all->results.count; index++) {
        const line at = line_at(all, index, group);
        put_row(&at, widths, stream);
    }
    fputc('\n', stream);
}
