// Each core op's rules and output shapes.
#include "check.h"

#include <math.h>

static void windows_take_the_right_number_of_positions(void **state) {
    (void)state;
    static const struct {
        tw_slide slide; // size, window, stride, dilation, padding before and after
        size_t floor, ceil, ceil_inside;
    } cases[] = {
        {{7, 3, 2, 1, 0, 0}, 3, 3, 3}, // the stride divides the room
        {{8, 3, 2, 1, 0, 0}, 3, 4, 4}, // the last window starts at 6
        {{5, 2, 2, 1, 1, 1}, 3, 4, 3}, // it starts at 5, just past the input
        {{4, 1, 1, 1, 0, 2}, 6, 6, 5}, // only one is dropped
        {{9, 3, 1, 4, 0, 0}, 1, 1, 1}, // dilated to the input's size
        {{1, 4, 3, 1, 2, 1}, 1, 1, 1}, // larger than the input
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        const size_t expected[] = {cases[i].floor, cases[i].ceil, cases[i].ceil_inside};
        for (tw_rounding round = TW_ROUND_FLOOR; round <= TW_ROUND_CEIL_INSIDE; round++) {
            size_t positions = 0;
            assert_ok(tw_slide_positions(&cases[i].slide, round, &positions));
            assert_int_equal(positions, expected[round]);
        }
    }
}

static void pool2d_follows_the_layout(void **state) {
    (void)state;
    tw_problem nhwc = problem_on(&tw_op_pool2d, TENSOR(TW_F16, 2, 7, 9, 11));
    nhwc.params.pool2d.window[TW_Y] = 3;
    nhwc.params.pool2d.window[TW_X] = 2;
    nhwc.params.pool2d.stride[TW_Y] = 2;
    nhwc.params.pool2d.pad[TW_LEFT] = 2;
    tw_problem nchw = nhwc;
    nchw.params.pool2d.layout = TW_NCHW;
    nchw.params.pool2d.indices = true;
    assert_ok(tw_problem_complete(&nhwc));
    assert_ok(tw_problem_complete(&nchw));
    assert_sizes(nhwc.outputs[0].shape, 2, 3, 10, 11);
    assert_sizes(nchw.outputs[0].shape, 2, 7, 4, 12);
    assert_int_equal(nchw.outputs[1].type, TW_S32);
    assert_sizes(nchw.outputs[1].shape, 2, 7, 4, 12);

    tw_problem global = problem_on(&tw_op_pool2d, TENSOR(TW_F32, 0, 7, 9, 11));
    assert_ok(tw_problem_complete(&global));
    assert_sizes(global.outputs[0].shape, 0, 1, 1, 11);
}

static void pool2d_has_rules(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_pool2d, TENSOR(TW_F32, 4, 4, 1));
    tw_pool2d_params *params = &problem.params.pool2d;
    assert_invalid(try_problem(&problem), "rank 4");
    problem.inputs[0] = TENSOR(TW_F32, 1, 0, 4, 1);
    assert_invalid(try_problem(&problem), "can be 0");
    problem.inputs[0] = TENSOR(TW_F32, 1, 65536, 32768, 1);
    params->indices = true;
    assert_invalid(try_problem(&problem), "do not fit s32");
    problem.inputs[0] = TENSOR(TW_F32, 1, 4, 4, 1);
    params->mode = TW_POOL_AVG;
    assert_invalid(try_problem(&problem), "needs mode=max");
    params->indices = false;
    params->clamp[0] = NAN;
    assert_invalid(try_problem(&problem), "MIN <= MAX");
    params->window[TW_Y] = params->window[TW_X] = 5;
    assert_invalid(try_problem(&problem), "larger than the padded input");
    params->stride[TW_X] = 0;
    assert_invalid(try_problem(&problem), "out of range");
}

static void activations_get_their_usual_parameters(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_activation, TENSOR(TW_F32, 3));
    tw_activation_params *params = &problem.params.activation;
    params->fn = TW_FN_HARD_SIGMOID;
    assert_ok(tw_problem_complete(&problem));
    assert_true(params->a == 0.2F && params->b == 0.5F);
    *params = (tw_activation_params){TW_FN_ELU, 3, 4};
    assert_ok(tw_problem_complete(&problem));
    assert_true(params->a == 3 && isnan(params->b));
    *params = (tw_activation_params){TW_FN_CLAMP, 1, 0};
    assert_invalid(try_problem(&problem), "a <= b");
    *params = (tw_activation_params){TW_FN_LEAKY_RELU, INFINITY, NAN};
    assert_invalid(try_problem(&problem), "finite");
}

