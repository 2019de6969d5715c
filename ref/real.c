// Interval arithmetic, widened at each step by what the kernel's rounding may add.
#include "codec.h"

#include <twincheck/real.h>

// In roundings. An estimate and its Newton steps are within 1.5 units in the last place.
enum { NEWTON_ROUNDINGS = 3, POLYNOMIAL_ROUNDINGS = 8 };

// Each step runs for every element, and is several times quicker if its parts stay in registers.
#define STEP_PART static inline __attribute__((always_inline))

// Unlike fmax and fmin, these need no call, and give `b` if either is NaN.
static double greater(double a, double b) {
    return a > b ? a : b;
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

tw_real tw_exact(double number) {
    return (tw_real){number, number, number, NULL, TW_COMPUTED};
}

tw_real tw_not_judged(void) {
    return (tw_real){.origin = TW_UNKNOWN};
}

static bool is_point(tw_real x) {
    return !(x.low < x.high);
}

static double magnitude(tw_real x) {
    return greater(fabs(x.low), fabs(x.high));
}

static tw_real unknown(double value) {
    return (tw_real){.value = value, .origin = TW_UNKNOWN};
}

// The value of the lowest set bit of a finite number that is not negative.
static double grain_of(double size) {
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    const bool is_power_of_two = bits << (64 - (DBL_MANT_DIG - 1)) == 0;
    bits = is_power_of_two ? 0 : bits & (bits - 1);
    double rest = 0;
    memcpy(&rest, &bits, sizeof rest);
    return size - rest;
}

STEP_PART bool is_representable(const tw_ref_precision *precision, double number) {
    const double size = fabs(number);
    const double grain = grain_of(size);
    return size == 0 || (size * precision->unit < grain && grain >= precision->underflow &&
                         size >= precision->flushed && size <= precision->largest);
}

// Allows for so many roundings of the number itself, and an absolute error beside them. An
// infinity or NaN stands only if no rounding could have avoided it.
STEP_PART tw_real widen(tw_real x, double roundings, double absolute) {
    if (x.origin == TW_UNKNOWN || !isfinite(x.value) || !isfinite(x.low) || !isfinite(x.high)) {
        const bool certain =
            isnan(x.value) ? isnan(x.low) && isnan(x.high) : x.low == x.value && x.high == x.value;
        return certain && x.origin != TW_UNKNOWN ? x : unknown(x.value);
    }
    if (x.job == NULL || roundings == 0) {
        return x;
    }
    const tw_ref_precision *precision = &x.job->precision;
    const double tiny = absolute * precision->unit + roundings * precision->underflow;
    const double low = x.low - roundings * precision->unit * fabs(x.low) - tiny;
    const double high = x.high + roundings * precision->unit * fabs(x.high) + tiny;
    // Rounding keeps a sign, and flushing ends at zero.
    const bool may_flush = low < precision->flushed && high > -precision->flushed;
    x.low = x.low >= 0 && absolute == 0 ? greater(low, 0) : low;
    x.high = x.high <= 0 && absolute == 0 ? lesser(high, 0) : high;
    x.low = may_flush ? lesser(x.low, 0) : x.low;
    x.high = may_flush ? greater(x.high, 0) : x.high;
    return magnitude(x) > precision->largest ? unknown(x.value) : x;
}

// One rounding, unless there is nothing to round.
STEP_PART tw_real rounded(tw_real x) {
    const bool stays = x.job != NULL && is_point(x) && isfinite(x.value) &&
                       is_representable(&x.job->precision, x.value);
    return widen(x, stays ? 0 : 1, 0);
}

tw_real tw_constant(const tw_ref_job *job, double number) {
    return rounded((tw_real){number, number, number, job, TW_COMPUTED});
}

tw_real tw_input(const tw_ref_job *job, size_t input, size_t index) {
    const bool exists = input < TW_INPUT_LIMIT && job->inputs[input] != NULL &&
                        index < job->counts[tw_input_slot(input)];
    if (!exists && !tw_ref_has_element(job, false, input, index)) {
        return tw_exact(0);
    }
    const tw_type type = job->problem->inputs[input].type;
    const double number = job->inputs[input][index];
    tw_real x = rounded((tw_real){number, number, number, job, TW_COMPUTED});
    if (job->precision.flushed > 0 && tw_type_is_float(type) &&
        fabs(x.value) < tw_ref_least_normal(type)) {
        x.low = fmin(x.low, 0);
        x.high = fmax(x.high, 0);
    }
    if (x.origin != TW_UNKNOWN) {
        x.origin = tw_type_is_float(type) ? TW_FROM_FLOATS : TW_FROM_INTEGERS;
    }
    return x;
}

// For a function that takes its extremes at the ends of both intervals.
STEP_PART tw_real at_corners(double (*function)(double, double), tw_real a, tw_real b) {
    const double value = function(a.value, b.value);
    if (a.origin == TW_UNKNOWN || b.origin == TW_UNKNOWN) {
        return unknown(value);
    }
    const double corners[] = {function(a.low, b.low), function(a.low, b.high),
                              function(a.high, b.low), function(a.high, b.high)};
    tw_real result = {value, value, value, a.job != NULL ? a.job : b.job, TW_COMPUTED};
    for (size_t i = 0; i < TW_COUNT(corners); i++) {
        if (isnan(corners[i]) != isnan(value)) {
            return unknown(value);
        }
        result.low = corners[i] < result.low ? corners[i] : result.low;
        result.high = corners[i] > result.high ? corners[i] : result.high;
    }
    return result;
}

// For a function that never falls.
static tw_real at_ends(double (*function)(double), tw_real x) {
    const tw_origin origin = x.origin == TW_UNKNOWN ? TW_UNKNOWN : TW_COMPUTED;
    return (tw_real){function(x.value), function(x.low), function(x.high), x.job, origin};
}

static double plus(double a, double b) {
    return a + b;
}

static double minus(double a, double b) {
    return a - b;
}

static double times(double a, double b) {
    return a * b;
}

static double over(double a, double b) {
    return a / b;
}

static double larger(double a, double b) {
    return isnan(a) || isnan(b) ? NAN : greater(a, b);
}

static double smaller(double a, double b) {
    return isnan(a) || isnan(b) ? NAN : lesser(a, b);
}

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

tw_real tw_neg(tw_real x) {
    return (tw_real){-x.value, -x.high, -x.low, x.job, x.origin};
}

tw_real tw_add(tw_real a, tw_real b) {
    return rounded(at_corners(plus, a, b));
}

tw_real tw_sub(tw_real a, tw_real b) {
    return rounded(at_corners(minus, a, b));
}

tw_real tw_mul(tw_real a, tw_real b) {
    return rounded(at_corners(times, a, b));
}

tw_real tw_either(tw_real a, tw_real b) {
    if (a.origin == TW_UNKNOWN || b.origin == TW_UNKNOWN || isnan(a.value) != isnan(b.value)) {
        return unknown(a.value);
    }
    const tw_real both = {a.value, lesser(a.low, b.low), greater(a.high, b.high),
                          a.job != NULL ? a.job : b.job, TW_COMPUTED};
    return widen(both, 0, 0);
}

// Whether a product is so far from both ends of the range that only its rounding matters.
STEP_PART bool is_in_mid_range(const tw_ref_job *job, tw_real a, tw_real b) {
    const double size = magnitude(a) * magnitude(b);
    return size == 0 ||
           (size > 2 * job->precision.least_normal && size < job->precision.largest / 2);
}

// Every order rounds twice, unless the first product is exact.
tw_real tw_product(tw_real a, tw_real b, tw_real c) {
    const tw_real first = tw_mul(a, b);
    const tw_real result = tw_mul(first, c);
    if (result.job != NULL && (!is_point(first) || a.value == 0) &&
        is_in_mid_range(result.job, a, c) && is_in_mid_range(result.job, b, c)) {
        return result;
    }
    return tw_either(result, tw_either(tw_mul(tw_mul(a, c), b), tw_mul(a, tw_mul(b, c))));
}

tw_real tw_square(tw_real x) {
    return tw_mul(tw_abs(x), tw_abs(x));
}

tw_real tw_div(tw_real a, tw_real b) {
    if (b.low <= 0 && b.high >= 0) { // the sign of a computed zero is not known
        return unknown(a.value / b.value);
    }
    b.job = b.job != NULL ? b.job : a.job;
    const tw_real inverse = at_corners(over, tw_exact(1), b);
    const bool is_exact = isinf(b.value) || b.job == NULL ||
                          (is_point(b) && is_representable(&b.job->precision, inverse.value));
    tw_real result = tw_mul(a, widen(inverse, is_exact ? 0 : NEWTON_ROUNDINGS, 0));
    result.value = a.value / b.value;
    result.low = result.value < result.low ? result.value : result.low;
    result.high = result.value > result.high ? result.value : result.high;
    return result;
}

tw_real tw_sqrt(tw_real x) {
    return widen(at_ends(sqrt, x), x.high == 0 ? 0 : NEWTON_ROUNDINGS, 0);
}

// A flushing processor finds any two subnormals equal, and may then pass either on whole.
static tw_real pick(double (*better)(double, double), tw_real a, tw_real b) {
    const tw_real best = at_corners(better, a, b);
    const double flushed = best.job != NULL ? best.job->precision.flushed_input : 0;
    const bool may_tie = magnitude(a) < flushed && magnitude(b) < flushed;
    return may_tie ? tw_either(best, tw_either(a, b)) : best;
}

tw_real tw_max(tw_real a, tw_real b) {
    return pick(larger, a, b);
}

tw_real tw_min(tw_real a, tw_real b) {
    return pick(smaller, a, b);
}

tw_real tw_abs(tw_real x) {
    const double least = x.low < 0 && x.high > 0 ? 0 : lesser(fabs(x.low), fabs(x.high));
    const tw_origin origin = x.origin == TW_UNKNOWN ? TW_UNKNOWN : TW_COMPUTED;
    return (tw_real){fabs(x.value), least, magnitude(x), x.job, origin};
}

tw_real tw_clamp(tw_real x, double lowest, double highest) {
    return tw_min(tw_max(x, tw_constant(x.job, lowest)), tw_constant(x.job, highest));
}

tw_real tw_floor(tw_real x) {
    return at_ends(floor, x);
}

tw_real tw_round(tw_real x) {
    tw_real result = at_ends(rint, x);
    result.low = ceil(x.low - 0.5);
    result.high = floor(x.high + 0.5);
    return result;
}

static double stored_as(tw_type type, double number) {
    const tw_tensor tensor = {.type = type};
    uint32_t bits = 0;
    tw_ref_encode(&tensor, number, &bits, 0);
    return tw_ref_decode(&tensor, &bits, 0);
}

tw_real tw_store_as(tw_real x, tw_type type) {
    x = (tw_real){stored_as(type, x.value), stored_as(type, x.low), stored_as(type, x.high), x.job,
                  x.origin == TW_UNKNOWN ? TW_UNKNOWN : TW_COMPUTED};
    return widen(x, 0, 0);
}

// Scaling the argument by log2(e) costs two roundings of it, which the result magnifies. Beyond
// the range of any float that no longer matters.
tw_real tw_exp(tw_real x) {
    if (x.origin == TW_UNKNOWN || !isfinite(x.value)) {
        return widen(at_ends(exp, x), 0, 0);
    }
    const tw_real result = at_ends(exp, widen(x, 2, 0));
    return isinf(result.high) ? unknown(result.value) : widen(result, POLYNOMIAL_ROUNDINGS, 0);
}

tw_real tw_log(tw_real x) {
    return widen(at_ends(log, x), POLYNOMIAL_ROUNDINGS, POLYNOMIAL_ROUNDINGS);
}

tw_real tw_logistic(tw_real x) {
    return widen(at_ends(logistic, x), 1, POLYNOMIAL_ROUNDINGS);
}

tw_real tw_tanh(tw_real x) {
    return widen(at_ends(tanh, x), 1, POLYNOMIAL_ROUNDINGS);
}

tw_real tw_erf(tw_real x) {
    return widen(at_ends(erf, x), 1, POLYNOMIAL_ROUNDINGS);
}

// Its slope is at most 1. Reducing the argument costs two roundings of it.
static tw_real wave(double (*function)(double), tw_real x) {
    const tw_real angle = widen(x, 2, 0);
    const double value = function(x.value);
    if (angle.origin == TW_UNKNOWN) {
        return unknown(value);
    }
    const double error = isfinite(x.value) ? fmax(angle.high - x.value, x.value - angle.low) : 0;
    return widen((tw_real){value, value - error, value + error, x.job, TW_COMPUTED}, 1,
                 POLYNOMIAL_ROUNDINGS);
}

tw_real tw_sin(tw_real x) {
    return wave(sin, x);
}

tw_real tw_cos(tw_real x) {
    return wave(cos, x);
}

STEP_PART double error_of(tw_real x) {
    if (x.origin == TW_UNKNOWN) {
        return INFINITY;
    }
    return isfinite(x.value) ? greater(x.high - x.value, x.value - x.low) : 0;
}

tw_sum tw_new_sum(const tw_ref_job *job) {
    return tw_ref_new_sum(job);
}

// A term that was worked out from inputs has an error, and cannot be added as an integer.
STEP_PART void accumulate(tw_sum *sum, tw_real term, bool from_integers) {
    sum->in_integers &= from_integers;
    sum->has_negatives |= term.low < 0;
    double error = error_of(term);
    if (error > 0 && fabs(term.value) <= sum->negligible) {
        // No rounding is counted for it. Adding it errs by at most what the kernel has for it.
        error = 2 * (error + sum->job->precision.underflow);
    }
    if (error > 0) {
        tw_ref_add_computed(sum, term.value, error);
    } else {
        tw_ref_accumulate(sum, term.value, 0);
    }
}

void tw_sum_add(tw_sum *sum, tw_real term) {
    const bool is_zero = term.origin != TW_UNKNOWN && magnitude(term) == 0;
    accumulate(sum, term, is_zero || term.origin == TW_FROM_INTEGERS);
}

// The sum allows for rounding the product.
void tw_sum_add_product(tw_sum *sum, tw_real a, tw_real b) {
    accumulate(sum, widen(at_corners(times, a, b), 0, 0),
               a.origin == TW_FROM_INTEGERS && b.origin == TW_FROM_INTEGERS);
}

tw_real tw_sum_over(const tw_sum *sum, double divisor) {
    const tw_ref_result total = tw_ref_sum_result(sum, divisor);
    if ((total.flags & TW_REF_NOT_JUDGED) != 0 || !isfinite(sum->carried) || !(divisor > 0)) {
        return unknown(total.exact);
    }
    const double bound =
        isfinite(total.exact) && sum->magnitude + sum->carried > 0 ? total.bound : 0;
    tw_real x = {total.exact, total.exact - bound, total.exact + bound, sum->job, TW_COMPUTED};
    // Terms of one sign give a total of that sign, so that a sum of squares has a root.
    x.low = sum->value == sum->magnitude && !sum->has_negatives ? fmax(x.low, 0) : x.low;
    return x;
}

tw_real tw_sum_total(const tw_sum *sum) {
    return tw_sum_over(sum, 1);
}

static tw_ref_result result_of(tw_real x) {
    const bool is_own_zero = x.job != NULL && x.origin == TW_COMPUTED;
    return (tw_ref_result){.exact = x.value,
                           .bound = x.origin == TW_UNKNOWN ? 0 : error_of(x),
                           .flags = x.origin == TW_UNKNOWN ? TW_REF_NOT_JUDGED
                                    : is_own_zero          ? TW_REF_EITHER_ZERO
                                                           : 0};
}

// A bound reaches equally far both ways, which would let in an integer on the other side.
static bool needs_own_range(const tw_ref_job *job, size_t output, tw_real x) {
    return !tw_type_is_real(job->problem->outputs[output].type) && x.origin != TW_UNKNOWN &&
           !is_point(x);
}

void tw_also_right(const tw_ref_job *job, size_t output, size_t index, tw_real x) {
    if (tw_ref_has_element(job, true, output, index)) {
        x.value = needs_own_range(job, output, x) ? (x.low + x.high) / 2 : x.value;
        tw_ref_add_answer(job, output, index, result_of(x));
    }
}

void tw_output(const tw_ref_job *job, size_t output, size_t index, tw_real x) {
    if (!tw_ref_has_element(job, true, output, index)) {
        return;
    }
    if (needs_own_range(job, output, x)) {
        tw_also_right(job, output, index, x);
        x.low = x.high = x.value;
    }
    tw_ref_set(&job->outputs[output], index, result_of(x));
}

void tw_output_padding(const tw_ref_job *job, size_t output, size_t index) {
    if (tw_ref_has_element(job, true, output, index)) {
        tw_ref_set(&job->outputs[output], index,
                   (tw_ref_result){.flags = TW_REF_NOT_JUDGED | TW_REF_PADDING});
    }
}
