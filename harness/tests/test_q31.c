// tolerance=q31 admits the fixed-point arithmetic of TensorFlow Lite and CMSIS-NN, which `strict`
// does not, and refuses worse arithmetic that `loose` lets through.
#include "unit.h"

#include "cases/data.h"
#include "generate/generate.h"
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>

enum { SEED = 11, CASES = 200 };

// The first two are right.
typedef enum method { ROUNDS_TWICE, ROUNDS_ONCE, ROUNDS_THRICE, SHORT_MULTIPLIER, METHODS } method;

static int64_t shift_away(int64_t x, int bits) {
    return (int64_t)round(ldexp((double)x, -bits));
}

// In 32 bits, which wrap.
static int32_t requantize(method how, int64_t sum, double ratio) {
    int exponent = 0;
    const double fraction = frexp(ratio, &exponent);
    const int64_t multiplier =
        how == SHORT_MULTIPLIER ? llround(fraction * 0x1p9) << 22 : llround(fraction * 0x1p31);
    const int left = exponent > 0 ? exponent : 0;
    const int right = left - exponent;
    const int64_t product = (int32_t)(left < 32 ? (uint32_t)sum << left : 0) * multiplier;
    if (how == ROUNDS_ONCE) {
        return right < 32 ? (int32_t)(((product >> (30 + right)) + 1) >> 1) : 0;
    }
    const int64_t high = (product + (1 << 30)) >> 31;
    const int last = how == ROUNDS_THRICE && right > 2 ? 2 : 0;
    return (int32_t)shift_away(shift_away(high, right - last), last);
}

typedef struct sample {
    tw_case c;
    tw_inputs inputs;
    tw_expectation under[TW_Q31 + 1]; // each tolerance
} sample;

// Element `i` of the output, in steps from its zero point.
typedef int32_t model(method how, const sample *made, size_t i);

// The integer sum is the exact result, counted in its unit.
static int32_t product(method how, const sample *made, size_t i) {
    const tw_problem *problem = &made->c.problem;
    const tw_tensor *other = &problem->inputs[1];
    const float *scales = other->quantization.channel_scales;
    const double unit = (double)problem->inputs[0].quantization.scale *
                        (scales != NULL    ? scales[i % other->shape[0]]
                         : other->rank > 0 ? other->quantization.scale
                                           : 1);
    return requantize(how, llround(made->under[TW_STRICT].outputs[0].exact[i] / unit),
                      unit / problem->outputs[0].quantization.scale);
}

static double input_at(const sample *made, size_t input, size_t i) {
    return tw_ref_decode(&made->c.problem.inputs[input], made->inputs.data[input], i);
}

static int32_t add(method how, const sample *made, size_t i) {
    const tw_tensor *inputs = made->c.problem.inputs;
    const double common = 2 * fmaxf(inputs[0].quantization.scale, inputs[1].quantization.scale);
    const int shift = tw_type_size(inputs[0].type) == 1 ? 20 : 15;
    int64_t sum = 0;
    for (size_t input = 0; input < 2; input++) {
        const double scale = inputs[input].quantization.scale;
        sum += requantize(how, llround(ldexp(input_at(made, input, i) / scale, shift)),
                          scale / common);
    }
    return requantize(how, sum,
                      ldexp(common / made->c.problem.outputs[0].quantization.scale, -shift));
}

// Of one line. The wrong methods keep 12 fraction bits of each term, instead of 19.
static int32_t softmax(method how, const sample *made, size_t i) {
    const tw_problem *problem = &made->c.problem;
    const size_t length = problem->inputs[0].shape[0];
    const double beta = problem->params.softmax.beta;
    const double grain = how <= ROUNDS_ONCE ? 0x1p-19 : 0x1p-12;
    double max = -INFINITY;
    for (size_t k = 0; k < length; k++) {
        max = fmax(max, input_at(made, 0, k));
    }
    double sum = 0;
    for (size_t k = 0; k < length; k++) {
        sum += round(exp(beta * (input_at(made, 0, k) - max)) / grain) * grain;
    }
    const double exponent = beta * (input_at(made, 0, i) - max);
    const double result = exponent < -15 ? 0 : exp(exponent) / sum;
    return (int32_t)lround(fmin(result / problem->outputs[0].quantization.scale, 0x1p20));
}

