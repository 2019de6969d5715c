// Case lines. Printing and parsing round-trip.
#pragma once

#include "base/text.h"
#include "case.h"

// Gives a finished case, to be freed. On failure there is nothing to free.
bool tw_parse_case(const char *line, tw_case *c, tw_error *error);
void tw_print_case(tw_text *out, const tw_case *c);
// The line, to be freed.
char *tw_case_line(const tw_case *c);

// Cleans up what people type: lower case, no comment, and single spaces between words only.
// The result is to be freed.
char *tw_normalize_words(const char *text);

// The op of that name; if there is none, the error suggests one.
const tw_op *tw_require_op(const char *name, tw_error *error);

// Case lines that are known to parse.
typedef struct tw_case_list {
    char **lines;
    size_t count;
} tw_case_list;

// Whether a command-line argument is a case line, and not the name of a file.
bool tw_is_case_line(const char *argument);
// Adds what a command-line argument stands for: a case line, a file of them, or `-`.
bool tw_case_list_add(tw_case_list *list, const char *argument, tw_error *error);
bool tw_case_list_add_file(tw_case_list *list, const char *path, tw_error *error);
void tw_case_list_free(tw_case_list *list);
