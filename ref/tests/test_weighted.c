#include "check.h"

static trial test;
static tw_conv2d_params *const conv = &test.problem.params.conv2d;

static void set_weights(uint32_t rank, const size_t *shape, size_t count, const double *values) {
    const tw_type type = test.problem.inputs[0].type;
    test.problem.inputs[1] = tw_dense_tensor(tw_type_is_float(type) ? type : TW_QS8, rank, shape);
    test.problem.inputs[1].quantization.scale = 1;
    set_input(&test, 1, count, values);
}

static void set_bias(size_t count, const double *values) {
    const tw_type type = test.problem.inputs[0].type;
    test.problem.inputs[2] = tw_dense_tensor(tw_type_is_float(type) ? type : TW_S32, 1, &count);
    set_input(&test, 2, count, values);
}

static void the_bias_is_a_term_of_the_sum(void **state) {
    (void)state;
    test = new_trial(&tw_op_fully_connected, TW_F32, SHAPE(2, 3));
    set_weights(SHAPE(2, 3), REALS(1, 0, -1, 2, 2, 2));
    set_bias(REALS(10, -20));
    run_on(&test, REALS(1, 2, 3, -4, 5, 6));
    assert_stored(test, 8, -8, 0, -6);
    assert_bounds(test, 4 * UNIT * 8, 4 * UNIT * 8, 4 * UNDERFLOW, 4 * UNIT * 6);
    set_bias(REALS(0x1p-30, -0x1p-30)); // now the additions round
    run_on(&test, REALS(1, 2, 3, -4, 5, 6));
    assert_bounds(test, 6 * UNIT * 4, 6 * UNIT * 12, 6 * UNIT * 10, 6 * UNIT * 30);
}

// The sum of 2,000 terms: `count` of them `term`, and the rest 0.
static void add_up(tw_type type, tw_contract contract, size_t count, double term) {
    enum { DEPTH = 2000 };
    static double ones[DEPTH];
    static double terms[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) {
        ones[i] = 1;
        terms[i] = i < count ? term : 0;
    }
    test = new_trial(&tw_op_fully_connected, type, SHAPE(1, DEPTH));
    test.contract = contract;
    set_weights(SHAPE(1, DEPTH), DEPTH, ones);
    run_on(&test, DEPTH, terms);
}

static void zeros_and_small_integers_round_nothing(void **state) {
    (void)state;
    const tw_contract half = {.math = TW_MATH_F16};
    add_up(TW_F32, (tw_contract){0}, 10, 0.1F);
    assert_bounds(test, 14 * UNIT);
    add_up(TW_F16, half, 682, 3); // 2046 is a half
    assert_bounds(test, 4 * 0x1p-11 * 2046);
    add_up(TW_F16, half, 683, 3); // 2049 is not
    assert_bounds(test, 687 * 0x1p-11 * 2049);
}

static void sums_that_can_overflow_half_precision_are_not_judged_in_it(void **state) {
    (void)state;
    const tw_contract half = {.math = TW_MATH_F16};
    add_up(TW_F16, half, 1023, 64);
    assert_flags(test, 0);
    add_up(TW_F16, half, 1024, 64);
    assert_flags(test, TW_REF_NOT_JUDGED);
    add_up(TW_F16, (tw_contract){0}, 1024, 64);
    assert_flags(test, 0);
}

static void no_depth_leaves_the_clamped_bias(void **state) {
    (void)state;
    test = new_trial(&tw_op_fully_connected, TW_F16, SHAPE(1, 0));
    set_weights(SHAPE(3, 0), 0, NULL);
    set_bias(REALS(-7, 1.5, 7));
    test.problem.params.fully_connected.clamp[0] = -1;
    test.problem.params.fully_connected.clamp[1] = 6;
    run_trial(&test);
    assert_stored(test, -1, 1.5, 6);
}

