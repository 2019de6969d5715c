#include "check.h"

static trial test;
static tw_block_matmul_params *const params = (void *)&test.problem.params;

// Signed 8-bit weights with a scale for each row.
static void start(tw_dynamic dynamic, size_t rows, size_t count, const double *integers) {
    test = new_trial(&tw_op_block_matmul, TW_F32, SHAPE(rows, count));
    params->weights = TW_WEIGHTS_S8;
    params->dynamic = dynamic;
    test.problem.inputs[TW_BLOCK_INTEGERS] = tw_dense_tensor(TW_S8, SHAPE(1, count));
    set_input(&test, TW_BLOCK_INTEGERS, count, integers);
    test.problem.inputs[TW_BLOCK_SCALES] = tw_dense_tensor(TW_F32, SHAPE(1, 1));
    set_input(&test, TW_BLOCK_SCALES, REALS(1));
}

static void set_factors(size_t input, size_t count, const double *values) {
    test.problem.inputs[input] = tw_dense_tensor(TW_F32, SHAPE(1, count));
    set_input(&test, input, count, values);
}

static void each_block_has_its_scale_and_offset_and_the_last_may_be_short(void **state) {
    (void)state;
    start(TW_DYNAMIC_NONE, 1, REALS(1, -2, 3, 4, 5));
    params->block = 2;
    set_factors(TW_BLOCK_SCALES, REALS(0.5, 0, -2));
    set_factors(TW_BLOCK_OFFSETS, REALS(1, 3, 0));
    test.problem.inputs[TW_BLOCK_BIAS] = tw_dense_tensor(TW_F32, SHAPE(1));
    set_input(&test, TW_BLOCK_BIAS, REALS(-7));
    run_on(&test, REALS(2, 10, 0, 1, 3));
    assert_exact(test, 2 * 1.5 + 10 * 0 + 1 * 3 + 3 * -10 - 7);
    assert_bounds(test, (4 + 4) * UNIT * (2 * 1.5 + 10 * 2 + 3 + 30 + 7)); // 0 rounds nothing
}

static void symmetric_quantization_maps_the_greatest_magnitude_to_127(void **state) {
    (void)state;
    start(TW_DYNAMIC_SYMMETRIC, 1, REALS(1, 10, 100));
    run_on(&test, REALS(-254, 3.2, 0.9));
    assert_exact(test, 2 * (-127 + 20 + 0));
    assert_bounds(test, 9 * UNIT * 2 * (127 + 20));
}

static void asymmetric_quantization_includes_zero_and_pays_for_its_zero_point(void **state) {
    (void)state;
    start(TW_DYNAMIC_ASYMMETRIC, 2, REALS(1, 10));
    run_on(&test, REALS(510, 101.2, -55, 200)); // zero points of -128 and -73
    assert_exact(test, 2 * (255 + 510), -55 + 2000);
    assert_bounds(test, 9 * UNIT * 2 * (255 + 256 + 10 * (51 + 256)),
                  9 * UNIT * (55 + 146 + 10 * (200 + 146)));
}

static void activations_share_a_scale_by_block_row_or_tensor(void **state) {
    (void)state;
    start(TW_DYNAMIC_SYMMETRIC, 2, REALS(1, 1, 1));
    run_on(&test, REALS(127, 0, 0.25, 1270, 0, 4));
    assert_exact(test, 127, 1270);
    params->dynamic_block = 2;
    run_trial(&test);
    assert_exact(test, 127.25, 1274);
    assert_bounds(test, 10 * UNIT * 127.25);
    params->dynamic_block = TW_WHOLE_TENSOR;
    run_trial(&test);
    assert_exact(test, 130, 1270);
}

static void a_tie_may_go_either_way_and_its_neighbour_may_not(void **state) {
    (void)state;
    start(TW_DYNAMIC_SYMMETRIC, 2, REALS(0, -6));
    run_on(&test, REALS(127, 2.5, 127, 2.5001));
    assert_exact(test, -15, -18);
    assert_bounds(test, 3 + 9 * UNIT * 18, 9 * UNIT * 18);
}

