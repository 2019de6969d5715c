#include "record.h"

#include "memory.h"
#include "smaller.h"

#include <math.h>
#include <stdlib.h>

static void *at(const tw_member *member, const void *record) {
    return (char *)record + member->offset;
}

// Replaces what a shallow copy shares with its original.
static void unshare(const tw_schema *schema, void *record) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        void *value = at(member, record);
        if (member->type == TW_MEMBER_STRING) {
            *(const char **)value = tw_copy_text(*(const char **)value);
        } else if (member->type == TW_MEMBER_RECORD) {
            unshare(member->schema, value);
        } else if (member->type == TW_MEMBER_STRINGS || member->type == TW_MEMBER_ROWS) {
            const tw_list shared = *(tw_list *)value;
            *(tw_list *)value = (tw_list){0};
            for (size_t i = 0; i < shared.count; i++) {
                tw_list_add(value, member->type == TW_MEMBER_ROWS
                                       ? tw_record_copy(member->schema, shared.items[i])
                                       : tw_copy_text(shared.items[i]));
            }
        }
    }
}

void *tw_record_copy(const tw_schema *schema, const void *record) {
    void *copy = tw_duplicate(record, schema->size);
    if (copy != NULL) {
        unshare(schema, copy);
    }
    return copy;
}

static void free_members(const tw_schema *schema, void *record) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        void *value = at(member, record);
        if (member->type == TW_MEMBER_STRING) {
            tw_set_string(value, NULL);
        } else if (member->type == TW_MEMBER_STRINGS) {
            tw_strings_free(value);
        } else if (member->type == TW_MEMBER_RECORD) {
            free_members(member->schema, value);
        } else if (member->type == TW_MEMBER_ROWS) {
            tw_free_rows(value, member->schema);
        }
    }
}

void tw_record_free(const tw_schema *schema, void *record) {
    if (record != NULL) {
        free_members(schema, record);
    }
    free(record);
}

void tw_free_rows(tw_list *rows, const tw_schema *schema) {
    for (size_t i = 0; i < rows->count; i++) {
        tw_record_free(schema, rows->items[i]);
    }
    free((void *)rows->items);
    *rows = (tw_list){0};
}

bool tw_member_is_empty(const tw_member *member, const void *record) {
    const void *value = at(member, record);
    if (member->flag != 0) {
        return !((const bool *)record)[member->flag - 1];
    }
    switch (member->type) {
    case TW_MEMBER_COUNT:
        return *(const size_t *)value == 0;
    case TW_MEMBER_FLAG:
        return !*(const bool *)value;
    case TW_MEMBER_REAL:
        return isnan(*(const double *)value);
    case TW_MEMBER_STRING:
        return *(const char *const *)value == NULL;
    case TW_MEMBER_NUMBERS:
        return ((const tw_numbers *)value)->count == 0;
    case TW_MEMBER_RECORD:
        for (const tw_member *inner = member->schema->members; inner->name != NULL; inner++) {
            if (!tw_member_is_empty(inner, value)) {
                return false;
            }
        }
        return true;
    default:
        return ((const tw_list *)value)->count == 0;
    }
}

static void add_count(size_t *into, size_t more) {
    *into = tw_smaller(*into + more, TW_LARGEST_COUNT);
}

static void join_value(const tw_member *member, void *into, const void *from) {
    const tw_list *list = from;
    const tw_numbers *numbers = from;
    switch (member->type) {
    case TW_MEMBER_COUNT:
        if ((member->traits & TW_LARGEST) == 0) {
            add_count(into, *(const size_t *)from);
        } else if (*(const size_t *)from > *(size_t *)into) {
            *(size_t *)into = *(const size_t *)from;
        }
        break;
    case TW_MEMBER_FLAG:
        *(bool *)into |= *(const bool *)from;
        break;
    case TW_MEMBER_REAL:
        *(double *)into += *(const double *)from;
        break;
    case TW_MEMBER_STRING:
        tw_set_string(into, *(const char *const *)from);
        break;
    case TW_MEMBER_STRINGS:
        for (size_t i = 0; i < list->count; i++) {
            tw_strings_add_unique(into, list->items[i]);
        }
        break;
    case TW_MEMBER_NUMBERS:
        ((tw_numbers *)into)->count = numbers->count;
        for (size_t i = 0; i < numbers->count; i++) {
            add_count(&((tw_numbers *)into)->items[i], numbers->items[i]);
        }
        break;
    case TW_MEMBER_RECORD:
        tw_record_join(member->schema, into, from);
        break;
    case TW_MEMBER_ROWS:
        for (size_t i = 0; i < list->count; i++) {
            tw_join_row(into, member->schema, list->items[i]);
        }
        break;
    }
}

static void keep_common(tw_strings *strings, const tw_strings *others) {
    tw_strings common = {0};
    for (size_t i = 0; i < strings->count; i++) {
        if (tw_strings_have(others, strings->items[i])) {
            tw_strings_add(&common, strings->items[i]);
        }
    }
    tw_strings_free(strings);
    *strings = common;
}

void tw_record_join(const tw_schema *schema, void *into, const void *from) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        const bool is_new = tw_member_is_empty(member, into);
        const bool is_given = !tw_member_is_empty(member, from);
        if (is_given && ((member->traits & TW_JOINED) != 0 ||
                         ((member->traits & (TW_KEY | TW_COMMON)) != 0 && is_new))) {
            join_value(member, at(member, into), at(member, from));
            if (member->flag != 0) {
                ((bool *)into)[member->flag - 1] = true;
            }
        } else if (is_given && (member->traits & TW_COMMON) != 0) {
            keep_common(at(member, into), at(member, from));
        }
    }
}

void tw_record_sort(const tw_schema *schema, void *record) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        if (member->type != TW_MEMBER_ROWS) {
            continue;
        }
        tw_list *rows = at(member, record);
        if (member->schema->compare != NULL) {
            tw_list_sort(rows, member->schema->compare);
        }
        for (size_t i = 0; i < rows->count; i++) {
            tw_record_sort(member->schema, rows->items[i]);
        }
    }
}

bool tw_same_keys(const tw_schema *schema, const void *a, const void *b) {
    for (const tw_member *member = schema->members; member->name != NULL; member++) {
        if ((member->traits & TW_KEY) != 0 &&
            (member->type == TW_MEMBER_STRING
                 ? !tw_same_string(*(const char **)at(member, a), *(const char **)at(member, b))
                 : *(size_t *)at(member, a) != *(size_t *)at(member, b))) {
            return false;
        }
    }
    return true;
}

void *tw_find_row(const tw_list *rows, const tw_schema *schema, const void *row) {
    void *copy = tw_record_copy(schema, row); // with its strings as the list would hold them
    void *found = NULL;
    for (size_t i = 0; found == NULL && i < rows->count; i++) {
        found = tw_same_keys(schema, rows->items[i], copy) ? rows->items[i] : NULL;
    }
    tw_record_free(schema, copy);
    return found;
}

void *tw_add_row(tw_list *rows, const tw_schema *schema, const void *row) {
    return tw_list_add(rows, tw_record_copy(schema, row));
}

void *tw_join_row(tw_list *rows, const tw_schema *schema, const void *row) {
    void *found = tw_find_row(rows, schema, row);
    if (found == NULL) {
        return tw_add_row(rows, schema, row);
    }
    tw_record_join(schema, found, row);
    return found;
}
