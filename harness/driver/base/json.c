#include "json.h"

#include "memory.h"

#include <stdlib.h>
#include <string.h>

json_t *tw_json_string(const char *string) {
    json_t *value = json_string(string);
    if (value == NULL) {
        char *ascii = tw_duplicate_string(string);
        for (char *c = ascii; *c != '\0'; c++) {
            *c = (unsigned char)*c < 0x80 ? *c : '?';
        }
        value = json_string(ascii);
        free(ascii);
    }
    return value;
}

json_t *tw_json_take(tw_text *text) {
    json_t *value = tw_json_string(tw_text_string(text));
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

void tw_json_add_count(json_t *object, const char *key, size_t more) {
    json_object_set_new(object, key, tw_json_size(tw_json_count(object, key) + more));
}

json_t *tw_json_list(json_t *object, const char *key) {
    if (!json_is_array(json_object_get(object, key))) {
        json_object_set_new(object, key, json_array());
    }
    return json_object_get(object, key);
}

static bool contains(const json_t *array, const json_t *item) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_equal(json_array_get(array, i), item)) {
            return true;
        }
    }
    return false;
}

void tw_json_add_unique(json_t *array, const char *string) {
    json_t *value = tw_json_string(string);
    if (!contains(array, value)) {
        json_array_append(array, value);
    }
    json_decref(value);
}

void tw_json_join(tw_text *out, const json_t *array, const char *separator) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        tw_text_add(out, "%s", i > 0 ? separator : "");
        if (json_is_string(item)) {
            tw_text_add(out, "%s", json_string_value(item));
        } else {
            tw_text_add(out, "%lld", json_integer_value(item));
        }
    }
}

void tw_json_keep_common(json_t *array, const json_t *other) {
    for (size_t i = json_array_size(array); i-- > 0;) {
        if (!contains(other, json_array_get(array, i))) {
            json_array_remove(array, i);
        }
    }
}

void tw_json_sort(json_t *array, bool (*comes_before)(const json_t *a, const json_t *b)) {
    for (size_t i = 1; i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        size_t place = i;
        while (place > 0 && comes_before(item, json_array_get(array, place - 1))) {
            place--;
        }
        json_array_insert(array, place, item);
        json_array_remove(array, i + 1);
    }
}

void tw_json_write(const json_t *value, FILE *stream) {
    json_dumpf(value, stream, JSON_INDENT(1));
    fputc('\n', stream);
}
