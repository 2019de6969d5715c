// A tracefile, as geninfo(1) describes it. QEMU's log has no counts, so each is 0 or 1.
#include "lcov.h"

#include "base/memory.h"
#include "ranges.h"

#include <stdlib.h>
#include <string.h>

// A function at its first line, or else a line.
typedef struct entry {
    const char *file;
    const char *function;
    size_t line;
    bool ran;
} entry;

typedef struct entries {
    entry *items;
    size_t count;
} entries;

static void add(entries *list, entry item) {
    list->items = tw_make_room(list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

static void add_function(entries *list, const tw_function_row *row) {
    if (row->file != NULL && row->name != NULL) {
        add(list, (entry){row->file, row->name, row->line, row->ran > 0});
    }
    for (size_t i = 0; i < row->sources.count; i++) {
        const tw_source_row *source = row->sources.items[i];
        const char *rest = source->lines;
        for (tw_range range; tw_next_range(&rest, &range);) {
            for (size_t line = range.first; line <= range.last; line++) {
                add(list, (entry){source->file, NULL, line, !tw_ranges_have(source->missed, line)});
            }
        }
    }
}

// In each file, the functions come first.
static int compare_entries(const void *first, const void *second) {
    const entry *a = first;
    const entry *b = second;
    const int by_file = strcmp(a->file, b->file);
    if (by_file != 0 || (a->function == NULL) != (b->function == NULL)) {
        return by_file != 0 ? by_file : a->function != NULL ? -1 : 1;
    }
    return a->function != NULL ? strcmp(a->function, b->function)
                               : (a->line > b->line) - (a->line < b->line);
}

// The format ends a name at a comma, which those of C++ can hold.
static void put_function_name(const char *name, FILE *stream) {
    while (*name != '\0') {
        if (*name == ',') {
            fputc(';', stream);
            name++;
        } else {
            name = tw_put_visible_character(name, stream);
        }
    }
    fputc('\n', stream);
}

// Writes the entries in the file of the first, and returns the one after them.
static const entry *write_file(const entry *at, const entry *end, FILE *stream) {
    const char *file = at->file;
    size_t found[2] = {0}; // lines, and functions
    size_t hit[2] = {0};
    fputs("SF:", stream);
    tw_put_visible_line(file, stream);
    while (at < end && strcmp(at->file, file) == 0) {
        const entry *first = at;
        bool ran = false;
        for (; at < end && compare_entries(at, first) == 0; at++) {
            ran |= at->ran;
        }
        if (first->function != NULL) {
            fprintf(stream, "FN:%zu,", first->line);
            put_function_name(first->function, stream);
            fprintf(stream, "FNDA:%d,", ran);
            put_function_name(first->function, stream);
        } else {
            fprintf(stream, "DA:%zu,%d\n", first->line, ran);
        }
        found[first->function != NULL]++;
        hit[first->function != NULL] += ran;
    }
    fprintf(stream, "FNF:%zu\nFNH:%zu\nLF:%zu\nLH:%zu\nend_of_record\n", found[1], hit[1], found[0],
            hit[0]);
    return at;
}

static entries list_entries(const tw_report *report) {
    entries list = {0};
    for (size_t i = 0; i < report->coverage.count; i++) {
        const tw_object_row *object = report->coverage.items[i];
        for (size_t function = 0; function < object->functions.count; function++) {
            add_function(&list, object->functions.items[function]);
        }
    }
    return list;
}

bool tw_has_source_lines(const tw_report *report) {
    const entries list = list_entries(report);
    free(list.items);
    return list.count > 0;
}

void tw_write_lcov(const tw_report *report, FILE *stream) {
    const entries list = list_entries(report);
    fputs(TW_LCOV_START, stream);
    if (list.count > 0) {
        qsort(list.items, list.count, sizeof(entry), compare_entries);
        for (const entry *at = list.items; at < list.items + list.count;) {
            at = write_file(at, list.items + list.count, stream);
        }
    }
    free(list.items);
}
