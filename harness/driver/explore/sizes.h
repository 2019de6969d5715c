// The whole numbers that shape a case: the axes of its inputs, and its op's parameters.
#pragma once

#include "cases/keys.h"

typedef struct tw_size {
    const tw_key *key;
    uint32_t item;
} tw_size;

enum { TW_MOST_SIZES = 96 };

typedef struct tw_size_list {
    tw_size items[TW_MOST_SIZES];
    size_t count;
    size_t axes; // these come first
} tw_size_list;

// Sizes that seem to be why a case gets where it does: for each key, a bit for each item.
typedef struct tw_pins {
    uint16_t items[TW_MAX_KEYS];
} tw_pins;

static inline bool tw_key_is_size(const tw_key *key) {
    return key->form == TW_KEY_FIELD && key->group <= TW_KEYS_OP &&
           (key->field->kind == TW_FIELD_SIZE || key->field->kind == TW_FIELD_INT);
}

void tw_list_sizes(const tw_case *c, tw_size_list *list);
double tw_size_get(const tw_case *c, tw_size size);

bool tw_is_pinned(const tw_pins *pins, const tw_case *c, tw_size size);
void tw_pin_size(tw_pins *pins, const tw_case *c, tw_size size);
void tw_pin_sizes_of(tw_pins *pins, const tw_case *c, double number);

// These take a case with seeded data, and change the shapes that are tied to what they set. It
// needs finishing afterwards. After a failure it is only fit to be freed.
bool tw_set_tied(tw_case *c, const tw_key *key, const tw_value *value);
bool tw_size_set(tw_case *c, tw_size size, double number);
// Gives the size the least value at which an axis of the output is at least `number`, or its
// number of elements if it has no such axis.
bool tw_size_set_for_output(tw_case *c, tw_size size, uint32_t axis, double number);
