// Records as JSON.
#include "lines.h"
#include "memory.h"
#include "record.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static json_t *add_members(json_t *object, const tw_schema *schema, const void *record);

static json_t *value_of(const tw_member *member, const void *value) {
    const tw_list *list = value;
    const tw_numbers *numbers = value;
    switch (member->type) {
    case TW_MEMBER_COUNT:
        return json_integer((json_int_t)(*(const size_t *)value));
    case TW_MEMBER_FLAG:
        return json_boolean(*(const bool *)value);
    case TW_MEMBER_REAL:
        return (member->traits & TW_WHOLE) != 0 ? json_integer(llround(*(const double *)value))
                                                : json_real(*(const double *)value);
    case TW_MEMBER_STRING:
        return json_string(tw_or_empty(*(const char *const *)value));
    case TW_MEMBER_RECORD:
        return add_members(json_object(), member->schema, value);
    default:
        break;
    }
    json_t *array = json_array();
    for (size_t i = 0; member->type == TW_MEMBER_NUMBERS && i < numbers->count; i++) {
        json_array_append_new(array, json_integer((json_int_t)numbers->items[i]));
    }
    for (size_t i = 0; member->type != TW_MEMBER_NUMBERS && i < list->count; i++) {
        json_array_append_new(array,
                              member->type == TW_MEMBER_STRINGS
                                  ? json_string(list->items[i])
                                  : add_members(json_object(), member->schema, list->items[i]));
    }
    return array;
}

// Null if it is left out.
static json_t *member_of(const tw_member *member, const void *record) {
    const bool may_be_empty =
        (member->traits & (TW_OPTIONAL | TW_OR_NULL)) != 0 || member->flag != 0;
    if (may_be_empty && tw_member_is_empty(member, record)) {
        return (member->traits & TW_OR_NULL) != 0 ? json_null() : NULL;
    }
    return value_of(member, (const char *)record + member->offset);
}

static json_t *add_members(json_t *object, const tw_schema *schema, const void *record) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        json_object_set_new(object, member->name, member_of(member, record));
    }
    return object;
}

void tw_write_record(const tw_schema *schema, const void *record, const tw_schema *more_schema,
                     const void *more, FILE *stream) {
    json_t *object = add_members(json_object(), schema, record);
    json_dumpf(more != NULL ? add_members(object, more_schema, more) : object, stream,
               JSON_INDENT(1));
    fputc('\n', stream);
    json_decref(object);
}

char *tw_member_text(const tw_member *member, const void *record) {
    json_t *value = member_of(member, record);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
    return text;
}

static bool read_count(const json_t *json, size_t *count) {
    const size_t value = (size_t)json_integer_value(json);
    *count = value <= TW_LARGEST_COUNT ? value : 0;
    return json_is_integer(json) && *count == value;
}

static bool read_members(const json_t *object, const tw_schema *schema, void *record,
                         tw_error *error);

static bool read_item(const json_t *item, const tw_member *member, void *list, tw_error *error) {
    tw_numbers *numbers = list;
    if (member->type == TW_MEMBER_NUMBERS) {
        return numbers->count < TW_MOST_NUMBERS &&
               read_count(item, &numbers->items[numbers->count++]);
    }
    if (member->type == TW_MEMBER_STRINGS) {
        tw_strings_add(list, tw_or_empty(json_string_value(item)));
        return json_is_string(item);
    }
    void *row = tw_list_add(list, tw_allocate(1, member->schema->size));
    return read_members(item, member->schema, row, error) ||
           TW_FAIL_IN(error, "%s[%zu]", member->name, ((tw_list *)list)->count - 1);
}

// Only a record or rows set the error.
static bool read_value(const json_t *json, const tw_member *member, void *value, tw_error *error) {
    switch (member->type) {
    case TW_MEMBER_COUNT:
        return read_count(json, value);
    case TW_MEMBER_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case TW_MEMBER_REAL:
        *(double *)value = json_number_value(json);
        return json_is_number(json) && ((member->traits & TW_WHOLE) == 0 || *(double *)value >= 0);
    case TW_MEMBER_STRING:
        tw_set_string(value, json_string_value(json));
        return json_is_string(json);
    case TW_MEMBER_RECORD:
        return json_is_object(json) && (read_members(json, member->schema, value, error) ||
                                        TW_FAIL_IN(error, "%s", member->name));
    default:
        break;
    }
    bool ok =
        json_is_array(json) && (member->length == 0 || json_array_size(json) == member->length);
    for (size_t i = 0; ok && i < json_array_size(json); i++) {
        ok = read_item(json_array_get(json, i), member, value, error);
    }
    return ok;
}

static bool read_members(const json_t *object, const tw_schema *schema, void *record,
                         tw_error *error) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        const json_t *json = json_object_get(object, member->name);
        void *value = (char *)record + member->offset;
        if (json == NULL ? (member->traits & (TW_OPTIONAL | TW_ADDED)) != 0
                         : json_is_null(json) && (member->traits & TW_OR_NULL) != 0) {
            if (member->type == TW_MEMBER_REAL) {
                *(double *)value = NAN;
            }
            continue;
        }
        error->message[0] = '\0';
        if (!read_value(json, member, value, error)) {
            return error->message[0] == '\0' && TW_FAIL(error, "`%s` is %s", member->name,
                                                        json == NULL ? "missing" : "malformed");
        }
        if (member->flag != 0) {
            ((bool *)record)[member->flag - 1] = true;
        }
    }
    return true;
}

void *tw_read_record(const tw_schema *schema, FILE *stream, bool *sound, int *line,
                     tw_error *error) {
    tw_text text = {0};
    if (!tw_read_text(stream, &text, line, error)) {
        tw_text_free(&text);
        *sound = false;
        return NULL;
    }
    json_error_t cause;
    json_t *object = json_loads(tw_text_string(&text), JSON_REJECT_DUPLICATES, &cause);
    tw_text_free(&text);
    *line = cause.line;
    void *record = object != NULL ? tw_allocate(1, schema->size) : NULL;
    *sound = object != NULL ? read_members(object, schema, record, error)
                            : TW_FAIL(error, "%s", cause.text);
    json_decref(object);
    return record;
}

bool tw_is_utf8(const char *string) {
    json_t *value = json_string(string);
    const bool valid = value != NULL;
    json_decref(value);
    return valid;
}
