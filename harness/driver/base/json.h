// Shorthands for Jansson. The getters give an empty or zero value for a missing member.
#pragma once

#include "text.h"

#include <jansson.h>

// Of ASCII. Frees the text.
json_t *tw_json_take(tw_text *text);
json_t *tw_json_size(size_t number);

const char *tw_json_text(const json_t *object, const char *key);
size_t tw_json_count(const json_t *object, const char *key);
