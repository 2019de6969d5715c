#include "check.h"

enum { MAX = TW_REF_NEVER_LOOSE };

static trial test;
static tw_pool2d_params *const params = &test.problem.params.pool2d;

// Starts `test` as a single row of one channel.
static void start_row(tw_type type, tw_pool_mode mode, size_t width, size_t window, size_t stride) {
    test = new_trial(&tw_op_pool2d, type, SHAPE(1, 1, width, 1));
    params->mode = mode;
    params->window[TW_Y] = 1;
    params->window[TW_X] = window;
    params->stride[TW_X] = stride;
}

static void divisors_stop_at_the_padding(void **state) {
    (void)state;
    for (tw_pool_count count = TW_COUNT_EXCLUDE; count <= TW_COUNT_INCLUDE; count++) {
        start_row(TW_F32, TW_POOL_AVG, 4, 3, 2);
        params->pad[TW_LEFT] = params->pad[TW_RIGHT] = 1;
        params->round = TW_ROUND_CEIL;
        params->count = count;
        run_on(&test, REALS(2, 4, -8, 16));
        if (count == TW_COUNT_EXCLUDE) {
            assert_stored(test, 3, 4, 16);
            assert_bounds(test, 4 * UNIT * 3, 5 * UNIT * 28 / 3, 3 * UNIT * 16);
        } else {
            assert_stored(test, 2, 4, 8);
        }
    }
}

static void ceil_inside_drops_a_window_past_the_input(void **state) {
    (void)state;
    static const size_t widths[] = {
        [TW_ROUND_FLOOR] = 2, [TW_ROUND_CEIL] = 3, [TW_ROUND_CEIL_INSIDE] = 2};
    for (tw_rounding round = TW_ROUND_FLOOR; round <= TW_ROUND_CEIL_INSIDE; round++) {
        start_row(TW_F32, TW_POOL_L2, 6, 2, 3);
        params->round = round;
        run_on(&test, REALS(1, -7, 9, 0, 0, 9));
        assert_int_equal(test.problem.outputs[0].shape[2], widths[round]);
        assert_exact(test, 5, 0);
        assert_bounds(test, 4 * UNIT * 5 + sqrt(4 * UNDERFLOW), sqrt(4 * UNDERFLOW));
    }
}

static void start_maximum(tw_type type) {
    start_row(type, TW_POOL_MAX, 10, 2, 2);
    params->pad[TW_RIGHT] = 2;
    params->indices = true;
    set_input(&test, 0, REALS(-3, -3, 1, NAN, NAN, NAN, NAN, -INFINITY, -0.0, 0));
}

static void maximum_propagates_nan(void **state) {
    (void)state;
    start_maximum(TW_F32);
    run_trial(&test);
    assert_stored(test, -3, NAN, NAN, NAN, -0.0, -INFINITY);
    assert_indices(test, 0, 3, 4, 6, 8, 0);
    assert_flags(test, MAX, MAX, MAX, MAX, MAX | TW_REF_EITHER_ZERO, MAX);
    assert_int_equal(test.out[1].flags[4], 0);
    assert_int_equal(test.out[1].flags[5], TW_REF_NOT_JUDGED);
}

static void maximum_as_in_armnn(void **state) {
    (void)state;
    start_maximum(TW_F16);
    params->init = TW_INIT_LOWEST;
    params->nan = TW_NAN_IGNORE;
    params->empty = TW_EMPTY_ZERO;
    run_trial(&test);
    assert_stored(test, -3, 1, -65504, -65504, -0.0, 0);
    assert_indices(test, 0, 2, 4, 6, 8, 0);
}

static void dilated_taps_skip_the_border(void **state) {
    (void)state;
    start_row(TW_QS8, TW_POOL_MAX, 3, 2, 1);
    params->dilation[TW_X] = 2;
    params->pad[TW_LEFT] = 3;
    params->init = TW_INIT_LOWEST;
    test.problem.outputs[0].quantization = (tw_quantization){.scale = 3, .zero_point = 1};
    run_on(&test, REALS(-3, -30, -9));
    assert_stored(test, -128, 0, -9, 0);
    assert_flags(test, 0, 0, 0, 0);

    tw_ref_region region;
    assert_false(tw_ref_sources(&test.problem, (const size_t[TW_MAX_RANK]){0}, 0, &region));
    assert_true(tw_ref_sources(&test.problem, (const size_t[TW_MAX_RANK]){0, 0, 2}, 0, &region));
    assert_true(region.begin[2] == 1 && region.count[2] == 1 && region.step[2] == 2);
}

static void quantized_averages(void **state) {
    (void)state;
    start_row(TW_QU8, TW_POOL_AVG, 4, 4, 1);
    params->pad[TW_RIGHT] = 1;
    test.problem.inputs[0].quantization = (tw_quantization){.scale = 0.5F, .zero_point = 101};
    run_on(&test, REALS(-1, 1, 2, 3));
    assert_stored(test, 103, 105);
    assert_bounds(test, 4 * UNIT * 7 / 4, 4 * UNIT * 2);
    assert_flags(test, TW_REF_EXACT_MATH, 0);
    test.contract.sums = TW_SUMS_FLOAT;
    run_trial(&test);
    assert_bounds(test, 6 * UNIT * 7 / 4, 5 * UNIT * 2);
}

