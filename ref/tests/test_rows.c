// norm, rope and reduce.
#include "check.h"

enum { MEAN = TW_NORM_MEAN, INVERSE_DEVIATION = TW_NORM_INVERSE_DEVIATION };

static void give_input(trial *test, size_t input, tw_type type, uint32_t rank, const size_t *shape,
                       size_t count, const double *reals) {
    test->problem.inputs[input] = tw_dense_tensor(type, rank, shape);
    set_input(test, input, count, reals);
}

static void assert_refused(trial test, const char *words) {
    const tw_status status = tw_problem_complete(&test.problem);
    assert_int_equal(status.code, TW_INVALID);
    assert_non_null(strstr(status.reason, words));
}

static trial new_norm(tw_norm_params params, tw_type type, uint32_t rank, const size_t *shape) {
    trial made = new_trial(&tw_op_norm, type, rank, shape);
    *(tw_norm_params *)tw_edit_params(&made.problem) = params;
    return made;
}

static void layer_norm_spans_the_axes_from_its_own_inward(void **state) {
    (void)state;
    const tw_norm_params params = {.axis = 1, .epsilon = 11, .statistics = true};
    trial test = new_norm(params, TW_F32, SHAPE(2, 2, 2));
    give_input(&test, TW_NORM_SCALE, TW_F32, SHAPE(2, 2), REALS(4, 8, 12, -4));
    give_input(&test, TW_NORM_BIAS, TW_F32, SHAPE(2, 2), REALS(10, 20, 30, 40));
    run_on(&test, REALS(1, 3, 5, 7, -2, -2, -2, -2)); // variances of 5 and 0
    assert_exact(test, 7, 18, 33, 37, 10, 20, 30, 40);
    check_list(test.out[MEAN].exact, REALS(4, -2), 0, __LINE__);
    check_list(test.out[INVERSE_DEVIATION].exact, REALS(0.25, 1 / sqrt(11)), 1e-12, __LINE__);
}

static void rms_norm_keeps_the_mean_and_may_have_a_bias_alone(void **state) {
    (void)state;
    const tw_norm_params params = {.mode = TW_NORM_RMS, .axis = -1};
    trial test = new_norm(params, TW_F16, SHAPE(2));
    give_input(&test, TW_NORM_BIAS, TW_F16, SHAPE(2), REALS(1, 0));
    run_on(&test, REALS(1000, 7000));
    assert_exact(test, 1.2, 1.4);
    assert_true(test.out[0].bound[1] < 16 * UNIT * 1.4);

    test.contract.math = TW_MATH_F16; // which has no room for the squares
    run_trial(&test);
    assert_flags(test, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED);
}

static void only_a_one_pass_variance_may_lose_the_square_of_the_mean(void **state) {
    (void)state;
    trial test = new_norm((tw_norm_params){.axis = -1}, TW_F32, SHAPE(2));
    run_on(&test, REALS(99, 101));
    assert_exact(test, -1, 1);
    assert_true(test.out[0].bound[0] < 1000 * UNIT);

    test.contract.variance = TW_VARIANCE_ONE_PASS;
    run_trial(&test);
    assert_exact(test, -1, 1);
    assert_true(test.out[0].bound[0] > 10000 * UNIT && test.out[0].bound[0] < 100000 * UNIT);

    run_on(&test, REALS(9999, 10001)); // the difference may be negative
    assert_flags(test, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED);
}

static void norm_spreads_nan_and_does_not_judge_infinity_or_zero_over_zero(void **state) {
    (void)state;
    trial test = new_norm((tw_norm_params){.mode = TW_NORM_RMS, .axis = -1}, TW_F32, SHAPE(3, 2));
    run_on(&test, REALS(1, NAN, 1, INFINITY, 0, 0));
    assert_exact(test, NAN, NAN);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal((test.out[0].flags[i] & TW_REF_NOT_JUDGED) != 0, i >= 2);
    }
}

// Scaling first, 2^-140 * 2^-20 underflows to 0, and the inverse deviation cannot bring it back.
static void norm_admits_its_factors_in_any_order(void **state) {
    (void)state;
    const tw_norm_params params = {.mode = TW_NORM_RMS, .axis = -1, .epsilon = 0x1p-100F};
    trial test = new_norm(params, TW_F32, SHAPE(1));
    give_input(&test, TW_NORM_SCALE, TW_F32, SHAPE(1), REALS(0x1p-20));
    run_on(&test, REALS(0x1p-140));
    assert_exact(test, 0x1p-110);
    assert_true(test.out[0].bound[0] >= 0x1p-110);
}

static void norm_refuses_what_does_not_fit(void **state) {
    (void)state;
    assert_refused(new_norm((tw_norm_params){.axis = 2}, TW_F32, SHAPE(2, 2)), "axis");
    assert_refused(new_norm((tw_norm_params){.epsilon = -1}, TW_F32, SHAPE(2)), "out of range");
    assert_refused(new_norm((tw_norm_params){.epsilon = NAN}, TW_F32, SHAPE(2)), "out of range");
    const tw_norm_params rms = {.mode = TW_NORM_RMS, .statistics = true};
    assert_refused(new_norm(rms, TW_F32, SHAPE(2)), "mode=layer");
    trial test = new_norm((tw_norm_params){.axis = 0}, TW_F32, SHAPE(2, 2));
    test.problem.inputs[TW_NORM_SCALE] = tw_dense_tensor(TW_F32, SHAPE(2));
    assert_refused(test, "input 1 has the wrong shape");
}

