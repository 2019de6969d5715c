#include "coverage_views.h"

#include "base/memory.h"
#include "base/smaller.h"
#include "markup.h"
#include "ranges.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_FUNCTIONS = 10, TEXT_FILES = 3, TEXT_NAMES = 8, TEXT_WIDTH = 90, WORD = 4 };

// An object's functions: those that were entered, with the most missed first, then the others.
typedef struct ranking {
    const tw_function_row **rows;
    size_t count, entered, partly;
    size_t ran, in_entered; // instructions
    size_t folder_length;   // of what all source paths begin with
} ranking;

static int compare_misses(const void *first, const void *second) {
    const tw_function_row *a = *(const tw_function_row *const *)first;
    const tw_function_row *b = *(const tw_function_row *const *)second;
    if ((a->ran == 0) != (b->ran == 0)) {
        return a->ran == 0 ? 1 : -1;
    }
    if (a->instructions - a->ran != b->instructions - b->ran) {
        return a->instructions - a->ran > b->instructions - b->ran ? -1 : 1;
    }
    return (a->address > b->address) - (a->address < b->address);
}

static size_t common_folder_length(const tw_object_row *object) {
    const char *first = NULL;
    size_t length = SIZE_MAX;
    for (size_t i = 0; i < object->functions.count; i++) {
        const tw_function_row *row = object->functions.items[i];
        for (size_t source = 0; source < row->sources.count; source++) {
            const char *file = row->sources.items[source]->file;
            first = first != NULL ? first : file;
            size_t shared = 0;
            for (size_t at = 0; at < length && file[at] != '\0' && file[at] == first[at]; at++) {
                shared = file[at] == '/' ? at + 1 : shared;
            }
            length = shared;
        }
    }
    return first != NULL ? length : 0;
}

static ranking rank(const tw_object_row *object) {
    ranking found = {.rows = tw_allocate(object->functions.count, sizeof(tw_function_row *)),
                     .folder_length = common_folder_length(object)};
    for (; found.count < object->functions.count; found.count++) {
        const tw_function_row *row = found.rows[found.count] = object->functions.items[found.count];
        found.entered += row->ran > 0;
        found.partly += row->ran > 0 && row->ran < row->instructions;
        found.ran += row->ran;
        found.in_entered += row->ran > 0 ? row->instructions : 0;
    }
    qsort((void *)found.rows, found.count, sizeof(tw_function_row *), compare_misses);
    return found;
}

// Rounded down, so that 100 means all.
static double percent(size_t part, size_t whole) {
    return whole > 0 ? (double)(size_t)(1000.0 * (double)part / (double)whole) / 10 : 0;
}

static void describe_object(tw_text *out, const tw_object_row *object, const ranking *ranked) {
    tw_text_add(out,
                "entered %zu of %zu functions, and ran %.1f%% of their instructions (%zu of %zu)",
                ranked->entered, object->function_count, percent(ranked->ran, ranked->in_entered),
                ranked->ran, ranked->in_entered);
}

static void add_name(tw_text *out, const tw_function_row *row) {
    if (row->name != NULL) {
        tw_text_add(out, "%s", row->name);
    } else {
        tw_text_add(out, "at 0x%zx", row->address);
    }
    if (row->unit != NULL) { // static functions of several files can share a name
        tw_text_add(out, " (%s)", row->unit);
    }
}

// Lines without code do not interrupt a stretch of missed ones.
static void add_missed_lines(tw_text *out, const tw_source_row *source) {
    const char *missed = source->missed;
    const char *separator = ":";
    tw_range stretch;
    for (bool more = tw_next_range(&missed, &stretch); more; separator = ",") {
        tw_range next = {0};
        while ((more = tw_next_range(&missed, &next))) {
            char between[48];
            snprintf(between, sizeof between, "%zu-%zu", stretch.last + 1, next.first - 1);
            char *code = tw_ranges_common(source->lines, between);
            const bool interrupts = code[0] != '\0';
            free(code);
            if (interrupts) {
                break;
            }
            stretch.last = next.last;
        }
        tw_text_add(out, "%s%zu", separator, stretch.first);
        if (stretch.last > stretch.first) {
            tw_text_add(out, "-%zu", stretch.last);
        }
        stretch = next;
    }
}

// The missed lines of each file; or, if no whole line was missed, offsets into the function.
static tw_strings describe_misses(const tw_function_row *row, size_t folder_length) {
    tw_strings misses = {0};
    tw_text text = {0};
    for (size_t i = 0; i < row->sources.count; i++) {
        const tw_source_row *source = row->sources.items[i];
        if (source->missed[0] != '\0') {
            tw_text_add(&text, "%s", source->file + folder_length);
            add_missed_lines(&text, source);
            tw_strings_add(&misses, tw_text_string(&text));
            tw_text_clear(&text);
        }
    }
    const char *rest = misses.count == 0 ? row->missed : "";
    for (tw_range range; tw_next_range(&rest, &range);) {
        tw_text_add(&text, "%s+0x%zx", text.length > 0 ? "," : "", WORD * range.first);
        if (range.last > range.first) {
            tw_text_add(&text, "-0x%zx", WORD * range.last);
        }
    }
    tw_strings_add_lines(&misses, tw_text_string(&text));
    tw_text_free(&text);
    return misses;
}

