#include <string.h>
#include <twincheck/field.h>

// Stands for any small enum, whatever width the ABI gives those.
typedef enum any_choice { LAST_CHOICE = UINT8_MAX } __attribute__((may_alias)) any_choice;

const char *const *tw_field_choices(const tw_field *field) {
    static const char *const no_yes[] = {"no", "yes", NULL};
    return field->kind == TW_FIELD_FLAG ? no_yes : field->choices;
}

const tw_field *tw_field_find(const tw_field *fields, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (fields[i].name[0] == name[0] && strcmp(fields[i].name, name) == 0) {
            return &fields[i];
        }
    }
    return NULL;
}

static inline int64_t get_whole_item(tw_field_kind kind, const void *items, uint32_t i) {
    if (kind == TW_FIELD_SIZE) {
        return (int64_t)((const size_t *)items)[i];
    }
    if (kind == TW_FIELD_CHOICE) {
        return ((const any_choice *)items)[i];
    }
    return kind == TW_FIELD_FLAG ? ((const bool *)items)[i] : ((const int32_t *)items)[i];
}

static double get_item(tw_field_kind kind, const void *items, uint32_t i) {
    if (kind == TW_FIELD_FLOAT) {
        return ((const float *)items)[i];
    }
    return kind == TW_FIELD_DOUBLE ? ((const double *)items)[i]
                                   : (double)get_whole_item(kind, items, i);
}

static void set_item(tw_field_kind kind, void *items, uint32_t i, double item) {
    switch (kind) {
    case TW_FIELD_CHOICE:
        ((any_choice *)items)[i] = (any_choice)item;
        break;
    case TW_FIELD_FLAG:
        ((bool *)items)[i] = item != 0;
        break;
    case TW_FIELD_INT:
        ((int32_t *)items)[i] = (int32_t)item;
        break;
    case TW_FIELD_SIZE:
        ((size_t *)items)[i] = (size_t)item;
        break;
    case TW_FIELD_FLOAT:
        ((float *)items)[i] = (float)item;
        break;
    default:
        ((double *)items)[i] = item;
    }
}

tw_value tw_field_get(const tw_field *field, const void *object) {
    const uint32_t capacity = tw_field_capacity(field);
    tw_value value = {.count = capacity};
    if (field->is_list) {
        memcpy(&value.count, (const char *)object + field->length_offset, sizeof value.count);
    }
    for (uint32_t i = 0; i < value.count && i < capacity; i++) {
        value.items[i] = get_item(field->kind, (const char *)object + field->offset, i);
    }
    return value;
}

void tw_field_set(const tw_field *field, void *object, const tw_value *value) {
    if (field->is_list) {
        memcpy((char *)object + field->length_offset, &value->count, sizeof value->count);
    }
    for (uint32_t i = 0; i < tw_field_capacity(field); i++) {
        set_item(field->kind, (char *)object + field->offset, i,
                 i < value->count ? value->items[i] : 0);
    }
}

static inline bool are_in_range(const tw_field *field, const int64_t *items, uint32_t count) {
    const char *const *choices = field->choices;
    int64_t max = field->kind == TW_FIELD_FLAG ? 1 : field->max;
    while (choices != NULL && max < items[0] && choices[max + 1] != NULL) {
        max++;
    }
    bool in_range = true;
    bool all_zero = field->zero != NULL && !field->is_list;
    for (uint32_t i = 0; i < count; i++) {
        in_range &=
            items[i] >= field->min && items[i] <= max && tw_field_allows(field, (size_t)items[i]);
        all_zero &= items[i] == 0;
    }
    return in_range || all_zero;
}

static bool are_reals_in_range(const tw_field *field, const tw_value *value) {
    // The ends are rounded as the items were.
    const bool single = field->kind == TW_FIELD_FLOAT;
    const double least = single ? (float)field->least : field->least;
    const double most = single ? (float)field->most : field->most;
    bool in_range = true;
    for (uint32_t i = 0; i < value->count; i++) {
        in_range &= value->items[i] >= least && value->items[i] <= most;
    }
    return in_range || least == most;
}

// In integers where it can be: every configure call checks every field.
bool tw_field_is_valid(const tw_field *field, const void *object) {
    const void *member = (const char *)object + field->offset;
    uint32_t count = tw_field_capacity(field);
    if (field->is_list) {
        memcpy(&count, (const char *)object + field->length_offset, sizeof count);
    }
    if (count > tw_field_capacity(field)) {
        return false;
    }
    if (tw_field_is_real(field) && field->least != field->most) {
        const tw_value value = tw_field_get(field, object);
        return are_reals_in_range(field, &value);
    }
    if (tw_field_is_real(field)) {
        return true;
    }
    int64_t items[TW_MAX_ITEMS];
    items[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        items[i] = get_whole_item(field->kind, member, i);
    }
    return are_in_range(field, items, count);
}

bool tw_field_accepts(const tw_field *field, const tw_value *value) {
    const uint32_t capacity = tw_field_capacity(field);
    if (field->is_list ? value->count > capacity : value->count != capacity) {
        return false;
    }
    int64_t items[TW_MAX_ITEMS] = {0};
    for (uint32_t i = 0; !tw_field_is_real(field) && i < value->count; i++) {
        const double item = value->items[i];
        items[i] = item >= -0x1p62 && item <= 0x1p62 ? (int64_t)item : 0;
        if ((double)items[i] != item || (field->kind == TW_FIELD_SIZE && item > (double)SIZE_MAX)) {
            return false;
        }
    }
    return tw_field_is_real(field) ? are_reals_in_range(field, value)
                                   : are_in_range(field, items, value->count);
}

bool tw_value_equal(const tw_value *a, const tw_value *b) {
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}
