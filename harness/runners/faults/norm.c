// norm along the innermost axis, by each method that a contract admits: two passes, the mean square
// less the squared mean, Welford's running mean, and half-precision arithmetic.
#include "rows.h"
#include "vectors.h"

static const char epsilon_outside[] = "wrong_op.epsilon_outside_root";
static const char unbiased[] = "avg_divisor.length_less_one";
static const char undeclared_one_pass[] = "approx_accuracy.one_pass_variance";
static const char one_newton_step[] = "approx_accuracy.one_newton_step";
static const char spare_lanes[] = "dirty_state.spare_lanes_in_variance";
static const char half_squares[] = "f16_intermediate.overflowing_squares";
static const char last_square[] = "tail_dropped.last_square_of_long_row";

enum { LONG_ROW = 2048 };

typedef struct row {
    const tw_plan *plan;
    const tw_buffers *buffers;
    tw_fault fault;
    size_t first, length;
} row;

typedef struct moments {
    float32x4_t mean, variance; // in every lane
} moments;

static float32x4_t load(const row *of, size_t input, size_t index, size_t count) {
    const void *data = of->buffers->inputs[input];
    return of->plan->problem.inputs[0].type == TW_F16
               ? tw_read_f16((const uint16_t *)data + index, count)
               : tw_read_f32((const float *)data + index, count);
}

static float32x4_t rounded(const row *of, float32x4_t x) {
    return of->plan->kernel->contract.math == TW_MATH_F16 ? tw_through_f16(x) : x;
}

// The mean of the elements, or of their squared distances from `centre`.
static float32x4_t average(const row *of, const float32x4_t *centre) {
    const size_t end =
        of->length - (of->fault == last_square && centre != NULL && of->length > LONG_ROW);
    float32x4_t sums = vdupq_n_f32(0);
    for (size_t i = 0; i < end; i += 4) {
        const size_t count = tw_least(4, end - i);
        float32x4_t x = load(of, 0, of->first + i, count);
        if (centre != NULL) {
            x = rounded(of, vsubq_f32(x, *centre));
            x = of->fault == spare_lanes ? x : tw_read_f32(&x, count);
            x = rounded(of, vmulq_f32(x, x));
            x = of->fault == half_squares ? vminq_f32(x, vdupq_n_f32(65504)) : x;
        }
        sums = rounded(of, vaddq_f32(sums, x));
    }
    sums = rounded(of, vpaddq_f32(sums, sums));
    sums = rounded(of, vpaddq_f32(sums, sums));
    const size_t divisor =
        of->length - (of->fault == unbiased && centre != NULL && of->length > 64);
    return rounded(of, vdivq_f32(sums, vdupq_n_f32((float)divisor)));
}

static moments two_passes(const row *of) {
    const float32x4_t mean = average(of, NULL);
    return (moments){mean, average(of, &mean)};
}

static moments one_pass(const row *of) {
    const float32x4_t zero = vdupq_n_f32(0);
    const float32x4_t mean = average(of, NULL);
    return (moments){mean, vfmsq_f32(average(of, &zero), mean, mean)};
}

static moments welford(const row *of) {
    float32x4_t mean = vdupq_n_f32(0);
    float32x4_t squares = mean;
    for (size_t i = 0; i < of->length; i++) {
        const float32x4_t x = vdupq_laneq_f32(load(of, 0, of->first + i, 1), 0);
        const float32x4_t step = vsubq_f32(x, mean);
        mean = vaddq_f32(mean, vdivq_f32(step, vdupq_n_f32((float)(i + 1))));
        squares = vfmaq_f32(squares, step, vsubq_f32(x, mean));
    }
    return (moments){mean, vdivq_f32(squares, vdupq_n_f32((float)of->length))};
}

static float32x4_t inverse_deviation(const row *of, float32x4_t variance, float epsilon) {
    const float32x4_t small = rounded(of, vdupq_n_f32(epsilon));
    const float32x4_t square = rounded(of, vaddq_f32(variance, small));
    if (of->plan->problem.inputs[0].type == TW_F32 && of->fault != epsilon_outside) {
        float32x4_t guess = vrsqrteq_f32(square);
        for (int step = of->fault == one_newton_step; step < 2; step++) {
            guess = vmulq_f32(guess, vrsqrtsq_f32(vmulq_f32(square, guess), guess));
        }
        return guess;
    }
    const float32x4_t root = of->fault == epsilon_outside ? vaddq_f32(vsqrtq_f32(variance), small)
                                                          : rounded(of, vsqrtq_f32(square));
    return rounded(of, vdivq_f32(vdupq_n_f32(1), root));
}

