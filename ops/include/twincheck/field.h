// Describes one member of a struct, so that parsing, printing, the wire format, shrinking and
// help need no code per parameter.
#pragma once

#include <twincheck/tensor.h>

TW_BEGIN_C

enum { TW_MAX_ITEMS = 2 * TW_MAX_RANK };

// The C type of each item of a field.
typedef enum tw_field_kind {
    TW_FIELD_CHOICE, // an enum of up to 256 values, named by `choices`
    TW_FIELD_FLAG,   // bool, named no and yes
    TW_FIELD_INT,    // int32_t
    TW_FIELD_SIZE,   // size_t
    TW_FIELD_FLOAT,  // float
    TW_FIELD_DOUBLE, // double
} tw_field_kind;

// The bytes in an item. A small enum is as wide as an int on Linux, and one byte on bare metal.
static inline size_t tw_item_size(tw_field_kind kind) {
    static const uint8_t sizes[] = {sizeof(tw_field_kind), sizeof(bool),  sizeof(int32_t),
                                    sizeof(size_t),        sizeof(float), sizeof(double)};
    return sizes[kind];
}

typedef struct tw_field {
    const char *name;
    const char *help;
    tw_field_kind kind;
    size_t offset;
    uint32_t items; // how many; 0 means 1. For a list, the most that it holds.
    bool is_list;   // the length varies, and is the uint32_t at `length_offset`
    size_t length_offset;
    char separator;             // between items; 0 means a comma
    int64_t min, max;           // the range of INT and SIZE items
    const char *zero;           // a word for all items being 0, such as `global`, or an empty list
    bool required;              // has no default: always spelled out
    const char *const *choices; // ended by a null
    uint32_t types;     // for a choice among tw_type_names: the TW_TYPE() bits of those allowed
    double least, most; // if they differ, the range of FLOAT and DOUBLE items
    // What came after the op's first release, and goes only to kernels that ask for it. For a
    // choice or a flag: bit n for value n. For numbers: 1, which stands for all values but the
    // default.
    uint32_t added;
    const char *maximum; // a word that stands for one item of `max`, such as `tensor`
} tw_field;

// The contents of any field. A choice or a flag is its index.
typedef struct tw_value {
    uint32_t count;
    double items[TW_MAX_ITEMS];
} tw_value;

// How many items a field holds; for a list, at most.
static inline uint32_t tw_field_capacity(const tw_field *field) {
    return field->items > 0 ? field->items : 1;
}

static inline bool tw_field_is_real(const tw_field *field) {
    return field->kind == TW_FIELD_FLOAT || field->kind == TW_FIELD_DOUBLE;
}

// Whether a choice is one that the field may take: only a field of types leaves any out.
static inline bool tw_field_allows(const tw_field *field, size_t choice) {
    return field->types == 0 || (choice < TW_TYPE_COUNT && (field->types & TW_TYPE(choice)) != 0);
}

static inline bool tw_field_has_added(const tw_field *field, size_t choice) {
    return choice < 32 && (field->added >> choice & 1) != 0;
}

// The null-ended names of a choice or a flag; null for numbers.
const char *const *tw_field_choices(const tw_field *field);
const tw_field *tw_field_find(const tw_field *fields, size_t count, const char *name);

tw_value tw_field_get(const tw_field *field, const void *object);
// The value must be representable: see tw_field_accepts.
void tw_field_set(const tw_field *field, void *object, const tw_value *value);
// Whether the member of `object` is in range.
bool tw_field_is_valid(const tw_field *field, const void *object);
// Whether the value has the right number of items, each in range.
bool tw_field_accepts(const tw_field *field, const tw_value *value);

// Compares bit for bit: -0 differs from 0, and a NaN equals itself.
bool tw_value_equal(const tw_value *a, const tw_value *b);

TW_END_C
