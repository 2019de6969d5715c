// A sum, with a bound that holds for a kernel that adds its terms in any order or grouping, fused
// or not, and divides before or after adding, or multiplies by a reciprocal.
//
//     tw_ref_sum sum = tw_ref_new_sum(job);
//     tw_ref_add_product(&sum, x, w);          // for each term
//     tw_ref_set(output, i, tw_ref_sum_result(&sum, 1));
//
// The bound uses the data: zeros round nothing, and small multiples of one power of two add
// exactly. It follows the contract's `math`, `sums` and `subnormals`. See docs/tolerances.md.
#pragma once

#include <twincheck/result.h>

#include <string.h>

TW_BEGIN_C

typedef struct tw_ref_sum {
    const tw_ref_job *job;

    // An op may change these before the first term.
    bool in_integers;  // the kernel adds quantized values exactly, and scales the total
    bool rescales;     // the kernel may scale each term by any factor first, so none is exact
    double negligible; // a computed term below this costs its own size instead of a rounding

    bool has_negatives; // a term may be below 0 in a kernel, though it is not here
    double value;
    double magnitude; // of the finite terms
    double vanishing; // of the negligible terms
    double carried;   // the errors that the terms bring with them; not finite if unbounded
    size_t terms;
    size_t rounding_terms; // those that are neither 0 nor negligible
    int lowest_bit;        // every term is a multiple of 2 to this power
} tw_ref_sum;

tw_ref_sum tw_ref_new_sum(const tw_ref_job *job);

// The exponent of the lowest set bit of a normal double.
static inline int tw_ref_lowest_bit(double real) {
    enum { FRACTION_BITS = DBL_MANT_DIG - 1, EXPONENT_MASK = 0x7ff, BIAS = DBL_MAX_EXP - 1 };
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return (int)(bits >> FRACTION_BITS & EXPONENT_MASK) - BIAS - FRACTION_BITS +
           __builtin_ctzll(bits | UINT64_C(1) << FRACTION_BITS);
}

// What the three ways to add a term have in common.
static inline void tw_ref_accumulate(tw_ref_sum *sum, double term, double error) {
    const double size = fabs(term);
    sum->value += term;
    sum->magnitude += size <= DBL_MAX ? size : 0;
    sum->carried += error;
    sum->terms++;
    if (size > sum->negligible) {
        const int bit = tw_ref_lowest_bit(term);
        sum->lowest_bit = bit < sum->lowest_bit ? bit : sum->lowest_bit;
        sum->rounding_terms++;
    } else {
        sum->vanishing += size;
    }
}

// Adds an element of an input.
static inline void tw_ref_add_term(tw_ref_sum *sum, double x) {
    tw_ref_accumulate(sum, x, tw_ref_input_error(sum->job, x));
}

// Adds the product of two elements of inputs.
static inline void tw_ref_add_product(tw_ref_sum *sum, double x, double y) {
    const double x_error = tw_ref_input_error(sum->job, x);
    const double y_error = tw_ref_input_error(sum->job, y);
    tw_ref_accumulate(sum, x * y,
                      (x_error > 0 ? x_error * (fabs(y) + y_error) : 0) +
                          (y_error > 0 ? y_error * fabs(x) : 0));
}

// Adds a term that the kernel works out itself, to within `error`.
static inline void tw_ref_add_computed(tw_ref_sum *sum, double term, double error) {
    sum->rescales = true;
    tw_ref_accumulate(sum, term, error);
}

// The sum over a positive divisor, with its whole bound. Not judged if it can overflow.
tw_ref_result tw_ref_sum_result(const tw_ref_sum *sum, double divisor);

// Two parts of that, for an op that divides by the sum. The first leaves out underflow and the
// carried errors.
double tw_ref_sum_rounding(const tw_ref_sum *sum);
bool tw_ref_sum_can_overflow(const tw_ref_sum *sum);

TW_END_C
