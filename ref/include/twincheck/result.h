// How ops state a result: its value, its error bound and its flags. See docs/tolerances.md.
#pragma once

#include <twincheck/reference.h>

#include <float.h>
#include <math.h>

TW_BEGIN_C

// A result that is not finite has no bound. Machines disagree on a NaN's sign, so it is dropped.
static inline void tw_ref_set(const tw_ref_output *output, size_t index, tw_ref_result result) {
    output->exact[index] = isnan(result.exact) ? NAN : result.exact;
    output->bound[index] = isfinite(result.exact) ? result.bound : 0;
    output->flags[index] = (uint8_t)result.flags;
}

// The error of k roundings of values no larger than `magnitude`. A lone one gives the result
// itself, whose flushing is the judge's matter.
static inline double tw_ref_bound(const tw_ref_job *job, double k, double magnitude) {
    const tw_ref_precision *precision = &job->precision;
    return k *
           (precision->unit * magnitude + precision->underflow + (k > 1 ? precision->flushed : 0));
}

// What the range of the contract's arithmetic does to a finite number, beside rounding it: the
// error if it underflows or is flushed, infinity if it overflows, and otherwise 0.
double tw_ref_range_error(const tw_ref_job *job, double x);

// The same for an element of an input, which may also be flushed in its own type.
static inline double tw_ref_input_error(const tw_ref_job *job, double x) {
    if (!job->precision.narrows && job->precision.flushed == 0) {
        return 0;
    }
    return fabs(x) < job->precision.flushed_input ? fabs(x) : tw_ref_range_error(job, x);
}

// Limits a value, and lets NaN through.
static inline double tw_ref_limit(double value, double lowest, double highest) {
    const double raised = value < lowest ? lowest : value;
    return raised > highest ? highest : raised;
}

// Whether a float32 is zero in the output's type, to which a kernel may round a clamp's limits.
static inline bool tw_ref_rounds_to_zero(const tw_ref_job *job, double value) {
    return fabs(value) <= tw_ref_least_positive(job->problem->outputs[0].type) / 2;
}

// Whether the kernel goes from quantized inputs to a quantized output under tolerance=q31.
static inline bool tw_ref_is_q31(const tw_ref_job *job) {
    return job->contract->tolerance == TW_Q31 &&
           tw_type_is_quantized(job->problem->inputs[0].type) &&
           tw_type_is_quantized(job->problem->outputs[0].type);
}

// For a result that a kernel counts in whole multiples of `unit` and then requantizes: adds what
// tolerance=q31 allows, if that applies.
tw_ref_result tw_ref_requantized(const tw_ref_job *job, tw_ref_result result, double unit);

// Applies a fused clamp to all of output 0, once its results are set.
void tw_ref_clamp(const tw_ref_job *job, const float clamp[2]);

// TW_REF_EXACT_MATH if output 0 is quantized, and its scale and input 0's are powers of two.
unsigned tw_ref_exact_scales(const tw_problem *problem);

// The real number that fill and pad write.
tw_ref_result tw_ref_constant(const tw_problem *problem, double value);

TW_END_C
