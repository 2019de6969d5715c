// How ops state a result: its value, its error bound and its flags. See docs/tolerances.md.
#pragma once

#include "entry.h"

#include <float.h>
#include <math.h>

typedef struct tw_ref_result {
    double exact;
    double bound;
    unsigned flags;
} tw_ref_result;

// A result that is not finite has no bound. Machines disagree on a NaN's sign, so it is dropped.
static inline void tw_ref_set(const tw_ref_output *output, size_t index, tw_ref_result result) {
    output->exact[index] = isnan(result.exact) ? NAN : result.exact;
    output->bound[index] = isfinite(result.exact) ? result.bound : 0;
    output->flags[index] = (uint8_t)result.flags;
}

// The error of k roundings of values no larger than `magnitude`.
static inline double tw_ref_bound(const tw_ref_job *job, double k, double magnitude) {
    return k * (job->precision.unit * magnitude + job->precision.underflow);
}

// A running sum. Starts as {0}.
typedef struct tw_ref_sum {
    double value;
    double magnitude; // of the finite terms
} tw_ref_sum;

static inline void tw_ref_add_term(tw_ref_sum *sum, double term) {
    const double size = fabs(term);
    sum->value += term;
    sum->magnitude += size <= DBL_MAX ? size : 0;
}

// Whether some order of adding the finite terms in float32 overflows, and so changes the result.
static inline bool tw_ref_sum_can_overflow(tw_ref_sum sum, double terms) {
    // No partial sum passes the total of the terms of one sign.
    const double reach =
        isfinite(sum.value) ? (sum.magnitude + fabs(sum.value)) / 2 : sum.magnitude;
    return reach * (1 + terms * 0x1p-24) > FLT_MAX && !isnan(sum.value);
}

// The result of adding so many terms and dividing by `divisor`.
static inline tw_ref_result tw_ref_sum_result(const tw_ref_job *job, tw_ref_sum sum, double terms,
                                              double divisor) {
    const bool in_integers =
        tw_type_is_quantized(job->problem->inputs[0].type) && job->contract->sums == TW_SUMS_EXACT;
    return (tw_ref_result){
        .exact = sum.value / divisor,
        .bound = tw_ref_bound(job, in_integers ? 4 : terms + 2, sum.magnitude / divisor),
        .flags = tw_ref_sum_can_overflow(sum, terms) ? TW_REF_NOT_JUDGED : 0,
    };
}

// Limits a value, and lets NaN through.
static inline double tw_ref_limit(double value, double lowest, double highest) {
    const double raised = value < lowest ? lowest : value;
    return raised > highest ? highest : raised;
}

// Whether a float32 is zero in the output's type, to which a kernel may round a clamp's limits.
static inline bool tw_ref_rounds_to_zero(const tw_ref_job *job, double value) {
    return fabs(value) <= (job->problem->outputs[0].type == TW_F16 ? 0x1p-25 : 0);
}

// Applies a fused clamp to all of output 0, once its results are set.
void tw_ref_clamp(const tw_ref_job *job, const float clamp[2]);

// TW_REF_EXACT_MATH if output 0 is quantized, and its scale and input 0's are powers of two.
unsigned tw_ref_exact_scales(const tw_problem *problem);

// The real number that fill and pad write.
tw_ref_result tw_ref_constant(const tw_problem *problem, double value);
