// A string that grows. All zeros is empty.
#pragma once

#include "error.h"

#include <stddef.h>
#include <stdio.h>

typedef struct tw_text {
    char *characters; // null until something is added
    size_t length, capacity;
} tw_text;

TW_PRINTF(2) void tw_text_add(tw_text *text, const char *format, ...);
void tw_text_add_bytes(tw_text *text, const char *bytes, size_t length);
// Adds `separator` unless the text is empty.
void tw_text_separate(tw_text *text, const char *separator);
// Adds a word so that a POSIX shell reads it back unchanged.
void tw_text_add_shell_word(tw_text *text, const char *word);

const char *tw_text_string(const tw_text *text);
void tw_text_clear(tw_text *text);
// Hands the string to the caller, who frees it, and leaves the text empty.
char *tw_text_take(tw_text *text);
void tw_text_free(tw_text *text);

// Writes a string with its control characters spelled out, so that it cannot steer a terminal.
void tw_put_visible(const char *string, FILE *stream);
// Likewise, and ends the line.
void tw_put_visible_line(const char *string, FILE *stream);
// Likewise for the start of a string that is not empty. Returns the rest.
const char *tw_put_visible_character(const char *string, FILE *stream);
// The bytes in its first character if that is one to be spelled out; otherwise 0.
size_t tw_hidden_length(const char *string);

// Moves `*string` past `prefix`, if it starts with that.
bool tw_skip_prefix(const char **string, const char *prefix);

// Keeps the candidate most like a misspelled word.
typedef struct tw_suggestion {
    const char *word;
    const char *best; // null if nothing offered was close
    size_t distance;
} tw_suggestion;

void tw_suggest(tw_suggestion *suggestion, const char *candidate);
