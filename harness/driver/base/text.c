#include "text.h"

#include "memory.h"
#include "smaller.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void reserve(tw_text *text, size_t more) {
    if (text->characters == NULL || text->length + more >= text->capacity) {
        text->capacity = 2 * (text->length + more) + 64;
        text->characters = tw_resize(text->characters, text->capacity, 1);
    }
}

void tw_text_add(tw_text *text, const char *format, ...) {
    for (size_t needed = 0;;) {
        reserve(text, needed);
        const size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf(text->characters + text->length, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->length += needed;
            return;
        }
    }
}

void tw_text_add_bytes(tw_text *text, const char *bytes, size_t length) {
    reserve(text, length);
    memcpy(text->characters + text->length, bytes, length);
    text->length += length;
    text->characters[text->length] = '\0';
}

void tw_text_separate(tw_text *text, const char *separator) {
    if (text->length > 0) {
        tw_text_add(text, "%s", separator);
    }
}

void tw_text_add_shell_word(tw_text *text, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        tw_text_add(text, "%s", word);
        return;
    }
    tw_text_add(text, "'");
    for (const char *c = word; *c != '\0'; c++) {
        tw_text_add_bytes(text, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    }
    tw_text_add(text, "'");
}

const char *tw_text_string(const tw_text *text) {
    return text->length > 0 ? text->characters : "";
}

void tw_text_clear(tw_text *text) {
    text->length = 0;
}

char *tw_text_take(tw_text *text) {
    tw_text_add_bytes(text, "", 0);
    char *string = text->characters;
    *text = (tw_text){0};
    return string;
}

void tw_text_free(tw_text *text) {
    free(text->characters);
    *text = (tw_text){0};
}

// The code point at `c` if it is a C1 control, a line separator, a control of writing direction
// or one that XML forbids; otherwise 0.
static unsigned hidden_code_point(const unsigned char *c) {
    if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) {
        return c[1];
    }
    if ((c[0] & 0xf0) != 0xe0 || (c[1] & 0xc0) != 0x80 || (c[2] & 0xc0) != 0x80) {
        return 0;
    }
    const unsigned code = (c[0] & 0xfU) << 12 | (c[1] & 0x3fU) << 6 | (c[2] & 0x3fU);
    const bool hidden =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code >= 0xfffe;
    return hidden ? code : 0;
}

size_t tw_hidden_length(const char *string) {
    const unsigned char *c = (const unsigned char *)string;
    const unsigned code = hidden_code_point(c);
    return code >= 0x800 ? 3 : code != 0 ? 2 : *c < ' ' || *c == 0x7f;
}

const char *tw_put_visible_character(const char *string, FILE *stream) {
    const unsigned char *c = (const unsigned char *)string;
    const size_t hidden = tw_hidden_length(string);
    if (hidden > 1) {
        fprintf(stream, "\\u%04x", hidden_code_point(c));
    } else {
        fprintf(stream, hidden == 1 ? "\\x%02x" : "%c", *c);
    }
    return string + (hidden > 0 ? hidden : 1);
}

void tw_put_visible(const char *string, FILE *stream) {
    while (*string != '\0') {
        string = tw_put_visible_character(string, stream);
    }
}

void tw_put_visible_line(const char *string, FILE *stream) {
    tw_put_visible(string, stream);
    fputc('\n', stream);
}

bool tw_skip_prefix(const char **string, const char *prefix) {
    const bool found = strncmp(*string, prefix, strlen(prefix)) == 0;
    *string += found ? strlen(prefix) : 0;
    return found;
}

enum { LONGEST_WORD = 32 };

// Insertions, deletions, substitutions and swaps of neighbours.
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_WORD);
    const size_t columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = tw_smaller(tw_smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                    cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = tw_smaller(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

void tw_suggest(tw_suggestion *suggestion, const char *candidate) {
    const size_t distance = edit_distance(suggestion->word, candidate);
    const bool close = distance <= (strlen(suggestion->word) + 2) / 2;
    if (close && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
