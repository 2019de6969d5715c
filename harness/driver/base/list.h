// Lists that grow. All zeros is empty.
#pragma once

#include "text.h"

// Of pointers, so that an item stays where it is.
typedef struct tw_list {
    void **items;
    size_t count;
} tw_list;

// The same with typed items. The functions below take its `any`.
#define TW_LIST(type)                                                                              \
    union {                                                                                        \
        struct {                                                                                   \
            type **items; /* NOLINT(bugprone-macro-parentheses) */                                 \
            size_t count;                                                                          \
        };                                                                                         \
        tw_list any;                                                                               \
    }

// Returns the item.
void *tw_list_add(tw_list *list, void *item);
void tw_list_remove(tw_list *list, const void *item);
// Stable, and for short lists. `compare` gets the items themselves.
void tw_list_sort(tw_list *list, int (*compare)(const void *a, const void *b));

// Holds copies, as tw_copy_text makes them.
typedef TW_LIST(const char) tw_strings;

void tw_strings_add(tw_strings *strings, const char *string);
void tw_strings_add_unique(tw_strings *strings, const char *string);
// Adds the lines of a text that are not empty.
void tw_strings_add_lines(tw_strings *strings, const char *text);
bool tw_strings_have(const tw_strings *strings, const char *string);
void tw_strings_join(tw_text *out, const tw_strings *strings, const char *separator);
void tw_strings_free(tw_strings *strings);

// A copy that every format can hold, to be freed: if the string is not UTF-8, each byte beyond
// ASCII becomes `?`. Null for null.
char *tw_copy_text(const char *string);
// Replaces an owned string by such a copy.
void tw_set_string(const char **owned, const char *string);

static inline const char *tw_or_empty(const char *string) {
    return string != NULL ? string : "";
}

// Either may be null.
bool tw_same_string(const char *a, const char *b);
