// (x - mean) / sqrt(variance + epsilon) * scale + bias, over each row. RMS takes the mean as 0.
#include <twincheck/real.h>

typedef struct row {
    const tw_ref_job *job;
    size_t first, length;
} row;

static uint32_t first_axis(const tw_problem *problem) {
    const tw_norm_params *params = tw_params_of(problem);
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    return (uint32_t)((params->axis + rank) % rank);
}

static tw_real element(const row *in, size_t i) {
    return tw_input(in->job, 0, in->first + i);
}

// A running mean rounds at every element, also where a sum would be exact.
static tw_real mean_of(const row *in, tw_sum *sum) {
    if (in->job->contract->variance == TW_VARIANCE_ONE_PASS) {
        sum->rescales = true;
        sum->rounding_terms = sum->terms;
    }
    return tw_sum_over(sum, (double)in->length);
}

static tw_real mean(const row *in) {
    tw_sum sum = tw_new_sum(in->job);
    for (size_t i = 0; i < in->length; i++) {
        tw_sum_add(&sum, element(in, i));
    }
    return mean_of(in, &sum);
}

// `centre` is null for 0, which costs no subtraction.
static tw_real deviation(const row *in, size_t i, const tw_real *centre) {
    return centre != NULL ? tw_sub(element(in, i), *centre) : element(in, i);
}

// Round its mean the zeros of a sparse row are merely tiny. As terms that round, they would leave
// a long row without a bound in half precision.
static double negligible_square(const row *in, double centre) {
    const double unit = in->job->precision.unit;
    double total = 0;
    for (size_t i = 0; i < in->length; i++) {
        const double distance = in->job->inputs[0][in->first + i] - centre;
        total += distance * distance;
    }
    return isfinite(total) ? unit * total / (1 + 2 * (double)in->length * unit) : 0;
}

static tw_real mean_square(const row *in, const tw_real *centre) {
    tw_sum sum = tw_new_sum(in->job);
    sum.negligible = centre != NULL ? negligible_square(in, centre->value) : 0;
    for (size_t i = 0; i < in->length; i++) {
        const tw_real size = tw_abs(deviation(in, i, centre));
        tw_sum_add_product(&sum, size, size);
    }
    return mean_of(in, &sum);
}

// In one pass the two means cancel, in double precision too, so only the error comes from them.
// A kernel need not raise a negative difference to 0.
static tw_real variance(const row *in, const tw_real *centre) {
    const tw_real two_pass = mean_square(in, centre);
    if (centre == NULL || in->job->contract->variance != TW_VARIANCE_ONE_PASS) {
        return two_pass;
    }
    return tw_either(two_pass, tw_sub(mean_square(in, NULL), tw_square(*centre)));
}

static bool has_infinity(const row *in) {
    bool any = false;
    for (size_t i = 0; i < in->length; i++) {
        any |= isinf(in->job->inputs[0][in->first + i]) != 0;
    }
    return any;
}

static void normalize(const row *in) {
    const tw_ref_job *job = in->job;
    const tw_norm_params *params = tw_params_of(job->problem);
    const bool judged = !has_infinity(in);
    const tw_real own_mean = params->mode == TW_NORM_LAYER ? mean(in) : tw_exact(0);
    const tw_real *centre = params->mode == TW_NORM_LAYER ? &own_mean : NULL;
    const tw_real root = tw_sqrt(tw_add(variance(in, centre), tw_constant(job, params->epsilon)));
    const tw_real inverse = judged ? tw_div(tw_exact(1), root) : tw_not_judged();
    for (size_t i = 0; i < in->length; i++) {
        tw_real y = deviation(in, i, centre);
        y = job->inputs[TW_NORM_SCALE] != NULL
                ? tw_product(y, inverse, tw_input(job, TW_NORM_SCALE, i))
                : tw_mul(y, inverse);
        y = job->inputs[TW_NORM_BIAS] != NULL ? tw_add(y, tw_input(job, TW_NORM_BIAS, i)) : y;
        tw_output(job, 0, in->first + i, y);
    }
    if (params->statistics) {
        tw_output(job, TW_NORM_MEAN, in->first / in->length, judged ? own_mean : tw_not_judged());
        tw_output(job, TW_NORM_INVERSE_DEVIATION, in->first / in->length, inverse);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *input = &job->problem->inputs[0];
    row in = {.job = job, .length = 1};
    for (uint32_t axis = first_axis(job->problem); axis < input->rank; axis++) {
        in.length *= input->shape[axis];
    }
    for (; in.first < job->count; in.first += in.length) {
        normalize(&in);
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const uint32_t first = first_axis(problem);
    for (uint32_t axis = first; axis < problem->inputs[0].rank; axis++) {
        if (input == 0) {
            region->begin[axis] = 0;
            region->count[axis] = problem->inputs[0].shape[axis];
        } else {
            region->begin[axis - first] = position[axis];
        }
    }
    return true;
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_norm_params *params = tw_params_of(problem);
    for (size_t i = TW_NORM_MEAN; params->statistics && i <= TW_NORM_INVERSE_DEVIATION; i++) {
        outputs[i] = (tw_tensor){.type = TW_F32, .rank = outputs[0].rank};
        for (uint32_t axis = 0; axis < outputs[0].rank; axis++) {
            outputs[i].shape[axis] = axis < first_axis(problem) ? outputs[0].shape[axis] : 1;
        }
    }
}

const tw_reference tw_ref_norm = {.compute = compute, .sources = sources, .shapes = shapes};
