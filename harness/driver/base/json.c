#include "json.h"

json_t *tw_json_take(tw_text *text) {
    json_t *value = json_string(tw_text_string(text));
    tw_text_free(text);
    return value;
}

json_t *tw_json_size(size_t number) {
    return json_integer((json_int_t)number);
}

const char *tw_json_text(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string != NULL ? string : "";
}

size_t tw_json_count(const json_t *object, const char *key) {
    const json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 ? (size_t)number : 0;
}
