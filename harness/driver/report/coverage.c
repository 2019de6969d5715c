#include "coverage.h"

#include "base/smaller.h"
#include "ranges.h"

#include <stdlib.h>
#include <string.h>

static const tw_member source[] = {
    TW_MEMBER(tw_source_row, file, TW_KEY),
    TW_MEMBER(tw_source_row, lines, TW_REQUIRED),
    TW_MEMBER(tw_source_row, missed, TW_REQUIRED),
    {0},
};
static const tw_schema source_schema = {sizeof(tw_source_row), source, NULL};

static const tw_member function[] = {
    TW_MEMBER(tw_function_row, name, TW_OPTIONAL),
    TW_MEMBER(tw_function_row, unit, TW_OPTIONAL),
    TW_MEMBER(tw_function_row, address, TW_KEY),
    TW_MEMBER(tw_function_row, instructions, TW_REQUIRED),
    TW_MEMBER(tw_function_row, ran, TW_REQUIRED),
    TW_MEMBER(tw_function_row, missed, TW_REQUIRED),
    TW_MEMBER(tw_function_row, file, TW_OPTIONAL),
    TW_MEMBER(tw_function_row, line, TW_OPTIONAL),
    TW_ROWS(tw_function_row, sources, source_schema, TW_OPTIONAL),
    {0},
};

static int compare_addresses(const void *first, const void *second) {
    const tw_function_row *a = first;
    const tw_function_row *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

const tw_schema tw_function_schema = {sizeof(tw_function_row), function, compare_addresses};

static const tw_member object[] = {
    TW_MEMBER(tw_object_row, name, TW_KEY),
    TW_MEMBER(tw_object_row, checksum, TW_KEY),
    TW_MEMBER(tw_object_row, function_count, TW_REQUIRED),
    TW_MEMBER(tw_object_row, instructions, TW_REQUIRED),
    TW_ROWS(tw_object_row, functions, tw_function_schema, TW_REQUIRED),
    {0},
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const tw_object_row *)a)->name, ((const tw_object_row *)b)->name);
}

const tw_schema tw_object_schema = {sizeof(tw_object_row), object, compare_names};

static void keep_common(const char **ranges, const char *others) {
    char *common = tw_ranges_common(*ranges, others);
    tw_set_string(ranges, common);
    free(common);
}

static void join_function(tw_function_row *into, const tw_function_row *from) {
    keep_common(&into->missed, from->missed);
    into->ran = into->instructions - tw_smaller(tw_ranges_count(into->missed), into->instructions);
    for (size_t i = 0; i < from->sources.count; i++) {
        tw_source_row *own =
            tw_join_row(&into->sources.any, &source_schema, from->sources.items[i]);
        keep_common(&own->missed, from->sources.items[i]->missed);
    }
}

void tw_join_object(tw_list *objects, const tw_object_row *from) {
    tw_object_row *into = tw_find_row(objects, &tw_object_schema, from);
    if (into == NULL) {
        tw_add_row(objects, &tw_object_schema, from);
        return;
    }
    for (size_t i = 0; i < from->functions.count; i++) {
        const tw_function_row *row = from->functions.items[i];
        join_function(tw_join_row(&into->functions.any, &tw_function_schema, row), row);
    }
    tw_record_sort(&tw_object_schema, into);
}
