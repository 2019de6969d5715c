// exp(beta * (x - max)) over the sum of those, along one axis.
#include <twincheck/sum.h>

static uint32_t axis_of(const tw_problem *problem) {
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    return (uint32_t)((problem->params.softmax.axis + rank) % rank);
}

// The roundings of an exponential and a division; and of an exponent, per unit of its size.
enum { RESULT_ROUNDINGS = 8, EXPONENT_ROUNDINGS = 3 };

// In Q31 an exponential comes from a polynomial that is off by 2^-21.9 of itself, and is rounded to
// 19 fraction bits for a sum of 32 bits. One below e^-15 may be taken for 0.
#define Q31_POLYNOMIAL 0x1p-21
#define Q31_TERM 0x1p-20
#define Q31_LARGEST_SUM 0x1p12
#define Q31_DROPPED 0x1.5p-22

typedef struct line {
    const tw_ref_job *job;
    double beta, max;
    bool converts; // the inputs are rounded on their way into the arithmetic
} line;

// The error in an exponent that comes from the range of the arithmetic, not from its precision.
static double range_error(const line *in, double x) {
    const tw_ref_job *job = in->job;
    const double distance = in->max - x;
    // Half precision has no room for the distance between its own ends. That does no harm if the
    // exponential vanishes anyway.
    if (job->contract->math == TW_MATH_F16 &&
        distance * (1 + job->precision.unit) > job->precision.largest &&
        in->beta * distance < -log(job->precision.underflow / 2)) {
        return INFINITY;
    }
    const double underflow = distance < 1 ? tw_ref_range_error(job, distance) : 0;
    return in->beta * (tw_ref_input_error(job, x) + tw_ref_input_error(job, in->max) + underflow) +
           distance * tw_ref_range_error(job, in->beta);
}

// An absolute error in an exponent is a relative error in its exponential.
static double exponential_error(const line *in, double x, double range, double exponential) {
    const tw_ref_precision *precision = &in->job->precision;
    const double distance = in->max - x;
    const double size = in->beta * (distance + (in->converts ? fabs(x) : 0));
    const double shift = EXPONENT_ROUNDINGS * precision->unit * size + range;
    return fmax(exp(fmin(shift - in->beta * distance, FLT_MAX_EXP)) - exponential, 0);
}

// By what share of themselves the sum's errors can move the results. `first_order` is the limit
// that holds whatever the data. The computed sum is at least the maximum's own 1.
static double share_of_sum(const tw_ref_sum *sum, double first_order) {
    const double underflow = (double)sum->terms * sum->job->precision.underflow;
    const double added = (tw_ref_sum_rounding(sum) + underflow) / sum->value;
    const double carried = expm1(sum->carried / sum->value);
    return fmin(fmin(added + carried, first_order) + added * carried, sum->value);
}

// The `length` elements that start at `first` and lie `step` apart.
static void normalize(const tw_ref_job *job, size_t first, size_t length, size_t step) {
    const tw_ref_precision *precision = &job->precision;
    const double *x = job->inputs[0];
    const size_t end = first + length * step;
    line in = {job, job->problem->params.softmax.beta, -INFINITY,
               precision->narrows || tw_type_is_quantized(job->problem->inputs[0].type)};
    for (size_t i = first; i < end; i += step) {
        in.max = x[i] > in.max ? x[i] : in.max;
    }

    double *exponentials = job->outputs[0].exact;
    double *errors = job->outputs[0].bound;
    double largest_size = 0;
    double range_errors = 0;
    double q31_error = 0; // of the sum
    const bool is_q31 = tw_ref_is_q31(job);
    tw_ref_sum sum = tw_ref_new_sum(job); // NaN for a line with NaN, +inf or only -inf
    sum.in_integers = false;
    sum.negligible = precision->unit / (1 + 2 * (double)length * precision->unit);
    for (size_t i = first; i < end; i += step) {
        exponentials[i] = exp(in.beta * (x[i] - in.max));
        errors[i] = 0;
        if (isfinite(x[i])) {
            const double range = range_error(&in, x[i]);
            errors[i] = exponential_error(&in, x[i], range, exponentials[i]);
            range_errors += range;
            largest_size = in.converts ? fmax(largest_size, in.beta * fabs(x[i])) : 0;
        }
        tw_ref_add_computed(&sum, exponentials[i], errors[i]);
        if (is_q31) {
            errors[i] += Q31_POLYNOMIAL * exponentials[i] + Q31_DROPPED;
            q31_error += Q31_POLYNOMIAL * exponentials[i] + fmin(exponentials[i], Q31_TERM);
        }
    }

    // A beta that becomes 0 makes NaN of -inf.
    const bool judged = !isnan(sum.value) && isfinite(range_errors) &&
                        !tw_ref_sum_can_overflow(&sum) &&
                        (!is_q31 || sum.value + q31_error < Q31_LARGEST_SUM) &&
                        tw_ref_range_error(job, in.beta) < in.beta;
    const double first_order =
        ((double)length + EXPONENT_ROUNDINGS * largest_size) * precision->unit;
    const double share = share_of_sum(&sum, first_order + expm1(range_errors)) +
                         q31_error / fmax(sum.value - q31_error, 1);
    const double growth = (1 + share) * (1 + RESULT_ROUNDINGS * precision->unit);
    // An exponential is often s + (s * t) * p, with p up to 1.2, and s * t may be flushed as well.
    const double underflow = RESULT_ROUNDINGS * precision->underflow + 2 * precision->flushed;
    for (size_t i = first; i < end; i += step) {
        tw_ref_result result = {.exact = exponentials[i] / sum.value};
        if (!judged) {
            result.flags = TW_REF_NOT_JUDGED;
        } else if (x[i] != -INFINITY) {
            result.bound = result.exact * (growth - 1) + errors[i] / sum.value * growth + underflow;
        }
        tw_ref_set(&job->outputs[0], i, result);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *input = &job->problem->inputs[0];
    const uint32_t axis = axis_of(job->problem);
    const size_t length = input->shape[axis];
    size_t inner = 1;
    for (uint32_t i = axis + 1; i < input->rank; i++) {
        inner *= input->shape[i];
    }
    for (size_t outer = 0; outer < job->count; outer += length * inner) {
        for (size_t i = 0; i < inner; i++) {
            normalize(job, outer + i, length, inner);
        }
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    (void)position;
    const uint32_t axis = axis_of(problem);
    region->begin[axis] = 0;
    region->count[axis] = problem->inputs[input].shape[axis];
    return true;
}

const tw_reference tw_ref_softmax = {
    .shapes = tw_ref_same_shape, .compute = compute, .sources = sources};