static void sums_that_can_overflow_are_not_judged(void **state) {
    (void)state;
    start_row(TW_F32, TW_POOL_AVG, 12, 3, 3);
    run_on(&test, REALS(2e38, 2e38, -2e38, 2e38, -2e38, 1, INFINITY, 1, 1, INFINITY, -2e38, -2e38));
    assert_flags(test, TW_REF_NOT_JUDGED, 0, 0, TW_REF_NOT_JUDGED);
    start_row(TW_F32, TW_POOL_L2, 6, 2, 2);
    run_on(&test, REALS(1e19, 1e19, 2e19, 0, 2e19, -INFINITY));
    assert_flags(test, 0, TW_REF_NOT_JUDGED, 0);
}

static void a_clamp_is_exact_well_past_its_limits(void **state) {
    (void)state;
    start_row(TW_F32, TW_POOL_AVG, 5, 1, 1);
    params->clamp[0] = 0;
    params->clamp[1] = 6;
    run_on(&test, REALS(-1, 6, 7, INFINITY, NAN));
    assert_stored(test, 0, 6, 6, 6, NAN);
    assert_bounds(test, 0, 3 * UNIT * 6, 0, 0, 0);
    assert_flags(test, TW_REF_EITHER_ZERO, 0, 0, 0, 0);
}

// Visiting the taps in the padding would never end.
static void padding_is_not_visited(void **state) {
    (void)state;
    start_row(TW_F32, TW_POOL_AVG, 1, INT32_MAX, 1);
    params->window[TW_Y] = INT32_MAX;
    params->pad[TW_TOP] = params->pad[TW_RIGHT] = INT32_MAX - 1;
    params->count = TW_COUNT_INCLUDE;
    run_on(&test, REALS(1));
    assert_exact(test, 1.0 / INT32_MAX / INT32_MAX);
    assert_true(tw_ref_work(&test.problem) == (double)INT32_MAX * INT32_MAX);
}

static void draw_params(uint64_t *seed, const size_t plane[2]) {
    params->mode = (tw_pool_mode)draw_below(seed, 3);
    params->count = (tw_pool_count)draw_below(seed, 2);
    params->round = (tw_rounding)draw_below(seed, 3);
    params->indices = params->mode == TW_POOL_MAX;
    for (size_t axis = TW_Y; axis <= TW_X; axis++) {
        params->stride[axis] = 1 + draw_below(seed, 3);
        params->dilation[axis] = 1 + draw_below(seed, 2);
        params->pad[2 * axis] = draw_below(seed, 4);
        params->pad[2 * axis + 1] = draw_below(seed, 4);
        const size_t padded = plane[axis] + params->pad[2 * axis] + params->pad[2 * axis + 1];
        params->window[axis] = 1 + draw_below(seed, (padded - 1) / params->dilation[axis] + 1);
    }
}

// Where element `index` of an NHWC tensor lies in NCHW.
static size_t in_nchw(const tw_tensor *nhwc, size_t index) {
    const size_t channels = nhwc->shape[3];
    const size_t plane = nhwc->shape[1] * nhwc->shape[2];
    const size_t pixel = index / channels;
    return (pixel / plane * channels + index % channels) * plane + pixel % plane;
}

static void layouts_agree(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (size_t round = 0; round < 300; round++) {
        size_t shape[4];
        for (size_t axis = 0; axis < 4; axis++) {
            shape[axis] = 1 + draw_below(&seed, axis % 3 == 0 ? 3 : 6);
        }
        test = new_trial(&tw_op_pool2d, TW_F32, 4, shape);
        draw_params(&seed, &shape[1]);
        trial planar =
            new_trial(&tw_op_pool2d, TW_F32, SHAPE(shape[0], shape[3], shape[1], shape[2]));
        planar.problem.params = test.problem.params;
        planar.problem.params.pool2d.layout = TW_NCHW;
        for (size_t i = 0; i < tw_tensor_count(&test.problem.inputs[0]); i++) {
            test.inputs[0].f32[i] = (float)draw_below(&seed, 40) / 7 - 3;
            planar.inputs[0].f32[in_nchw(&test.problem.inputs[0], i)] = test.inputs[0].f32[i];
        }
        run_trial(&test);
        run_trial(&planar);
        for (size_t i = 0; i < tw_tensor_count(&test.problem.outputs[0]); i++) {
            const size_t twin = in_nchw(&test.problem.outputs[0], i);
            assert_true(test.out[0].exact[i] == planar.out[0].exact[twin]);
            assert_true(test.out[0].bound[i] == planar.out[0].bound[twin]);
            assert_int_equal(test.out[1].stored.s32[i], planar.out[1].stored.s32[twin]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(divisors_stop_at_the_padding),
        cmocka_unit_test(ceil_inside_drops_a_window_past_the_input),
        cmocka_unit_test(maximum_propagates_nan),
        cmocka_unit_test(maximum_as_in_armnn),
        cmocka_unit_test(dilated_taps_skip_the_border),
        cmocka_unit_test(quantized_averages),
        cmocka_unit_test(sums_that_can_overflow_are_not_judged),
        cmocka_unit_test(a_clamp_is_exact_well_past_its_limits),
        cmocka_unit_test(padding_is_not_visited),
        cmocka_unit_test(layouts_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
