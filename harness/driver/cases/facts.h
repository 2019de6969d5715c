// Properties of a case that are not keys, for predicates to test.
#pragma once

#include "case.h"
#include "numbers.h"

typedef struct tw_fact {
    tw_field field; // its name, help and kind
    double (*of)(const tw_case *c);
} tw_fact;

extern const tw_fact tw_facts[];
extern const size_t tw_fact_count;

const tw_fact *tw_find_fact(tw_slice name);
