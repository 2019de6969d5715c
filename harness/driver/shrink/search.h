// The state of a shrink, and the passes that it is made of.
#pragma once

#include "base/clock.h"
#include "shrink.h"

typedef struct tw_search {
    tw_case best;
    tw_still_fails *still_fails;
    void *context;
    size_t attempts; // left
    double work;     // left, in elements and taps
    double deadline;
    size_t adopted;
    bool broken;
} tw_search;

// Takes the candidate over. It becomes the best if it is valid and still fails. Each pass offers
// only candidates that are simpler than the best, so the search ends.
bool tw_offer(tw_search *search, tw_case *candidate);

static inline bool tw_search_is_over(const tw_search *search) {
    return search->broken || search->attempts == 0 || search->work <= 0 ||
           tw_now() > search->deadline;
}

void tw_shrink_placement(tw_search *search);
void tw_shrink_shapes(tw_search *search);
void tw_shrink_parameters(tw_search *search);
void tw_shrink_sizes_in_pairs(tw_search *search);
// For inputs that are spelled out.
void tw_shrink_values(tw_search *search);
// Tries one value throughout each input, which prints as V*N.
void tw_flatten_values(tw_search *search);

// Rounds to so many significant decimal digits.
double tw_with_digits(double number, int digits);