static trial new_rope(tw_rope_params params, uint32_t rank, const size_t *shape,
                      uint32_t table_rank, const size_t *table) {
    trial made = new_trial(&tw_op_rope, TW_F32, rank, shape);
    *(tw_rope_params *)tw_edit_params(&made.problem) = params;
    made.problem.inputs[TW_ROPE_COS] = tw_dense_tensor(TW_F32, table_rank, table);
    made.problem.inputs[TW_ROPE_SIN] = made.problem.inputs[TW_ROPE_COS];
    return made;
}

static void rope_pairs_within_its_width_and_passes_the_rest_on(void **state) {
    (void)state;
    const tw_rope_params params = {.heads = 2, .width = 4};
    trial test = new_rope(params, SHAPE(1, 1, 10), SHAPE(1, 1, 2));
    set_input(&test, TW_ROPE_COS, REALS(0, -2));
    set_input(&test, TW_ROPE_SIN, REALS(1, 0));
    run_on(&test, REALS(1, 2, 3, 4, -0.0, 6, 7, 8, 9, 10));
    assert_stored(test, -3, -4, 1, -8, -0.0, -8, -14, 6, -18, 10);
    assert_int_equal(test.out[0].flags[4], 0);

    ((tw_rope_params *)tw_edit_params(&test.problem))->pairs = TW_ROPE_INTERLEAVED;
    run_trial(&test);
    assert_stored(test, -2, 1, -6, -8, -0.0, -7, 6, -16, -18, 10);
}

static void rope_looks_each_token_up_for_all_heads(void **state) {
    (void)state;
    const tw_rope_params params = {.heads = 1, .positions = 3};
    trial test = new_rope(params, SHAPE(1, 2, 2, 2), SHAPE(3, 1));
    set_input(&test, TW_ROPE_COS, REALS(10, 99, 0));
    set_input(&test, TW_ROPE_SIN, REALS(0, 99, 1));
    give_input(&test, TW_ROPE_IDS, TW_S32, SHAPE(1, 2), REALS(2, 0));
    run_on(&test, REALS(1, 2, 3, 4, 5, 6, 7, 8));
    assert_stored(test, -2, 1, 30, 40, -6, 5, 70, 80);
}

static void rope_works_its_angles_out_from_a_base(void **state) {
    (void)state;
    const tw_rope_params params = {.heads = 1, .base = 16};
    trial test = new_trial(&tw_op_rope, TW_F32, SHAPE(1, 2, 4));
    *(tw_rope_params *)tw_edit_params(&test.problem) = params;
    run_on(&test, REALS(1, 2, 3, 4, 1, 2, 0, 0));
    check_list(test.out[0].exact, REALS(1, 2, 3, 4, cos(1), 2 * cos(0.25), sin(1), 2 * sin(0.25)),
               1e-12, __LINE__);
    assert_true(test.out[0].bound[4] > 4 * UNIT && test.out[0].bound[4] < 32 * UNIT);

    assert_refused(new_rope(params, SHAPE(1, 2, 4), SHAPE(1, 2, 2)), "input");
    ((tw_rope_params *)tw_edit_params(&test.problem))->base = 0.5F;
    assert_refused(test, "at least 1");
}

static void the_bound_of_rope_follows_the_products_where_they_cancel(void **state) {
    (void)state;
    trial test = new_rope((tw_rope_params){.heads = 1}, SHAPE(1, 1, 2), SHAPE(1, 1, 1));
    set_input(&test, TW_ROPE_COS, REALS(0.7));
    set_input(&test, TW_ROPE_SIN, REALS(0.7));
    run_on(&test, REALS(0.3, 0.3));
    assert_exact(test, 0);
    assert_bounds(test, 0.42 * UNIT, 0.84 * UNIT);
}

static void rope_refuses_what_does_not_fit(void **state) {
    (void)state;
    const tw_rope_params plain = {.heads = 1};
    const tw_rope_params two_heads = {.heads = 2};
    const tw_rope_params wide = {.heads = 1, .width = 4};
    assert_refused(new_rope(plain, SHAPE(1, 1, 3), SHAPE(1, 1, 1)), "even");
    assert_refused(new_rope(wide, SHAPE(1, 1, 2), SHAPE(1, 1, 2)), "at most");
    assert_refused(new_rope(plain, SHAPE(1, 2), SHAPE(1, 1, 1)), "BxHxTxD");
    assert_refused(new_rope(two_heads, SHAPE(1, 1, 1, 4), SHAPE(1, 1, 1)), "BxHxTxD");
    assert_refused(new_rope(two_heads, SHAPE(1, 1, 5), SHAPE(1, 1, 1)), "divide");
    assert_refused(new_rope(plain, SHAPE(1, 2, 2), SHAPE(1, 1, 1)), "input 1 has the wrong shape");
}