static void each_channel_scales_its_weights_and_bias(void **state) {
    (void)state;
    static const float scales[] = {0.25F, 3, 1};
    test = new_trial(&tw_op_fully_connected, TW_QU8, SHAPE(1, 2));
    test.problem.inputs[0].quantization = (tw_quantization){.scale = 0.5F, .zero_point = 100};
    set_weights(SHAPE(3, 2), REALS(4, -8, 1, 1, 1, 1));
    set_bias(REALS(2, -6, 1 << 24));
    test.problem.inputs[1].quantization.channel_scales = scales;
    run_on(&test, REALS(3, -1));
    assert_exact(test, 5.25, -3, 2 + 0x1p23);
    assert_bounds(test, 4 * UNIT * 5.25, 4 * UNIT * 21);
    assert_stored(test, 110, 94, 255); // 10.5 steps round to even
    // Not with a scale of 3, nor with a sum that float32 may round.
    assert_flags(test, TW_REF_EXACT_MATH, 0, 0);
}

// One row, whose last input but one is `spike`, under a filter of three ones.
static void run_winograd(size_t outputs, size_t stride, double spike) {
    test = new_trial(&tw_op_conv2d, TW_F32, SHAPE(1, 1, 10, 1));
    test.contract.winograd = outputs;
    test.problem.params.conv2d.stride[TW_X] = stride;
    set_weights(SHAPE(1, 1, 3, 1), REALS(1, 1, 1));
    run_on(&test, REALS(0, 0, 0, 0, 0, 0, 0, 0, spike, 0));
}

static void winograd_errors_follow_the_tile(void **state) {
    (void)state;
    const double no = TW_REF_NOT_JUDGED;
    run_winograd(2, 1, NAN);
    assert_flags(test, 0, 0, 0, 0, 0, no, no, no);
    run_winograd(4, 1, INFINITY);
    assert_flags(test, 0, 0, 0, no, no, no, no, no);
    run_winograd(4, 3, INFINITY); // a strided window has no tiles
    assert_flags(test, 0, 0, 0);

    // In F(4, 3), an input reaches two outputs past its windows, and cancels there.
    run_winograd(4, 1, 1);
    assert_exact(test, 0, 0, 0, 0, 0, 0, 1, 1);
    assert_true(test.out[0].bound[3] < FLT_MIN && test.out[0].bound[4] > UNIT);
}

// The response to an impulse, through the middle tap.
static double half_winograd_bound(size_t outputs, double input, double tap) {
    test = new_trial(&tw_op_conv2d, TW_F16, SHAPE(1, 3, 3, 1));
    test.contract = (tw_contract){.math = TW_MATH_F16, .winograd = outputs};
    set_weights(SHAPE(1, 3, 3, 1), REALS(0, 0, 0, 0, tap, 0, 0, 0, 0));
    run_on(&test, REALS(0, 0, 0, 0, input, 0, 0, 0, 0));
    assert_flags(test, 0);
    return test.out[0].bound[0] / (input * tap);
}

static void winograd_in_half_precision_can_fail(void **state) {
    (void)state;
    assert_true(half_winograd_bound(2, 4, 4) < 0.05);
    assert_true(half_winograd_bound(4, 4, 4) < 0.5);
    assert_true(half_winograd_bound(6, 4, 4) < 1);
    // The transformed filter underflows.
    assert_true(half_winograd_bound(6, 4, 0x1p-12) > 1);
}

