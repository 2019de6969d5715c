// Arithmetic on numbers that carry their error: write an op's formula with these, and its bound
// follows. Each step allows for rounding in the precision of the kernel's contract, so write the
// steps in the order in which kernels take them. See docs/your-ops.md.
#pragma once

#include <twincheck/sum.h>

TW_BEGIN_C

typedef enum tw_origin {
    TW_COMPUTED,
    TW_FROM_FLOATS,   // an element of an input
    TW_FROM_INTEGERS, // likewise, and stored as an integer
    TW_UNKNOWN,       // a right kernel may have anything here, such as after an overflow
} tw_origin;

typedef struct tw_real {
    double value;          // without any rounding
    double low, high;      // a right kernel has a number between these
    const tw_ref_job *job; // null for a number that does not depend on the case
    tw_origin origin;
} tw_real;

// Element `index` of an input, counted as in a dense array. That of an absent input is 0.
tw_real tw_input(const tw_ref_job *job, size_t input, size_t index);
// A number that the kernel has exactly, such as 1, or an index.
tw_real tw_exact(double number);
// A parameter or a constant that the kernel holds in its own precision.
tw_real tw_constant(const tw_ref_job *job, double number);
// Any result is right. So is any that is computed from this one.
tw_real tw_not_judged(void);

// Gives an element of an output its value. Each needs one.
void tw_output(const tw_ref_job *job, size_t output, size_t index, tw_real x);
// In place of that: the element is padding, which a kernel may leave unwritten or fill with
// anything.
void tw_output_padding(const tw_ref_job *job, size_t output, size_t index);
// Gives it a further value that is right too.
void tw_also_right(const tw_ref_job *job, size_t output, size_t index, tw_real x);

// One rounding each; a kernel may fuse a product with a sum.
tw_real tw_add(tw_real a, tw_real b);
tw_real tw_sub(tw_real a, tw_real b);
tw_real tw_mul(tw_real a, tw_real b);
tw_real tw_square(tw_real x);
// In any order, which decides what overflows or underflows on the way.
tw_real tw_product(tw_real a, tw_real b, tw_real c);
// These allow for an estimate with Newton steps, and tw_div for multiplying by the reciprocal.
tw_real tw_div(tw_real a, tw_real b);
tw_real tw_sqrt(tw_real x);

// Exact. NaN gives NaN.
tw_real tw_neg(tw_real x);
tw_real tw_abs(tw_real x);
tw_real tw_min(tw_real a, tw_real b);
tw_real tw_max(tw_real a, tw_real b);
tw_real tw_clamp(tw_real x, double lowest, double highest);
tw_real tw_floor(tw_real x);
tw_real tw_round(tw_real x); // to nearest; a tie may go either way
// Two ways to work out one number: the value of the first, and the errors of both.
tw_real tw_either(tw_real a, tw_real b);
// The kernel keeps the number in a float type on its way.
tw_real tw_store_as(tw_real x, tw_type type);

// These allow for a good polynomial. docs/tolerances.md has their bounds.
tw_real tw_exp(tw_real x);
tw_real tw_log(tw_real x);
tw_real tw_logistic(tw_real x);
tw_real tw_tanh(tw_real x);
tw_real tw_erf(tw_real x);
tw_real tw_sin(tw_real x);
tw_real tw_cos(tw_real x);

// A sum in any order or grouping.
typedef tw_ref_sum tw_sum;
tw_sum tw_new_sum(const tw_ref_job *job);
void tw_sum_add(tw_sum *sum, tw_real term);
void tw_sum_add_product(tw_sum *sum, tw_real a, tw_real b);
tw_real tw_sum_total(const tw_sum *sum);
// The kernel may divide each term, or the total.
tw_real tw_sum_over(const tw_sum *sum, double divisor);

TW_END_C