static trial new_reduce(tw_reduce_params params, tw_type type, uint32_t rank, const size_t *shape) {
    trial made = new_trial(&tw_op_reduce, type, rank, shape);
    *(tw_reduce_params *)tw_edit_params(&made.problem) = params;
    return made;
}

static void reduce_takes_axes_that_lie_apart(void **state) {
    (void)state;
    static const double expected[][2] = {{14, 22}, {3.5, 5.5}, {6, 8}, {1, 3}};
    for (tw_reduce_mode mode = TW_REDUCE_SUM; mode <= TW_REDUCE_MIN; mode++) {
        const tw_reduce_params params = {mode, {-1, 0}, 2, .keep = mode % 2 == 0};
        trial test = new_reduce(params, TW_F32, SHAPE(2, 2, 2));
        run_on(&test, REALS(1, 2, 3, 4, 5, 6, 7, 8));
        assert_stored(test, expected[mode][0], expected[mode][1]);
        assert_int_equal(test.problem.outputs[0].rank, params.keep ? 3 : 1);
        assert_int_equal(test.out[0].bound[0] == 0, mode >= TW_REDUCE_MAX);
    }
}

static void reduce_of_nothing_gives_the_start_value(void **state) {
    (void)state;
    static const double expected[] = {0, NAN, -INFINITY, INFINITY};
    for (tw_reduce_mode mode = TW_REDUCE_SUM; mode <= TW_REDUCE_MIN; mode++) {
        trial test = new_reduce((tw_reduce_params){.mode = mode}, TW_F16, SHAPE(3, 0));
        run_trial(&test);
        assert_stored(test, expected[mode]);
        assert_int_equal((test.out[0].flags[0] & TW_REF_NOT_JUDGED) != 0, mode == TW_REDUCE_MEAN);
    }
}

static void reduce_follows_its_nan_policy(void **state) {
    (void)state;
    trial test =
        new_reduce((tw_reduce_params){TW_REDUCE_MIN, {1}, .axis_count = 1}, TW_F32, SHAPE(2, 2));
    run_on(&test, REALS(NAN, 2, NAN, NAN));
    assert_stored(test, NAN, NAN);
    ((tw_reduce_params *)tw_edit_params(&test.problem))->nan = TW_NAN_IGNORE;
    run_trial(&test);
    assert_stored(test, 2, INFINITY);
}

static void a_quantized_maximum_is_never_loose_unless_requantized(void **state) {
    (void)state;
    trial test = new_reduce((tw_reduce_params){.mode = TW_REDUCE_MAX}, TW_QU8, SHAPE(2));
    test.problem.inputs[0].quantization.zero_point = 100;
    run_on(&test, REALS(-8, -6));
    assert_stored(test, 94);
    assert_true(test.out[0].flags[0] & TW_REF_NEVER_LOOSE);
    test.problem.outputs[0].quantization.scale = 2;
    run_trial(&test);
    assert_stored(test, 97);
    assert_false(test.out[0].flags[0] & TW_REF_NEVER_LOOSE);
}

static void reduce_refuses_what_does_not_fit(void **state) {
    (void)state;
    const tw_reduce_params twice = {.axes = {1, -1}, .axis_count = 2};
    const tw_reduce_params beyond = {.axes = {-3}, .axis_count = 1};
    assert_refused(new_reduce(twice, TW_F32, SHAPE(2, 2)), "twice");
    assert_refused(new_reduce(beyond, TW_F32, SHAPE(2, 2)), "from -rank");
    assert_refused(new_reduce((tw_reduce_params){.nan = TW_NAN_IGNORE}, TW_F32, SHAPE(2)), "max");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layer_norm_spans_the_axes_from_its_own_inward),
        cmocka_unit_test(rms_norm_keeps_the_mean_and_may_have_a_bias_alone),
        cmocka_unit_test(only_a_one_pass_variance_may_lose_the_square_of_the_mean),
        cmocka_unit_test(norm_spreads_nan_and_does_not_judge_infinity_or_zero_over_zero),
        cmocka_unit_test(norm_admits_its_factors_in_any_order),
        cmocka_unit_test(norm_refuses_what_does_not_fit),
        cmocka_unit_test(rope_pairs_within_its_width_and_passes_the_rest_on),
        cmocka_unit_test(rope_looks_each_token_up_for_all_heads),
        cmocka_unit_test(rope_works_its_angles_out_from_a_base),
        cmocka_unit_test(the_bound_of_rope_follows_the_products_where_they_cancel),
        cmocka_unit_test(rope_refuses_what_does_not_fit),
        cmocka_unit_test(reduce_takes_axes_that_lie_apart),
        cmocka_unit_test(reduce_of_nothing_gives_the_start_value),
        cmocka_unit_test(reduce_follows_its_nan_policy),
        cmocka_unit_test(a_quantized_maximum_is_never_loose_unless_requantized),
        cmocka_unit_test(reduce_refuses_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