// Cuts a long line short, after a comma if it can, and clears it.
static void put_short_line(const char *indent, tw_text *line, FILE *stream) {
    fputs(indent, stream);
    const bool is_long = line->length > TEXT_WIDTH;
    if (is_long) {
        char *end = memrchr(line->characters, ',', TEXT_WIDTH - 3);
        end = end != NULL ? end + 1 : line->characters + TEXT_WIDTH - 3;
        while ((*end & 0xc0) == 0x80) {
            end--;
        }
        *end = '\0';
    }
    tw_put_visible(tw_text_string(line), stream);
    fputs(is_long ? "...\n" : "\n", stream);
    tw_text_clear(line);
}

static void write_function_text(const tw_function_row *row, size_t folder_length, FILE *stream) {
    tw_text line = {0};
    tw_text_add(&line, "%5.1f%% of %zu  ", percent(row->ran, row->instructions), row->instructions);
    add_name(&line, row);
    put_short_line("  ", &line, stream);
    tw_strings misses = describe_misses(row, folder_length);
    fputs(tw_colour_code(stream, TW_DIM), stream);
    for (size_t i = 0; i < tw_smaller(misses.count, TEXT_FILES); i++) {
        tw_text_add(&line, "%s", misses.items[i]);
        put_short_line(i == 0 ? "    not run: " : "             ", &line, stream);
    }
    if (misses.count > TEXT_FILES) {
        fprintf(stream, "             and lines of %zu more files\n", misses.count - TEXT_FILES);
    }
    fputs(tw_colour_code(stream, TW_PLAIN), stream);
    tw_strings_free(&misses);
    tw_text_free(&line);
}

void tw_write_coverage_text(const tw_report *report, FILE *stream) {
    tw_text line = {0};
    for (size_t i = 0; i < report->coverage.count; i++) {
        const tw_object_row *object = report->coverage.items[i];
        const ranking ranked = rank(object);
        describe_object(&line, object, &ranked);
        fprintf(stream, "%scoverage of ", tw_colour_code(stream, TW_BOLD));
        tw_put_visible(object->name, stream);
        fprintf(stream, "%s: %s\n", tw_colour_code(stream, TW_PLAIN), tw_text_string(&line));
        tw_text_clear(&line);
        for (size_t place = 0; place < tw_smaller(ranked.partly, TEXT_FUNCTIONS); place++) {
            write_function_text(ranked.rows[place], ranked.folder_length, stream);
        }
        if (ranked.partly > TEXT_FUNCTIONS) {
            fprintf(stream, "  %zu more ran in part; --html and --json list them\n",
                    ranked.partly - TEXT_FUNCTIONS);
        }
        for (size_t place = ranked.entered;
             place < tw_smaller(ranked.count, ranked.entered + TEXT_NAMES); place++) {
            tw_text_separate(&line, ", ");
            add_name(&line, ranked.rows[place]);
        }
        if (line.length > 0) {
            tw_text_add(&line, "%s", ranked.count > ranked.entered + TEXT_NAMES ? ", ..." : "");
            put_short_line("  never entered: ", &line, stream);
        }
        free((void *)ranked.rows);
    }
    if (report->has_explored) {
        tw_describe_exploration(&line, &report->explored);
        fprintf(stream, "explored: %s\n", tw_text_string(&line));
    }
    tw_text_free(&line);
}

static void write_function_html(const tw_function_row *row, size_t folder_length, FILE *stream) {
    tw_text name = {0};
    add_name(&name, row);
    tw_put_markup(stream,
                  "<tr><td><code>%s</code></td><td class=\"number %s\">%.1f%%</td>"
                  "<td class=\"number\">%zu</td><td>",
                  tw_text_string(&name), row->ran == 0 ? "skipped" : "",
                  percent(row->ran, row->instructions), row->instructions);
    tw_text_free(&name);
    tw_strings misses = describe_misses(row, folder_length);
    for (size_t i = 0; i < misses.count; i++) {
        tw_put_markup(stream, "<div><code>%s</code></div>", misses.items[i]);
    }
    tw_strings_free(&misses);
    fputs("</td></tr>\n", stream);
}

void tw_write_coverage_html(const tw_report *report, FILE *stream) {
    tw_text line = {0};
    fputs(report->coverage.count > 0 || report->has_explored ? "<h2>Coverage</h2>\n" : "", stream);
    if (report->has_explored) {
        tw_describe_exploration(&line, &report->explored);
        tw_put_markup(stream, "<p class=\"hint\">Explored: %s.</p>\n", tw_text_string(&line));
    }
    for (size_t i = 0; i < report->coverage.count; i++) {
        const tw_object_row *object = report->coverage.items[i];
        const ranking ranked = rank(object);
        tw_text_clear(&line);
        describe_object(&line, object, &ranked);
        tw_put_markup(
            stream,
            "<details class=\"card\"><summary><b>%s</b> <small>%s</small></summary>\n"
            "<table class=\"list\"><thead><tr><th>function</th><th class=\"number\">ran</th>"
            "<th class=\"number\">instructions</th><th>not run</th></tr></thead>\n",
            object->name, tw_text_string(&line));
        for (size_t place = 0; place < ranked.count; place++) {
            write_function_html(ranked.rows[place], ranked.folder_length, stream);
        }
        fputs("</table></details>\n", stream);
        free((void *)ranked.rows);
    }
    tw_text_free(&line);
}
