// One term of a predicate: what parsing, matching and pinning share.
#pragma once

#include "where.h"

// Null if the quantity is empty.
static inline const tw_field *tw_quantity_field(const tw_quantity *quantity) {
    return quantity->fact != NULL ? &quantity->fact->field : quantity->key.field;
}

static inline bool tw_bound_is_constant(const tw_bound *bound) {
    return tw_quantity_field(&bound->quantity) == NULL;
}

// Whether the term's constants are single numbers, which it compares with the item that it indexes
// or else with each. Otherwise they are whole values.
static inline bool tw_term_takes_numbers(const tw_term *term) {
    return term->subject.indexed || term->has_divisor || term->relation > TW_UNEQUAL;
}

// The items of its value that a quantity is about: from *first up to the result.
uint32_t tw_quantity_items(const tw_quantity *quantity, const tw_value *value, uint32_t *first);
// The number that the `place`th of `count` items is compared with; NaN if the case has none.
double tw_bound_number(const tw_bound *bound, const tw_case *c, uint32_t place, uint32_t count);

bool tw_term_holds(const tw_term *term, const tw_case *c);
// As if it were about the `place`th of its items alone.
bool tw_term_holds_at(const tw_term *term, const tw_case *c, uint32_t place);