// Adds the case to those that each method fails under each tolerance.
static void judge_methods(sample *made, model *compute, size_t failures[METHODS][TW_Q31 + 1]) {
    const tw_tensor *tensor = &made->c.problem.outputs[0];
    const size_t count = tw_tensor_count(tensor);
    void *output = malloc(2 * count + 1);
    for (method how = 0; how < METHODS; how++) {
        for (size_t i = 0; i < count; i++) {
            const double real = compute(how, made, i) * (double)tensor->quantization.scale;
            tw_ref_encode(tensor, real, output, i);
        }
        bool fails[TW_Q31 + 1];
        for (size_t each = 0; each <= TW_Q31; each++) {
            fails[each] =
                tw_judge(&made->under[each], (const void *[TW_OUTPUT_LIMIT]){output}).wrong > 0;
        }
        if (how <= ROUNDS_ONCE && fails[TW_Q31]) {
            fail_msg("method %d fails %s", how, tw_case_line(&made->c));
        }
        for (size_t each = 0; each <= TW_Q31 && !fails[TW_LOOSE]; each++) {
            failures[how][each] += fails[each];
        }
    }
    free(output);
}

// Failures count only in cases that `loose` passes.
static void check(const tw_op *op, const char *constraints, model *compute) {
    size_t failures[METHODS][TW_Q31 + 1] = {0};
    tw_where where = {0};
    tw_error error;
    assert_true(tw_where_add(&where, op, constraints, &error));
    for (size_t index = 0; index < CASES; index++) {
        sample made = {0};
        assert_true(tw_generate(op, SEED, index, &where, &made.c, &error));
        made.inputs = tw_make_inputs(&made.c);
        for (tw_tolerance each = 0; each <= TW_Q31; each++) {
            assert_true(tw_expect(&made.under[each], &made.c.problem, tw_inputs_view(&made.inputs),
                                  &(tw_contract){.tolerance = each}, &error));
        }
        judge_methods(&made, compute, failures);
        for (size_t each = 0; each <= TW_Q31; each++) {
            tw_expectation_free(&made.under[each]);
        }
        tw_inputs_free(&made.inputs);
        tw_case_free(&made.c);
    }
    tw_where_free(&where);
    // The strict bound of a softmax is seldom the smaller part.
    assert_true(failures[ROUNDS_TWICE][TW_STRICT] > 0 || op == &tw_op_softmax);
    assert_true(failures[ROUNDS_THRICE][TW_Q31] > 0);
    assert_true(failures[SHORT_MULTIPLIER][TW_Q31] > 0);
}

#define SMALL "type=qs8|qs16 elements<2000 "
#define UNCLAMPED SMALL "clamp=-inf,inf "

static void products_round_twice(void **state) {
    (void)state;
    check(&tw_op_fully_connected, UNCLAMPED, product);
    check(&tw_op_conv2d, UNCLAMPED, product);
    check(&tw_op_matmul, "type=qs8 elements<2000", product);
    check(&tw_op_mul, UNCLAMPED, product);
    check(&tw_op_convert, SMALL "out_type=qs8|qs16", product);
}

static void add_rounds_its_inputs_too(void **state) {
    (void)state;
    check(&tw_op_add, UNCLAMPED "shape1=shape", add);
}

static void softmax_rounds_its_terms(void **state) {
    (void)state;
    check(&tw_op_softmax, "type=qs8|qs16 rank=1 elements<100 in_q[0]<1", softmax);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_round_twice),
        cmocka_unit_test(add_rounds_its_inputs_too),
        cmocka_unit_test(softmax_rounds_its_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
