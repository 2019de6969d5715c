// Picks a few small cases that between them have every feature of those on offer. A feature is an
// op with a type, with one value of an option, or with its required options on floats or integers.
#pragma once

#include "base/list.h"
#include "cases/case.h"

// Start from all zeros.
typedef struct tw_cover {
    TW_LIST(struct tw_cover_candidate) candidates;
} tw_cover;

void tw_cover_offer(tw_cover *cover, const tw_case *c);
// The line of the case that adds most, to be freed. Null once nothing adds anything; the cover is
// then as at the start.
char *tw_cover_next(tw_cover *cover);
void tw_cover_free(tw_cover *cover);
