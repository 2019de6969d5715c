// The choices in a case that may select other code in a kernel.
#pragma once

#include "base/text.h"
#include "cases/facts.h"
#include "cases/keys.h"

// A key with named values, a key that is or is not its default, or a fact that is or is not
// below 1.
typedef struct tw_choice {
    tw_key key;
    const tw_fact *fact; // or null
} tw_choice;

typedef struct tw_choices {
    size_t count;
    tw_choice items[TW_MAX_KEYS];
} tw_choices;

void tw_list_choices(const tw_op *op, tw_choices *choices);

// Which way the case goes, as one bit.
uint32_t tw_choice_in(const tw_choice *choice, const tw_case *c);

// Adds a predicate's term that holds for these bits, which are some but not all, and of which
// `example` has one.
void tw_add_choice_term(tw_text *out, const tw_choice *choice, uint32_t bits,
                        const tw_case *example);