static void pad_grows_each_axis(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_pad, TENSOR(TW_S32, 0, 3));
    problem.params.pad = (tw_pad_params){2, {1, 2, 0, 4}, 0};
    assert_invalid(try_problem(&problem), "two numbers per axis");
    problem.params.pad = (tw_pad_params){4, {1, 2, 0, 4}, 0.5};
    assert_invalid(try_problem(&problem), "whole number");
    problem.params.pad.value = INT32_MIN;
    assert_ok(tw_problem_complete(&problem));
    assert_sizes(problem.outputs[0].shape, 3, 7);
    problem.inputs[0] = TENSOR(TW_S32, 0, SIZE_MAX);
    assert_invalid(try_problem(&problem), "address space");
}

static void fill_is_described_by_its_output(void **state) {
    (void)state;
    tw_problem problem = tw_new_problem(&tw_op_fill);
    assert_invalid(try_problem(&problem), "rank");
    problem.outputs[0] = TENSOR(TW_S32, 5);
    problem.params.fill.value = 0x1p31;
    assert_invalid(try_problem(&problem), "fits the type");
    problem.params.fill.value = NAN;
    assert_invalid(try_problem(&problem), "fits the type");
    problem.outputs[0] = TENSOR(TW_F16, 5);
    assert_ok(try_problem(&problem));
}

static void permute_names_each_input_axis_once(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_permute, TENSOR(TW_F32, 2, 3, 5));
    const tw_permute_params wrong[] = {
        {3, {0, 1, 1}}, {3, {0, 1, 3}}, {2, {1, 0}}, {4, {0, 1, 2, 2}}};
    for (size_t i = 0; i < TW_COUNT(wrong); i++) {
        problem.params.permute = wrong[i];
        assert_invalid(try_problem(&problem), "each axis once");
    }
    problem.params.permute = (tw_permute_params){3, {1, 2, 0}};
    assert_ok(tw_problem_complete(&problem));
    assert_sizes(problem.outputs[0].shape, 3, 5, 2);
}

static void reshape_keeps_the_count(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_reshape, TENSOR(TW_F16, 2, 3, 4));
    problem.params.reshape = (tw_reshape_params){2, {5, 5}};
    assert_invalid(try_problem(&problem), "as many elements");
    problem.params.reshape = (tw_reshape_params){2, {2, 12}};
    assert_ok(tw_problem_complete(&problem));
    assert_int_equal(problem.outputs[0].rank, 2);
    assert_sizes(problem.outputs[0].strides, 24, 2);

    problem = problem_on(&tw_op_reshape, TENSOR(TW_F16, 0));
    problem.params.reshape = (tw_reshape_params){2, {(size_t)1 << 32, (size_t)1 << 32}};
    assert_invalid(try_problem(&problem), "as many elements"); // the product would wrap to 0
}

static void convert_changes_the_type(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_convert, TENSOR(TW_F32, 2, 3));
    problem.params.convert.out_type = TW_S32;
    assert_invalid(try_problem(&problem), "out of range");
    problem.params.convert.out_type = TW_QS16;
    assert_invalid(try_problem(&problem), "needs a scale");
    problem.outputs[0].quantization.scale = 1;
    assert_ok(tw_problem_complete(&problem));
    assert_int_equal(problem.outputs[0].type, TW_QS16);
    assert_sizes(problem.outputs[0].strides, 6, 2);
}

int tw_test_ops(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_take_the_right_number_of_positions),
        cmocka_unit_test(pool2d_follows_the_layout),
        cmocka_unit_test(pool2d_has_rules),
        cmocka_unit_test(activations_get_their_usual_parameters),
        cmocka_unit_test(pad_grows_each_axis),
        cmocka_unit_test(fill_is_described_by_its_output),
        cmocka_unit_test(permute_names_each_input_axis_once),
        cmocka_unit_test(reshape_keeps_the_count),
        cmocka_unit_test(convert_changes_the_type),
    };
    return cmocka_run_group_tests_name("ops", tests, NULL, NULL);
}
