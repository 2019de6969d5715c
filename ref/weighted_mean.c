#include "weighted_mean.h"

#include <stdlib.h>

enum {
    EXPONENTIAL_ROUNDINGS = 8,
    // For each unit of a score, and of its distance from the maximum: the addition of a bias or
    // the subtraction, log2(e) and the product with it, and that of a running maximum.
    EXPONENT_ROUNDINGS = 4,
    DIVISION_ROUNDINGS = 4, // a reciprocal by Newton steps, and a product
    PRODUCT_ROUNDINGS = 3,  // of a weight that is divided first, of a value, and of their product
    UNDERFLOWS = 4,         // of one weight
};

// These give `b` if either is NaN.
static double larger(double a, double b) {
    return a > b ? a : b;
}

static double smaller(double a, double b) {
    return a < b ? a : b;
}

static int highest_first(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

// How often the running maximum can rise after a term: once for each other that may score higher.
static double count_rises(const tw_ref_weights *weights, const tw_ref_term *term) {
    size_t above = 0;
    for (size_t end = weights->count; above < end;) {
        const size_t middle = above + (end - above) / 2;
        if (weights->sorted[middle] > term->score - term->error) {
            above = middle + 1;
        } else {
            end = middle;
        }
    }
    return (double)above - (term->score + term->error > term->score - term->error);
}

// What holding a weight costs, in the arithmetic or in the type that the contract allows for it.
static tw_ref_precision precision_of_weights(const tw_ref_job *job) {
    tw_ref_precision own = {.underflow = UNDERFLOWS * job->precision.underflow,
                            .flushed = job->precision.flushed};
    if (job->contract->probabilities == TW_PROBABILITIES_NARROW) {
        const tw_type type = job->problem->inputs[0].type;
        own.unit = tw_ref_least_positive(type) / tw_ref_least_normal(type) / 2;
        own.underflow += tw_ref_least_positive(type) / 2;
        own.flushed = larger(own.flushed, job->precision.flushed_input);
    }
    return own;
}

// Sets each term's weight, its limits and its rounding, against 1 for the score `top`. Returns the
// least that the weights can add up to in a kernel.
static double exponentiate(tw_ref_weights *weights, double top, double storing) {
    const double unit = weights->job->precision.unit;
    double least = 0;
    for (tw_ref_term *term = weights->terms; term < weights->terms + weights->count; term++) {
        // The exponents of a term's rescalings add up to its distance from the maximum, but each
        // has an exponential of its own, and a product.
        const double rises = count_rises(weights, term);
        const double distance = weights->sorted[0] - (term->score - term->error);
        const double error = term->error + unit * (EXPONENT_ROUNDINGS * distance +
                                                   EXPONENTIAL_ROUNDINGS * (1 + rises));
        term->weight = exp(term->score - top);
        term->most = exp(term->score - top + error);
        term->rounding = term->most > 0 ? expm1(rises * unit + storing) : 0;
        least += term->weight > 0 ? exp(term->score - top - error) : 0;
    }
    return least;
}

void tw_ref_weigh(tw_ref_weights *weights) {
    const tw_ref_precision *precision = &weights->job->precision;
    tw_ref_term *const end = weights->terms + weights->count;
    const tw_ref_term *top = weights->terms;
    for (tw_ref_term *term = weights->terms; term < end; term++) {
        term->error += EXPONENT_ROUNDINGS * precision->unit * fabs(term->score);
        weights->sorted[term - weights->terms] = larger(term->score + term->error, -INFINITY);
        top = term->score > top->score ? term : top;
    }
    qsort(weights->sorted, weights->count, sizeof *weights->sorted, highest_first);
    const tw_ref_precision held = precision_of_weights(weights->job);
    const double least = exponentiate(weights, top->score, held.unit);
    double total = 0;
    for (const tw_ref_term *term = weights->terms; term < end; term++) {
        total += term->weight;
    }

    // The denominator's relative error: each addition rounds by a share of the whole, or by the
    // term that it adds if that is less.
    double denominator = 0;
    for (tw_ref_term *term = weights->terms; term < end; term++) {
        term->shift = (term->most - term->weight) / least;
        term->most = smaller(term->most / least, 1);
        term->weight /= total;
        term->rounding *= term->most;
        // Rounding never more than doubles a weight, but an exponential may stop short of zero.
        term->lost = smaller(held.underflow + held.flushed, UNDERFLOWS * term->most + FLT_MIN);
        denominator += smaller(precision->unit, 2 * term->most) + term->rounding + term->lost;
    }
    weights->top = top;
    weights->division = expm1(denominator + DIVISION_ROUNDINGS * precision->unit);
    // A lower score may overflow, since its weight is 0 anyway. Until the maximum comes, any term
    // may weigh 1.
    weights->judged = 2 * (fabs(top->score) + top->error) <= precision->largest &&
                      (double)weights->count <= precision->largest;
}

tw_ref_result tw_ref_weighted_mean(const tw_ref_weights *weights, const double *values) {
    const tw_ref_job *job = weights->job;
    const tw_ref_term *const end = weights->terms + weights->count;
    // The top term may weigh so much that the mean rounds to its value, and yet be so uncertain
    // that their distance matters. So distances are taken from that value.
    const double origin = values[weights->top->value];
    double offset = 0; // of the mean
    double mean = 0;
    double size = 0;       // of the weighted values
    double signed_sum = 0; // of the values
    double absolute_sum = 0;
    for (const tw_ref_term *term = weights->terms; term < end; term++) {
        const double value = values[term->value];
        mean += term->weight * value;
        offset += term->weight * (value - origin);
        size += term->most * fabs(value);
        signed_sum += value;
        absolute_sum += fabs(value);
    }

    // Weights that move in both sums alike move the mean only as far as their values lie from it.
    double shift = 0;
    double farthest = 0;
    double rounding = 0; // of the numerator; as for the denominator
    const double step = job->precision.unit * size + tw_ref_bound(job, 2, 0);
    for (const tw_ref_term *term = weights->terms; term < end; term++) {
        const double value = values[term->value];
        const double distance = fabs(value - origin - offset);
        shift += term->shift * distance;
        farthest = larger(farthest, distance);
        rounding += smaller(step, 2 * term->most * fabs(value)) +
                    (term->rounding + term->lost) * fabs(value) +
                    term->most * tw_ref_input_error(job, value);
    }
    shift = smaller(shift, farthest);
    rounding += tw_ref_bound(job, PRODUCT_ROUNDINGS, size);
    const double bound = shift + rounding + (fabs(mean) + shift + rounding) * weights->division;

    const double reach = (absolute_sum + fabs(signed_sum)) / 2 * (1 + weights->division);
    const bool judged =
        weights->judged && larger(fabs(mean) + bound, reach) <= job->precision.largest;
    return (tw_ref_result){mean, judged ? bound : 0, judged ? 0 : TW_REF_NOT_JUDGED};
}
