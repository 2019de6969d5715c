// add, mul and softmax.
#include "check.h"

static trial new_pair(const tw_op *op, tw_type type, uint32_t rank, const size_t *shape,
                      uint32_t other_rank, const size_t *other_shape) {
    trial made = new_trial(op, type, rank, shape);
    made.problem.inputs[1] = tw_dense_tensor(type, other_rank, other_shape);
    made.problem.inputs[1].quantization.scale = 1;
    return made;
}

static void add_broadcasts_from_both_sides(void **state) {
    (void)state;
    trial test = new_pair(&tw_op_add, TW_F32, SHAPE(3), SHAPE(2, 1));
    set_input(&test, 1, REALS(10, -20));
    run_on(&test, REALS(1, 2, 3));
    assert_stored(test, 11, 12, 13, -19, -18, -17);
    assert_bounds(test, 11 * UNIT, 12 * UNIT, 13 * UNIT, 21 * UNIT);

    tw_ref_region region;
    const size_t position[TW_MAX_RANK] = {1, 2};
    assert_true(tw_ref_sources(&test.problem, position, 0, &region));
    assert_int_equal(region.begin[0], 2);
    assert_true(tw_ref_sources(&test.problem, position, 1, &region));
    assert_int_equal(region.begin[0], 1);
    assert_int_equal(region.begin[1], 0);
}

static void an_empty_axis_broadcasts_only_with_one(void **state) {
    (void)state;
    trial test = new_pair(&tw_op_add, TW_F32, SHAPE(2, 1), SHAPE(0));
    run_trial(&test);
    assert_int_equal(test.problem.outputs[0].shape[1], 0);
    test = new_pair(&tw_op_add, TW_F32, SHAPE(2), SHAPE(0));
    assert_int_equal(tw_problem_complete(&test.problem).code, TW_INVALID);
}

static void mul_has_a_quantization_for_each_tensor_and_clamps(void **state) {
    (void)state;
    trial test = new_pair(&tw_op_mul, TW_QU8, SHAPE(3), SHAPE(3));
    test.problem.inputs[0].quantization = (tw_quantization){.scale = 0.5F, .zero_point = 100};
    test.problem.inputs[1].quantization = (tw_quantization){.scale = 2, .zero_point = 7};
    test.problem.outputs[0].quantization = (tw_quantization){.scale = 0.25F, .zero_point = 50};
    test.problem.params.binary = (tw_binary_params){.clamp = {-5, 20}};
    set_input(&test, 1, REALS(4, 6, -2));
    run_on(&test, REALS(1.5, 4, 3));
    assert_exact(test, 6, 20, -5);
    assert_stored(test, 74, 130, 30);
}

static void softmax_follows_axis_and_beta(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_softmax, TW_F32, SHAPE(2, 2));
    test.problem.params.softmax = (tw_softmax_params){.axis = -2, .beta = 0.5F};
    run_on(&test, REALS(-1000, 5, -1002, -INFINITY));
    const double high = 0.7310585786300049; // 1 / (1 + 1 / e)
    assert_exact(test, high, 1, 1 - high, 0);
    assert_bounds(test, 10 * UNIT * high, 10 * UNIT, 13 * UNIT * (1 - high), 0);
}

static void softmax_holds_a_far_element_to_zero(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_softmax, TW_F32, SHAPE(2));
    test.problem.params.softmax.beta = 1e30F;
    run_on(&test, REALS(0, -FLT_MAX));
    assert_bounds(test, 10 * UNIT, 8 * UNDERFLOW);
}

// XNNPACK gives 2^-12 here: the correction to that power of two is subnormal, and is flushed.
static void softmax_allows_for_a_flush_inside_the_exponential(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_softmax, TW_F16, SHAPE(2));
    test.problem.params.softmax.beta = 1;
    test.contract = (tw_contract){.math = TW_MATH_F16, .subnormals = TW_SUBNORMALS_FLUSH};
    run_on(&test, REALS(0, -8.0703125));
    assert_true(test.out[0].exact[1] - test.out[0].bound[1] <= 0x1p-12);
    assert_true(test.out[0].bound[1] < 3 * 0x1p-14);
}

static void softmax_does_not_judge_undefined_lines(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_softmax, TW_F16, SHAPE(4, 2));
    run_on(&test, REALS(1, NAN, INFINITY, 1, -INFINITY, -INFINITY, 1, 1));
    const double no = TW_REF_NOT_JUDGED;
    assert_flags(test, no, no, no, no, no, no, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(add_broadcasts_from_both_sides),
        cmocka_unit_test(an_empty_axis_broadcasts_only_with_one),
        cmocka_unit_test(mul_has_a_quantization_for_each_tensor_and_clamps),
        cmocka_unit_test(softmax_follows_axis_and_beta),
        cmocka_unit_test(softmax_holds_a_far_element_to_zero),
        cmocka_unit_test(softmax_allows_for_a_flush_inside_the_exponential),
        cmocka_unit_test(softmax_does_not_judge_undefined_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
