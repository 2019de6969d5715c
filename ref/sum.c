#include <twincheck/sum.h>

// Roundings beside the additions: a product and its operands' conversions, or a divisor, its
// reciprocal and the scaling, perhaps along two axes in turn.
enum { FURTHER_ROUNDINGS = 4 };

tw_ref_sum tw_ref_new_sum(const tw_ref_job *job) {
    const bool quantized = tw_type_is_quantized(job->problem->inputs[0].type);
    return (tw_ref_sum){
        .job = job,
        .in_integers = quantized && job->contract->sums == TW_SUMS_EXACT,
        .rescales = quantized,
        .lowest_bit = DBL_MAX_EXP - 1,
    };
}

// No exact partial sum passes the total of the terms of one sign.
static double reach(const tw_ref_sum *sum) {
    return isfinite(sum->value) ? (sum->magnitude + fabs(sum->value)) / 2 : sum->magnitude;
}

// Whether every partial sum is representable, of the terms and of the terms over the divisor.
static bool adds_exactly(const tw_ref_sum *sum, double divisor) {
    const tw_ref_precision *precision = &sum->job->precision;
    if (sum->rescales || sum->carried != 0 || !isfinite(sum->value)) {
        return false;
    }
    int exponent = 0;
    const double grain = ldexp(1, sum->lowest_bit);
    return reach(sum) * precision->unit <= grain && frexp(divisor, &exponent) == 0.5 &&
           grain / fmax(divisor, 1) >= fmax(precision->underflow, precision->flushed);
}

static double roundings(const tw_ref_sum *sum, size_t rounding_terms) {
    const size_t all = sum->terms + 2;
    const size_t needed = rounding_terms + FURTHER_ROUNDINGS;
    return (double)(needed < all ? needed : all);
}

// n products add up to within n * u * T in any order, however large n * u is: Jeannerod and Rump,
// "Improved error bounds for inner products in floating-point arithmetic", 2013. Adding a term
// never errs by more than that term, which for negligible ones may be a computed sum of them.
double tw_ref_sum_rounding(const tw_ref_sum *sum) {
    const double unit = sum->job->precision.unit;
    return roundings(sum, sum->rounding_terms) * unit * sum->magnitude +
           sum->vanishing * (1 + 2 * (double)sum->terms * unit);
}

bool tw_ref_sum_can_overflow(const tw_ref_sum *sum) {
    if (sum->in_integers || isnan(sum->value)) {
        return false;
    }
    const double error = adds_exactly(sum, 1) ? 0 : tw_ref_sum_rounding(sum);
    return !isfinite(sum->carried) || reach(sum) + error > sum->job->precision.largest;
}

static double bound(const tw_ref_sum *sum, double divisor) {
    const tw_ref_job *job = sum->job;
    if (sum->in_integers) {
        return tw_ref_bound(job, FURTHER_ROUNDINGS, sum->magnitude / divisor);
    }
    if (adds_exactly(sum, divisor)) {
        return tw_ref_bound(job, roundings(sum, 0), fabs(sum->value) / divisor);
    }
    const double k = roundings(sum, sum->rounding_terms);
    const double carried = sum->carried * (1 + k * job->precision.unit);
    // The reciprocal of a huge divisor is subnormal.
    const double reciprocal_error =
        divisor * job->precision.least_normal > 1 ? job->precision.underflow / 2 : 0;
    return (tw_ref_sum_rounding(sum) + carried) / divisor + sum->magnitude * reciprocal_error +
           tw_ref_bound(job, k, 0);
}

tw_ref_result tw_ref_sum_result(const tw_ref_sum *sum, double divisor) {
    const bool overflows = tw_ref_sum_can_overflow(sum);
    return (tw_ref_result){
        .exact = sum->value / divisor,
        .bound = overflows ? 0 : bound(sum, divisor),
        .flags = overflows ? TW_REF_NOT_JUDGED : 0,
    };
}
