#include <twincheck/result.h>

double tw_ref_range_error(const tw_ref_job *job, double x) {
    const tw_ref_precision *precision = &job->precision;
    const double size = fabs(x);
    if (size < precision->least_normal) {
        return size <= precision->flushed ? size : fabs(remainder(size, precision->underflow));
    }
    return size > precision->largest && isfinite(size) ? INFINITY : 0;
}

// The multiplier is m * 2^-s, with m from 1/2 to 1. The product with m is rounded to an integer,
// and half a unit of that is 2^-(s+1) steps when the shift rounds again.
tw_ref_result tw_ref_requantized(const tw_ref_job *job, tw_ref_result result, double unit) {
    if (!tw_ref_is_q31(job)) {
        return result;
    }
    const double step = job->problem->outputs[0].quantization.scale;
    // A kernel that works the multiplier out in floats may round it up to a power of two.
    const double half_unit = ldexp(1, ilogb(unit / step * (1 + 2 * FLT_EPSILON)));
    result.bound += half_unit < 0.5 ? half_unit * step : 0;
    // A left shift comes before the multiplication, and makes up to four times the result.
    if (fabs(result.exact) >= fmin(INT32_MAX * unit, 0x1p29 * step)) {
        result.flags |= TW_REF_NOT_JUDGED;
    }
    return result;
}

void tw_ref_clamp(const tw_ref_job *job, const float clamp[2]) {
    const double lowest = clamp[0];
    const double highest = clamp[1];
    if (lowest == -INFINITY && highest == INFINITY) {
        return;
    }
    const bool meets_zero =
        tw_ref_rounds_to_zero(job, lowest) || tw_ref_rounds_to_zero(job, highest);
    const tw_ref_output output = job->outputs[0];
    for (size_t i = 0; i < job->count; i++) {
        const double exact = output.exact[i];
        if (exact + output.bound[i] <= lowest || exact - output.bound[i] >= highest) {
            output.bound[i] = 0;
        }
        output.exact[i] = tw_ref_limit(exact, lowest, highest);
        if (meets_zero && tw_ref_rounds_to_zero(job, output.exact[i])) {
            output.flags[i] |= TW_REF_EITHER_ZERO;
        }
    }
}

static bool scales_exactly(const tw_tensor *tensor) {
    int exponent = 0;
    return tensor->rank == 0 || !tw_type_is_quantized(tensor->type) ||
           frexpf(tensor->quantization.scale, &exponent) == 0.5F;
}

unsigned tw_ref_exact_scales(const tw_problem *problem) {
    const tw_tensor *output = &problem->outputs[0];
    const bool exact = tw_type_is_quantized(output->type) && scales_exactly(output) &&
                       scales_exactly(&problem->inputs[0]);
    return exact ? TW_REF_EXACT_MATH : 0;
}

tw_ref_result tw_ref_constant(const tw_problem *problem, double value) {
    const tw_type type = problem->outputs[0].type;
    const unsigned unjudged = isnan(value) && tw_type_is_quantized(type) ? TW_REF_NOT_JUDGED : 0;
    return (tw_ref_result){
        .exact = tw_type_is_real(type) ? (float)value : value,
        .flags = tw_ref_exact_scales(problem) | unjudged,
    };
}
