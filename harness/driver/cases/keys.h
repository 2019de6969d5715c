// The keys that a case line of an op may have, in the order in which they print.
#pragma once

#include "case.h"
#include "numbers.h"

typedef enum tw_key_group {
    TW_KEYS_TENSOR,
    TW_KEYS_OP,
    TW_KEYS_DATA,
    TW_KEYS_PLACEMENT,
    TW_KEYS_CONTRACT,
} tw_key_group;

typedef enum tw_key_form {
    TW_KEY_FIELD,        // its field says everything
    TW_KEY_QUANTIZATION, // as a tw_value: the scale and the zero point
    TW_KEY_SEED,
    TW_KEY_VALUES, // has no tw_value
} tw_key_form;

enum { TW_NO_SLOT = TW_SLOT_COUNT, TW_MAX_KEYS = 160 };

typedef struct tw_key {
    const tw_field *field;
    tw_key_group group;
    tw_key_form form;
    size_t base; // where in a tw_case the field's struct lies
    size_t slot; // the tensor that the key is about
} tw_key;

typedef struct tw_keys {
    size_t count;
    tw_key keys[TW_MAX_KEYS];
    const tw_key *shapes[TW_INPUT_LIMIT]; // null where an input's shape is implied
} tw_keys;

// Of a registered op.
const tw_keys *tw_keys_of(const tw_op *op);
// For the registry.
const tw_keys *tw_make_keys(const tw_op *op);
void tw_keys_free(const tw_keys *keys);

const tw_key *tw_find_key(const tw_keys *keys, tw_slice name);
// Always false. The error suggests the nearest of the op's keys and `other`, if that is not null.
bool tw_refuse_key(const tw_op *op, tw_slice name, const char *other, tw_error *error);

// Which mode's vector length the key gives; TW_VECTOR_MODES for any other key.
tw_vector_mode tw_mode_of_key(const tw_key *key);
// Whether the key has a meaning in this case: `in_q` has none for f32, nor `gap2` without a bias.
bool tw_key_applies(const tw_key *key, const tw_case *c);
tw_value tw_key_get(const tw_key *key, const tw_case *c);
void tw_key_set(const tw_key *key, tw_case *c, const tw_value *value);
// What the key would be in this case if the line left it out.
tw_value tw_key_default(const tw_key *key, const tw_case *c);
// How many scales a key gives its channels; 0 unless it is the quantization of such weights.
size_t tw_key_channel_count(const tw_key *key, const tw_case *c);
// Whether the line can leave the key out.
bool tw_key_is_implied(const tw_key *key, const tw_case *c);

// For any form but TW_KEY_VALUES; of a scale per channel it gives the first.
bool tw_key_parse(const tw_key *key, tw_slice text, tw_value *value, tw_error *error);
// Parses and sets. Values can be set only in a finished case.
bool tw_key_assign(const tw_key *key, tw_case *c, tw_slice text, tw_error *error);
void tw_key_print(tw_text *out, const tw_key *key, const tw_case *c);
