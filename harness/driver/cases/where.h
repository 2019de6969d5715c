// Predicates on cases, such as `type=qu8|qs8 stride[1]>=3 K%block=0`. They select what the
// generators draw, what a kernel is sent, and what a known failure excuses.
#pragma once

#include "facts.h"
#include "keys.h"
#include "protocol/random.h"

typedef enum tw_relation {
    TW_EQUAL,
    TW_UNEQUAL,
    TW_LESS,
    TW_AT_MOST,
    TW_GREATER,
    TW_AT_LEAST,
} tw_relation;

// A key or a fact, or one item of it.
typedef struct tw_quantity {
    tw_key key;          // unless it is a fact
    const tw_fact *fact; // or null
    bool indexed;
    int index; // negative counts from the end
} tw_quantity;

// What a term compares with: a constant, unless `quantity` has a key or a fact.
typedef struct tw_bound {
    tw_quantity quantity;
    tw_value constant;
} tw_bound;

typedef struct tw_term {
    tw_quantity subject;
    bool has_divisor; // the term is about the remainder
    tw_bound divisor;
    tw_relation relation;
    tw_bound *alternatives;
    size_t alternative_count;
} tw_term;

// A predicate on the cases of one op: all terms must hold. All zeros holds for any case.
typedef struct tw_where {
    tw_term *terms;
    size_t count;
    uint64_t memory; // of the runner, for generators to stay within; 0 is no limit
} tw_where;

// Adds the terms in `text`. Free the predicate even if this fails.
bool tw_where_add(tw_where *where, const tw_op *op, const char *text, tw_error *error);
void tw_where_free(tw_where *where);
// After a failure: how far the text made sense. Of several ops, the furthest has the best error.
size_t tw_where_progress(const tw_where *where);

bool tw_where_matches(const tw_where *where, const tw_case *c);

// Changes an unfinished case toward the predicate, where a term says plainly how. The same
// `choice` picks the same alternatives, so it can be called after each step of drawing a case. If
// it `keeps_choices`, a type or other choice that already meets its term stays.
void tw_where_pin(const tw_where *where, tw_case *c, uint64_t choice, bool keeps_choices);
