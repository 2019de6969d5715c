// Activations, floor and convert.
#include "check.h"

enum { EITHER = TW_REF_EITHER_ZERO, GATE = TW_REF_EITHER_ZERO | TW_REF_OR_NAN };

static trial activate(tw_activation_fn fn, float a, float b, size_t count, const double *reals) {
    trial test = new_trial(&tw_op_activation, TW_F32, SHAPE(count));
    test.problem.params.activation = (tw_activation_params){fn, a, b};
    run_on(&test, count, reals);
    return test;
}

static void hard_functions(void **state) {
    (void)state;
    trial test = activate(TW_FN_HARD_SWISH, NAN, NAN, REALS(-1.5, 1, -4, -INFINITY, INFINITY, NAN));
    assert_exact(test, -0.375, 2.0 / 3, -0.0, 0, INFINITY, NAN);
    assert_bounds(test, 4 * UNIT * 1.125, 4 * UNIT * 2 / 3, 4 * UNDERFLOW, 0, 0, 0);
    assert_flags(test, 0, 0, 0, GATE, 0, 0);
    test = activate(TW_FN_HARD_SWISH, NAN, NAN, REALS(FLT_MAX));
    assert_stored(test, FLT_MAX);
    test = activate(TW_FN_HARD_SIGMOID, 0.25F, 0.5F, REALS(1, -100, INFINITY, NAN));
    assert_exact(test, 0.75, 0, 1, NAN);
    assert_bounds(test, 3 * UNIT * 0.75, 3 * UNIT * 2, 3 * UNIT * 2, 0);
}

static void rectifiers(void **state) {
    (void)state;
    trial test = activate(TW_FN_RELU, NAN, NAN, REALS(-2, 3, NAN, UNDERFLOW));
    assert_stored(test, 0, 3, NAN, UNDERFLOW);
    assert_bounds(test, 0, 0, 0, 0);
    assert_flags(test, EITHER, 0, 0, 0);
    test = activate(TW_FN_CLAMP, -1, 6, REALS(-INFINITY, 7, 2, NAN));
    assert_stored(test, -1, 6, 2, NAN);
    test = activate(TW_FN_LEAKY_RELU, 0.25F, NAN, REALS(-2, 3, 0, -INFINITY));
    assert_exact(test, -0.5, 3, 0, -INFINITY);
    assert_bounds(test, UNIT / 2, 3 * UNIT, UNDERFLOW, 0);
    assert_flags(test, 0, 0, EITHER, 0);
    test = activate(TW_FN_ELU, 2, NAN, REALS(-1, 3, 0, -INFINITY, -0x1p-100, NAN));
    assert_exact(test, -1.2642411176571154, 3, 0, -2, -0x1p-99, NAN);
    assert_bounds(test, 8 * UNIT * 2.7357588823428847, 0, 0, 16 * UNIT);
    assert_flags(test, 0, 0, EITHER, 0);
}

static void smooth_functions_keep_their_tails(void **state) {
    (void)state;
    trial test = activate(TW_FN_LOGISTIC, NAN, NAN, REALS(0, 1, -100, -INFINITY, INFINITY));
    assert_exact(test, 0.5, 0.7310585786300049, 3.720075976020836e-44, 0, 1);
    assert_bounds(test, 8 * UNIT, 8 * UNIT);
    test = activate(TW_FN_TANH, NAN, NAN, REALS(1, -0x1p-100, -FLT_MAX, NAN));
    assert_exact(test, 0.7615941559557649, -0x1p-100, -1, NAN);
    test = activate(TW_FN_SWISH, NAN, NAN, REALS(1, -100, -INFINITY, INFINITY));
    assert_exact(test, 0.7310585786300049, -3.720075976020836e-42, 0, INFINITY);
    assert_bounds(test, 8 * UNIT, 800 * UNIT, 0, 0);
    assert_flags(test, 0, 0, GATE, 0);
    test = activate(TW_FN_GELU, NAN, NAN, REALS(1, -10, -INFINITY, FLT_MAX));
    assert_exact(test, 0.8413447460685429, -7.619853024160526e-23, 0, FLT_MAX);
    assert_flags(test, 0, 0, GATE, 0);
}

static void the_contract_sets_units_and_flushes(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_activation, TW_F16, SHAPE(1));
    test.problem.params.activation.fn = TW_FN_TANH;
    test.contract.math = TW_MATH_F16;
    run_on(&test, REALS(1));
    assert_bounds(test, 8 * 0x1p-11 + 8 * 0x1p-24);

    test = new_trial(&tw_op_floor, TW_F16, SHAPE(2));
    test.contract.subnormals = TW_SUBNORMALS_FLUSH;
    run_on(&test, REALS(-0x1p-15, -0x1p-14));
    assert_stored(test, -0.0, -1);
}

static void floor_is_exact_at_the_extremes(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_floor, TW_F32, SHAPE(7));
    run_on(&test, REALS(-0.0, 0.5, -UNDERFLOW, -8388607.5, 0x1p100, -INFINITY, NAN));
    assert_stored(test, -0.0, 0, -1, -8388608, 0x1p100, -INFINITY, NAN);
    assert_bounds(test, 0, 0, 0, 0, 0, 0, 0);
}

static trial convert(tw_type from, tw_type to, float scale, size_t count, const double *reals) {
    trial test = new_trial(&tw_op_convert, from, SHAPE(count));
    test.problem.params.convert.out_type = to;
    test.problem.outputs[0].quantization = (tw_quantization){.scale = scale, .zero_point = 11};
    run_on(&test, count, reals);
    return test;
}

static void conversions(void **state) {
    (void)state;
    trial test = convert(TW_F32, TW_QU8, 0.5F, REALS(0.25, 0.75, 1e30, -INFINITY, NAN));
    assert_stored(test, 11, 13, 255, 0, 11);
    assert_flags(test, TW_REF_EXACT_MATH, TW_REF_EXACT_MATH);
    assert_true(test.out[0].flags[4] & TW_REF_NOT_JUDGED);
    test = convert(TW_QS16, TW_QS8, 3, REALS(-7, 300));
    assert_stored(test, 9, 111);
    assert_flags(test, 0, 0);
    test = convert(TW_QS8, TW_F32, 1, REALS(-7));
    assert_bounds(test, 7 * UNIT);
    test = convert(TW_F32, TW_F16, 1, REALS(65519, 65520, 0x1.8p-24, -0.0));
    assert_stored(test, 65504, INFINITY, 0x1p-23, -0.0);
    assert_bounds(test, 0, 0, 0, 0);
}

static void a_slope_may_underflow_in_half_precision(void **state) {
    (void)state;
    trial test = activate(TW_FN_LEAKY_RELU, 0x1p-26F, NAN, REALS(-8192, 1, -INFINITY));
    assert_true(test.out[0].bound[0] < 0x1p-36);
    test.contract.math = TW_MATH_F16;
    run_trial(&test);
    assert_true(test.out[0].bound[0] >= 0x1p-13 && test.out[0].bound[0] < 0x1.01p-13);
    assert_true(test.out[0].bound[1] < 0x1.01p-11);
    assert_flags(test, 0, 0, TW_REF_NOT_JUDGED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_functions),
        cmocka_unit_test(rectifiers),
        cmocka_unit_test(smooth_functions_keep_their_tails),
        cmocka_unit_test(the_contract_sets_units_and_flushes),
        cmocka_unit_test(a_slope_may_underflow_in_half_precision),
        cmocka_unit_test(floor_is_exact_at_the_extremes),
        cmocka_unit_test(conversions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
