// The mean of some values under the softmax of their scores, with a bound that holds for both ways
// to compute it: the plain one, which finds the maximum first and may divide before or after it
// weighs the values, and the online one, which takes the terms in blocks, in any order, and
// rescales its running sums whenever the maximum rises. docs/tolerances.md derives the bound.
#pragma once

#include <twincheck/sum.h>

typedef struct tw_ref_term {
    size_t value;        // where its values begin
    double score, error; // a right kernel's score is within `error`; both are finite

    // Shares of the total weight, which tw_ref_weigh fills in.
    double weight;
    double most;     // the most that it can be in a kernel
    double shift;    // how far it can move in the numerator and the denominator alike
    double rounding; // and in each on its own
    double lost;     // what underflow can add to that
} tw_ref_term;

typedef struct tw_ref_weights {
    const tw_ref_job *job;
    tw_ref_term *terms;
    size_t count;   // not 0
    double *sorted; // room for as many

    // From tw_ref_weigh.
    const tw_ref_term *top; // the one with the highest score
    bool judged;
    double division; // the relative error that the denominator and the division bring
} tw_ref_weights;

void tw_ref_weigh(tw_ref_weights *weights);
// The weighted mean of values[term.value] over all terms.
tw_ref_result tw_ref_weighted_mean(const tw_ref_weights *weights, const double *values);
