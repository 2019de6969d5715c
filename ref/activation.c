// Each activation as a function of one real number, with its error bound.
#include <twincheck/result.h>

typedef struct setting {
    const tw_ref_job *job;
    double a, b;
    unsigned exact_math; // the flag, if the scales allow it
    double a_error, b_error;
} setting;

typedef tw_ref_result function(const setting *with, double x);

// x times a gate that closes at -inf: the limit is 0, and the product NaN.
static const tw_ref_result closed_gate = {.flags = TW_REF_EITHER_ZERO | TW_REF_OR_NAN};

static tw_ref_result within(const setting *with, double exact, double k, double magnitude) {
    return (tw_ref_result){.exact = exact, .bound = tw_ref_bound(with->job, k, magnitude)};
}

static tw_ref_result selected(const setting *with, double exact) {
    const bool zero = tw_ref_rounds_to_zero(with->job, exact);
    return (tw_ref_result){
        .exact = exact,
        .flags = with->exact_math | (zero ? TW_REF_EITHER_ZERO : 0),
    };
}

static tw_ref_result hard_swish(const setting *with, double x) {
    if (x == -INFINITY) {
        return closed_gate;
    }
    const double magnitude = x <= -4 ? 0 : fabs(x) * (tw_ref_limit(fabs(x), 0, 3) + 3) / 6;
    return within(with, x * tw_ref_limit(x + 3, 0, 6) / 6, 4, magnitude);
}

static tw_ref_result hard_sigmoid(const setting *with, double x) {
    const double magnitude = tw_ref_limit(fabs(with->a * x), 0, 1 + fabs(with->b)) + fabs(with->b);
    return within(with, tw_ref_limit(with->a * x + with->b, 0, 1), 3, magnitude);
}

static tw_ref_result relu(const setting *with, double x) {
    return selected(with, tw_ref_limit(x, 0, INFINITY));
}

static tw_ref_result clamp(const setting *with, double x) {
    return selected(with, tw_ref_limit(x, with->a, with->b));
}

static tw_ref_result leaky_relu(const setting *with, double x) {
    const double exact = x < 0 ? with->a * x : x;
    const bool dequantizes = tw_type_is_quantized(with->job->problem->inputs[0].type);
    tw_ref_result result = within(with, exact, dequantizes ? 2 : 1, fabs(exact));
    result.flags = x == 0 ? TW_REF_EITHER_ZERO : 0;
    return result;
}

// Nothing cancels in this form, so both tails keep their relative accuracy.
static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static tw_ref_result logistic(const setting *with, double x) {
    return within(with, sigmoid(x), 8, 1);
}

static tw_ref_result hyperbolic_tangent(const setting *with, double x) {
    return within(with, tanh(x), 8, 1);
}

static tw_ref_result swish(const setting *with, double x) {
    return x == -INFINITY ? closed_gate : within(with, x * sigmoid(x), 8, fabs(x));
}

static tw_ref_result elu(const setting *with, double x) {
    if (x < 0) {
        const double exp_minus_one = expm1(x);
        return within(with, with->a * exp_minus_one, 8, fabs(with->a) * (2 + exp_minus_one));
    }
    return (tw_ref_result){.exact = x, .flags = x == 0 ? TW_REF_EITHER_ZERO : 0};
}

// erfc(-z) is 1 + erf(z), without the cancellation below zero.
static tw_ref_result gelu(const setting *with, double x) {
    return x == -INFINITY ? closed_gate : within(with, x / 2 * erfc(-x * M_SQRT1_2), 8, fabs(x));
}

// x * (1 + tanh(z)) / 2, without the cancellation below zero. The 7 roundings in z move the gate by
// at most 1.6 u, since z / cosh(z)^2 < 0.45. With 4 u for the tanh and 2 u for the rest, k = 8
// holds.
static tw_ref_result gelu_tanh(const setting *with, double x) {
    const double z = sqrt(M_2_PI) * (x + 0.044715 * x * x * x);
    return x == -INFINITY ? closed_gate : within(with, x * sigmoid(2 * z), 8, fabs(x));
}

static function *const functions[] = {
    [TW_FN_HARD_SWISH] = hard_swish,
    [TW_FN_HARD_SIGMOID] = hard_sigmoid,
    [TW_FN_RELU] = relu,
    [TW_FN_CLAMP] = clamp,
    [TW_FN_LEAKY_RELU] = leaky_relu,
    [TW_FN_LOGISTIC] = logistic,
    [TW_FN_TANH] = hyperbolic_tangent,
    [TW_FN_SWISH] = swish,
    [TW_FN_ELU] = elu,
    [TW_FN_GELU] = gelu,
    [TW_FN_GELU_TANH] = gelu_tanh,
};

// Whether a kernel may compare x, which a flushing processor reads as 0, and then pass it on whole.
static bool may_pass_through(const setting *with, tw_activation_fn fn, double x) {
    const bool selects = fn == TW_FN_RELU || fn == TW_FN_LEAKY_RELU || fn == TW_FN_ELU ||
                         (fn == TW_FN_CLAMP && with->a <= 0 && with->b >= 0);
    return selects && x != 0 && fabs(x) < with->job->precision.flushed_input;
}

// What it does to a result that the kernel holds `a` and `b` in its own arithmetic, where they may
// underflow, be flushed or overflow.
static double parameter_error(const setting *with, tw_activation_fn fn, double x) {
    const double slope_error = with->a_error > 0 ? with->a_error * fabs(x) : 0;
    if (fn == TW_FN_HARD_SIGMOID) {
        return slope_error + with->b_error;
    }
    if (!(x < 0)) {
        return 0;
    }
    return fn == TW_FN_LEAKY_RELU ? slope_error : fn == TW_FN_ELU ? with->a_error : 0;
}

static void compute(const tw_ref_job *job) {
    const tw_activation_params *params = &job->problem->params.activation;
    const setting with = {job,
                          params->a,
                          params->b,
                          tw_ref_exact_scales(job->problem),
                          tw_ref_range_error(job, params->a),
                          tw_ref_range_error(job, params->b)};
    function *const apply = functions[params->fn];
    for (size_t i = 0; i < job->count; i++) {
        const double x = job->inputs[0][i];
        const double error = parameter_error(&with, params->fn, x);
        tw_ref_result result = apply(&with, x);
        if (isfinite(error)) {
            result.bound += error;
        } else {
            result.flags = TW_REF_NOT_JUDGED;
        }
        tw_ref_set(&job->outputs[0], i, result);
        if (may_pass_through(&with, params->fn, x)) {
            tw_ref_add_answer(job, 0, i, (tw_ref_result){.exact = x});
        }
    }
}

const tw_reference tw_ref_activation = {.shapes = tw_ref_same_shape, .compute = compute};