static void an_f16_scale_is_rounded_after_dividing_by_it(void **state) {
    (void)state;
    start(TW_DYNAMIC_SYMMETRIC, 2, REALS(1));
    params->dynamic_scales = TW_F16;
    run_on(&test, REALS(127 * 2050.75, 127 * 2049)); // the second is midway between two halves
    assert_exact(test, 127 * 2050, 127 * 2049);
    assert_bounds(test, 9 * UNIT * 127 * 2050, 127 + 9 * UNIT * 127 * 2050);
    set_factors(TW_BLOCK_OFFSETS, REALS(2));
    run_on(&test, REALS(127, 127 * 1024));
    assert_bounds(test, 9 * UNIT * 127 * 3 + 0x1p-10 * 127 * 2);
    assert_flags(test, 0, TW_REF_NOT_JUDGED); // the block's total overflows f16
}

static void zeros_give_zero_and_a_subnormal_scale_any_byte(void **state) {
    (void)state;
    start(TW_DYNAMIC_ASYMMETRIC, 2, REALS(0, 1));
    run_on(&test, REALS(0, 0, 255 * 0x1p-130, 0));
    assert_exact(test, 0, 0);
    assert_bounds(test, 9 * UNDERFLOW);
    assert_in_range(test.out[0].bound[1] / 0x1p-130, 255, 256);
    assert_flags(test, 0, 0);
}

static void what_depends_on_the_order_of_work_is_not_judged(void **state) {
    (void)state;
    start(TW_DYNAMIC_ASYMMETRIC, 4, REALS(1, 1));
    run_on(&test, REALS(NAN, 1, 1, -INFINITY, 3e38, -3e38, 1e20, 0));
    assert_flags(test, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED, 0);
    params->dynamic = TW_DYNAMIC_NONE;
    run_trial(&test);
    assert_flags(test, 0, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED, 0);
    assert_exact(test, NAN);
}

static void keys_that_would_have_no_effect_are_refused(void **state) {
    (void)state;
    start(TW_DYNAMIC_NONE, 1, REALS(1, 1));
    params->dynamic_block = 2;
    assert_non_null(strstr(tw_problem_complete(&test.problem).reason, "need dynamic="));
    params->dynamic_block = TW_WHOLE_ROW;
    params->super_block = 2;
    assert_non_null(strstr(tw_problem_complete(&test.problem).reason, "needs sub_scales"));
    params->sub_scales = TW_SUB_SCALES_U6;
    test.problem.inputs[TW_BLOCK_SUPER_SCALES] = tw_dense_tensor(TW_F16, SHAPE(1, 1, 2));
    assert_non_null(strstr(tw_problem_complete(&test.problem).reason, "divides super_block"));
    params->block = 2;
    params->scales = TW_F16;
    assert_non_null(strstr(tw_problem_complete(&test.problem).reason, "needs scales=f32"));
    params->scales = TW_F32;
    assert_string_equal(tw_problem_complete(&test.problem).reason, "");
    params->weights = TW_WEIGHTS_U8;
    assert_string_equal(tw_problem_complete(&test.problem).reason, "input 1 has the wrong type");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_has_its_scale_and_offset_and_the_last_may_be_short),
        cmocka_unit_test(symmetric_quantization_maps_the_greatest_magnitude_to_127),
        cmocka_unit_test(asymmetric_quantization_includes_zero_and_pays_for_its_zero_point),
        cmocka_unit_test(activations_share_a_scale_by_block_row_or_tensor),
        cmocka_unit_test(a_tie_may_go_either_way_and_its_neighbour_may_not),
        cmocka_unit_test(an_f16_scale_is_rounded_after_dividing_by_it),
        cmocka_unit_test(zeros_give_zero_and_a_subnormal_scale_any_byte),
        cmocka_unit_test(what_depends_on_the_order_of_work_is_not_judged),
        cmocka_unit_test(keys_that_would_have_no_effect_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
