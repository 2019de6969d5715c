// Shorthands for Jansson. The getters give an empty or zero value for a missing member.
#pragma once

#include "text.h"

#include <jansson.h>

// Any bytes: what is not UTF-8 becomes `?`, since JSON cannot hold it.
json_t *tw_json_string(const char *string);
// Likewise, and frees the text.
json_t *tw_json_take(tw_text *text);
json_t *tw_json_size(size_t number);

const char *tw_json_text(const json_t *object, const char *key);
size_t tw_json_count(const json_t *object, const char *key);
void tw_json_add_count(json_t *object, const char *key, size_t more);
// The array under that key, added if it is missing.
json_t *tw_json_list(json_t *object, const char *key);
// Appends a string unless the array has it.
void tw_json_add_unique(json_t *array, const char *string);
// The strings or integers of an array, joined.
void tw_json_join(tw_text *out, const json_t *array, const char *separator);
// Removes the items that `other` lacks.
void tw_json_keep_common(json_t *array, const json_t *other);
// Stable, and for short arrays.
void tw_json_sort(json_t *array, bool (*comes_before)(const json_t *a, const json_t *b));

void tw_json_write(const json_t *value, FILE *stream);
