#include <string.h>
#include <twincheck/field.h>

uint32_t tw_field_capacity(const tw_field *field) {
    return field->items > 0 ? field->items : 1;
}

const char *const *tw_field_choices(const tw_field *field) {
    static const char *const no_yes[] = {"no", "yes", NULL};
    return field->kind == TW_FIELD_FLAG ? no_yes : field->choices;
}

const tw_field *tw_field_find(const tw_field *fields, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(fields[i].name, name) == 0) {
            return &fields[i];
        }
    }
    return NULL;
}

static double get_item(tw_field_kind kind, const void *items, uint32_t i) {
    switch (kind) {
    case TW_FIELD_CHOICE:
        return ((const unsigned *)items)[i];
    case TW_FIELD_FLAG:
        return ((const bool *)items)[i];
    case TW_FIELD_INT:
        return ((const int32_t *)items)[i];
    case TW_FIELD_SIZE:
        return (double)((const size_t *)items)[i];
    case TW_FIELD_FLOAT:
        return ((const float *)items)[i];
    default:
        return ((const double *)items)[i];
    }
}

static void set_item(tw_field_kind kind, void *items, uint32_t i, double item) {
    switch (kind) {
    case TW_FIELD_CHOICE:
        ((unsigned *)items)[i] = (unsigned)item;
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

static bool is_whole_between(double item, double min, double max) {
    return item >= min && item <= max && item == (double)(int64_t)item;
}

bool tw_field_accepts(const tw_field *field, const tw_value *value) {
    const uint32_t capacity = tw_field_capacity(field);
    if (field->is_list ? value->count > capacity : value->count != capacity) {
        return false;
    }
    if (field->kind == TW_FIELD_FLOAT || field->kind == TW_FIELD_DOUBLE) {
        return true;
    }
    const char *const *choices = tw_field_choices(field);
    size_t choice_count = 0;
    while (choices != NULL && choices[choice_count] != NULL) {
        choice_count++;
    }
    const double max = choices != NULL ? (double)choice_count - 1 : field->max;
    bool in_range = true;
    bool all_zero = field->zero != NULL;
    for (uint32_t i = 0; i < value->count; i++) {
        in_range = in_range && is_whole_between(value->items[i], field->min, max);
        all_zero = all_zero && value->items[i] == 0;
    }
    return in_range || all_zero;
}

bool tw_value_equal(const tw_value *a, const tw_value *b) {
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}
