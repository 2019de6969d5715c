// The part of a report that says which code ran. Sets of numbers are as in ranges.h.
#pragma once

#include "base/record.h"

typedef struct tw_source_row {
    const char *file;
    const char *lines;  // that the function has instructions for
    const char *missed; // those of which none ran
} tw_source_row;

typedef struct tw_function_row {
    const char *name; // null if it has none
    const char *unit; // the file that was compiled, if the function is static
    size_t address;
    size_t instructions, ran;
    const char *missed; // instructions, numbered from the function's start
    const char *file;   // where it begins, or null
    size_t line;
    TW_LIST(tw_source_row) sources;
} tw_function_row;

// The runner, or a shared library.
typedef struct tw_object_row {
    const char *name, *checksum;
    size_t function_count, instructions; // of all its functions, listed or not
    TW_LIST(tw_function_row) functions;  // by address
} tw_object_row;

extern const tw_schema tw_function_schema, tw_object_schema;

// Adds a shard's row to a list of them. Code is missed only if every shard missed it.
void tw_join_object(tw_list *objects, const tw_object_row *from);
