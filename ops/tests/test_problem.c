#include "check.h"

static void an_empty_output_becomes_dense(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, quantized(TENSOR(TW_QU8, 2, 3), 0.5F, 9));
    problem.inputs[0].strides[0] = 10;
    assert_ok(tw_problem_complete(&problem));
    assert_sizes(problem.outputs[0].shape, 2, 3);
    assert_sizes(problem.outputs[0].strides, 3, 1);
    assert_true(tw_same_encoding(&problem.inputs[0], &problem.outputs[0]));
    assert_int_equal(problem.outputs[1].rank, 0);
}

static void an_empty_output_keeps_its_quantization(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_activation, quantized(TENSOR(TW_QU8, 4), 0.5F, 9));
    problem.outputs[0].quantization = (tw_quantization){.scale = 2, .zero_point = 1};
    assert_ok(tw_problem_complete(&problem));
    assert_true(problem.outputs[0].quantization.scale == 2);
    assert_int_equal(problem.outputs[0].quantization.zero_point, 1);
}

static void a_given_output_is_checked_and_kept(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 2, 3));
    problem.outputs[0] = TENSOR(TW_F32, 3, 2);
    assert_invalid(try_problem(&problem), "wrong shape");
    problem.outputs[0] = TENSOR(TW_S32, 2, 3);
    assert_invalid(try_problem(&problem), "wrong type");
    problem.outputs[0] = TENSOR(TW_F32, 2, 3);
    problem.outputs[0].strides[0] = 4;
    assert_invalid(try_problem(&problem), "stride");
    problem.outputs[0].strides[0] = 20;
    assert_ok(tw_problem_complete(&problem));
    assert_sizes(problem.outputs[0].strides, 20, 4);
    problem.outputs[1] = problem.outputs[0];
    assert_invalid(try_problem(&problem), "too many outputs");
}

static void inputs_are_counted_and_typed(void **state) {
    (void)state;
    tw_problem problem = tw_new_problem(&tw_op_floor);
    assert_invalid(try_problem(&problem), "rank");
    problem.inputs[0] = TENSOR(TW_S32, 2);
    assert_invalid(try_problem(&problem), "does not have this type");
    problem.inputs[0] = problem.inputs[1] = TENSOR(TW_F16, 2);
    assert_invalid(try_problem(&problem), "too many inputs");

    problem = problem_on(&tw_op_copy, TENSOR(TW_QS8, 1));
    problem.inputs[0].quantization.channel_scales = (const float[]){1};
    assert_invalid(try_problem(&problem), "only weights");
}

static void moving_bits_keeps_the_encoding(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, quantized(TENSOR(TW_QS8, 4), 0.5F, 9));
    problem.outputs[0] = quantized(problem.inputs[0], 0.5F, 8);
    assert_invalid(try_problem(&problem), "out_q must equal in_q");
    problem.outputs[0] = quantized(problem.inputs[0], 0.25F, 9);
    assert_invalid(try_problem(&problem), "out_q must equal in_q");
}

static void weights_and_bias_follow_the_input(void **state) {
    (void)state;
    static const tw_op weighted = {.types = TW_REAL_TYPES, .operands = TW_WEIGHTED};
    tw_problem problem = problem_on(&weighted, quantized(TENSOR(TW_QU8, 2, 3), 1, 5));
    problem.inputs[1] = quantized(TENSOR(TW_QU8, 4, 3), 1, 0);
    assert_invalid(try_problem(&problem), "input 1 has the wrong type");
    problem.inputs[1] = quantized(TENSOR(TW_QS8, 4, 3), 1, 1);
    assert_invalid(try_problem(&problem), "zero point of weights");
    problem.inputs[1].quantization.zero_point = 0;
    assert_ok(try_problem(&problem));
    problem.inputs[2] = TENSOR(TW_F32, 4);
    assert_invalid(try_problem(&problem), "input 2 has the wrong type");
    problem.inputs[2] = TENSOR(TW_S32, 3);
    assert_invalid(try_problem(&problem), "input 2 has the wrong shape");
    problem.inputs[2] = TENSOR(TW_S32, 4);
    assert_ok(try_problem(&problem));
}

int tw_test_problems(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_output_becomes_dense),
        cmocka_unit_test(an_empty_output_keeps_its_quantization),
        cmocka_unit_test(a_given_output_is_checked_and_kept),
        cmocka_unit_test(inputs_are_counted_and_typed),
        cmocka_unit_test(moving_bits_keeps_the_encoding),
        cmocka_unit_test(weights_and_bias_follow_the_input),
    };
    return cmocka_run_group_tests_name("problems", tests, NULL, NULL);
}