static void windows_step_dilate_and_skip_padding(void **state) {
    (void)state;
    test = new_trial(&tw_op_conv2d, TW_QS8, SHAPE(1, 3, 4, 1));
    test.problem.inputs[0].quantization.zero_point = -20;
    test.problem.outputs[0].quantization.scale = 1;
    set_weights(SHAPE(1, 2, 2, 1), REALS(1, 2, 3, 4));
    conv->stride[TW_Y] = 2;
    conv->dilation[TW_X] = 2;
    conv->pad[TW_TOP] = conv->pad[TW_RIGHT] = 1;
    run_on(&test, REALS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
    assert_stored(test, 15, 22, 9, 90, 100, 40);
}

static void groups_keep_their_channels_apart(void **state) {
    (void)state;
    test = new_trial(&tw_op_conv2d, TW_F32, SHAPE(2, 1, 1, 4));
    set_weights(SHAPE(4, 1, 1, 2), REALS(1, 0, 0, 1, 1, 1, 1, -1));
    conv->groups = 2;
    run_on(&test, REALS(1, 2, 3, 4, 10, 20, 30, 40));
    assert_stored(test, 1, 2, 7, -1, 10, 20, 70, -10);

    const size_t position[TW_MAX_RANK] = {1, 0, 0, 3};
    tw_ref_region region;
    assert_true(tw_ref_sources(&test.problem, position, 0, &region));
    assert_memory_equal(region.begin, ((size_t[]){1, 0, 0, 2}), 4 * sizeof(size_t));
    assert_memory_equal(region.count, ((size_t[]){1, 1, 1, 2}), 4 * sizeof(size_t));
    assert_true(tw_ref_sources(&test.problem, position, 1, &region));
    assert_memory_equal(region.begin, ((size_t[]){3, 0, 0, 0}), 4 * sizeof(size_t));
    assert_memory_equal(region.count, ((size_t[]){1, 1, 1, 2}), 4 * sizeof(size_t));
    assert_false(tw_ref_sources(&test.problem, position, 2, &region));
}

static void an_infinite_weight_is_judged_only_over_input(void **state) {
    (void)state;
    test = new_trial(&tw_op_conv2d, TW_F32, SHAPE(1, 1, 2, 1));
    set_weights(SHAPE(1, 1, 2, 1), REALS(INFINITY, 1));
    conv->pad[TW_LEFT] = conv->pad[TW_RIGHT] = 1;
    run_on(&test, REALS(-2, 0));
    assert_exact(test, -2, -INFINITY, NAN);
    assert_flags(test, TW_REF_NOT_JUDGED, 0, 0);
}

static void assert_refused(const char *cause) {
    assert_non_null(strstr(tw_problem_complete(&test.problem).reason, cause));
}

static void shapes_that_disagree_are_refused(void **state) {
    (void)state;
    test = new_trial(&tw_op_conv2d, TW_F32, SHAPE(1, 1, 1, 4));
    test.problem.inputs[1] = tw_dense_tensor(TW_F32, SHAPE(6, 1, 2, 2));
    assert_refused("input 1 has the wrong shape");
    conv->groups = 4;
    assert_refused("input 1 has the wrong shape");
    conv->groups = 2;
    assert_refused("larger than the padded input");

    test = new_trial(&tw_op_fully_connected, TW_F32, SHAPE(1, 4));
    test.problem.inputs[1] = tw_dense_tensor(TW_F32, SHAPE(4, 1));
    assert_refused("input 1 has the wrong shape");
    test.problem.inputs[1] = tw_dense_tensor(TW_F32, SHAPE(4));
    assert_refused("input 1 has the wrong shape");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bias_is_a_term_of_the_sum),
        cmocka_unit_test(zeros_and_small_integers_round_nothing),
        cmocka_unit_test(sums_that_can_overflow_half_precision_are_not_judged_in_it),
        cmocka_unit_test(winograd_errors_follow_the_tile),
        cmocka_unit_test(winograd_in_half_precision_can_fail),
        cmocka_unit_test(no_depth_leaves_the_clamped_bias),
        cmocka_unit_test(each_channel_scales_its_weights_and_bias),
        cmocka_unit_test(windows_step_dilate_and_skip_padding),
        cmocka_unit_test(groups_keep_their_channels_apart),
        cmocka_unit_test(an_infinite_weight_is_judged_only_over_input),
        cmocka_unit_test(shapes_that_disagree_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
