// Numbers and field values as text, in both directions.
#pragma once

#include "base/text.h"

#include <twincheck/field.h>

// Part of a string.
typedef struct tw_slice {
    const char *start;
    size_t length;
} tw_slice;

tw_slice tw_slice_of(const char *string);
bool tw_slice_is(tw_slice slice, const char *string);
// Takes what precedes the next of `separators`, and the separator. False once nothing is left;
// a separator at the end leaves an empty last item.
bool tw_slice_next(tw_slice *rest, const char *separators, tw_slice *item);
// For "%.*s": at most the first 60 characters.
#define TW_SLICE(slice) (int)((slice).length < 60 ? (slice).length : 60), (slice).start

// Decimal or hexadecimal, inf or nan. A finite number too large for float32 is refused.
bool tw_parse_real(tw_slice text, double *real);
bool tw_parse_unsigned(tw_slice text, uint64_t *number);
// With the fewest digits that read back as the same float32, or exactly if it is a whole s32.
void tw_print_real(tw_text *out, double real);

// Says which values a choice or a flag allows.
void tw_explain_choices(const tw_field *field, tw_error *error);
// The error says what was expected. A choice of types takes any type, allowed or not.
bool tw_parse_value(const tw_field *field, tw_slice text, tw_value *value, tw_error *error);
void tw_print_value(tw_text *out, const tw_field *field, const tw_value *value);

bool tw_parse_stored(tw_type type, tw_slice text, uint32_t *bits, tw_error *error);
void tw_print_stored(tw_text *out, tw_type type, uint32_t bits);
// A list of exactly `count` stored values, where `V*N` repeats one.
bool tw_parse_stored_list(tw_type type, tw_slice text, void *data, size_t count, tw_error *error);
void tw_print_stored_list(tw_text *out, tw_type type, const void *data, size_t count);