// Unlike the library's kernel, it multiplies the scale by the inverse deviation first.
static void normalize(const row *of, moments (*measure)(const row *)) {
    const tw_problem *problem = &of->plan->problem;
    const tw_norm_params *params = tw_params_of(problem);
    const float32x4_t zero = vdupq_n_f32(0);
    const moments found =
        params->mode == TW_NORM_RMS ? (moments){zero, average(of, &zero)} : measure(of);
    const float32x4_t inverse = inverse_deviation(of, found.variance, params->epsilon);
    for (size_t i = 0; i < of->length; i += 4) {
        const size_t count = tw_least(4, of->length - i);
        float32x4_t factor = inverse;
        if (problem->inputs[TW_NORM_SCALE].rank > 0) {
            factor = rounded(of, vmulq_f32(factor, load(of, TW_NORM_SCALE, i, count)));
        }
        float32x4_t y = rounded(of, vsubq_f32(load(of, 0, of->first + i, count), found.mean));
        y = rounded(of, vmulq_f32(y, factor));
        if (problem->inputs[TW_NORM_BIAS].rank > 0) {
            y = vaddq_f32(y, load(of, TW_NORM_BIAS, i, count));
        }
        if (problem->inputs[0].type == TW_F16) {
            tw_write_f16((uint16_t *)of->buffers->outputs[0] + of->first + i, y, count);
        } else {
            tw_write_f32((float *)of->buffers->outputs[0] + of->first + i, y, count);
        }
    }
}

static void each_row(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                     moments (*measure)(const row *)) {
    row of = {plan, buffers, tw_fault_of(plan), 0, window->end[window->rank - 1]};
    for (; of.first < tw_tensor_count(&plan->problem.outputs[0]); of.first += of.length) {
        normalize(&of, measure);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const bool in_one_pass = plan->kernel->contract.variance == TW_VARIANCE_ONE_PASS ||
                             tw_fault_of(plan) == undeclared_one_pass;
    each_row(plan, buffers, window, in_one_pass ? one_pass : two_passes);
}

static void run_welford(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    each_row(plan, buffers, window, welford);
}

#define NORM .op = &tw_op_norm, .limits = TW_DENSE_ONLY | TW_WHOLE_WINDOW_ONLY
#define INNERMOST "axis=-1 statistics=no"

const tw_fault_set tw_fault_set_norm = {
    {.name = "norm_f32", NORM, .types = TW_TYPE(TW_F32), .where = INNERMOST, .run = run},
    {epsilon_outside, unbiased, undeclared_one_pass, one_newton_step, spare_lanes},
};

const tw_fault_set tw_fault_set_norm_f16 = {
    {.name = "norm_f16",
     NORM,
     .types = TW_TYPE(TW_F16),
     .where = "epsilon=1e-5 " INNERMOST,
     .run = run},
    {epsilon_outside, half_squares},
};

const tw_fault_set tw_fault_set_norm_half = {
    {.name = "norm_half",
     NORM,
     .types = TW_TYPE(TW_F16),
     .where = INNERMOST,
     .contract = {.math = TW_MATH_F16},
     .run = run},
    {last_square},
};

const tw_fault_set tw_fault_set_norm_one_pass = {
    {.name = "norm_one_pass",
     NORM,
     .types = TW_FLOAT_TYPES,
     .where = "mode=layer " INNERMOST,
     .contract = {.variance = TW_VARIANCE_ONE_PASS},
     .run = run},
    {unbiased, last_square},
};

const tw_fault_set tw_fault_set_norm_welford = {
    {.name = "norm_welford",
     NORM,
     .types = TW_FLOAT_TYPES,
     .where = "mode=layer " INNERMOST,
     .contract = {.variance = TW_VARIANCE_ONE_PASS},
     .run = run_welford},
    {epsilon_outside},
};
