// matmul and attention, against values worked out on paper.
#include "check.h"

static trial test;

static void add_input(size_t input, tw_type type, uint32_t rank, const size_t *shape, size_t count,
                      const double *reals) {
    test.problem.inputs[input] = tw_dense_tensor(type, rank, shape);
    set_input(&test, input, count, reals);
}

static void assert_refusal(const char *reason) {
    tw_problem problem = test.problem;
    memset(problem.outputs, 0, sizeof problem.outputs);
    const tw_status status = tw_problem_complete(&problem);
    if (status.code != TW_INVALID || strstr(status.reason, reason) == NULL) {
        fail_msg("'%s' lacks '%s'", status.reason, reason);
    }
}

static void matmul_broadcasts_both_batches(void **state) {
    (void)state;
    test = new_trial(&tw_op_matmul, TW_F32, SHAPE(2, 1, 1, 2));
    add_input(1, TW_F32, SHAPE(3, 2, 1), REALS(1, 0, 0, 1, 10, 100));
    run_on(&test, REALS(1, 2, 3, 4));
    assert_int_equal(test.problem.outputs[0].rank, 4);
    assert_stored(test, 1, 2, 210, 3, 4, 430);
}

static void matmul_transposes_either_input(void **state) {
    (void)state;
    static const double expected[][4] = {
        [TW_TRANSPOSE_NONE] = {19, 22, 43, 50},
        [TW_TRANSPOSE_LEFT] = {26, 30, 38, 44},
        [TW_TRANSPOSE_RIGHT] = {17, 23, 39, 53},
        [TW_TRANSPOSE_BOTH] = {23, 31, 34, 46},
    };
    for (tw_transpose each = 0; each < TW_COUNT(expected); each++) {
        test = new_trial(&tw_op_matmul, TW_BF16, SHAPE(2, 2));
        ((tw_matmul_params *)tw_edit_params(&test.problem))->transpose = each;
        add_input(1, TW_BF16, SHAPE(2, 2), REALS(5, 6, 7, 8));
        run_on(&test, REALS(1, 2, 3, 4));
        check_stored(&test, 0, 4, expected[each], __LINE__);
    }
}

static void a_vector_gives_the_output_no_axis(void **state) {
    (void)state;
    test = new_trial(&tw_op_matmul, TW_F32, SHAPE(2));
    add_input(1, TW_F32, SHAPE(2, 2, 1), REALS(1, 10, 100, 1000));
    run_on(&test, REALS(1, 2));
    assert_int_equal(test.problem.outputs[0].rank, 2);
    assert_stored(test, 21, 2100);

    test = new_trial(&tw_op_matmul, TW_F32, SHAPE(2));
    add_input(1, TW_F32, SHAPE(2), REALS(3, 4));
    run_on(&test, REALS(1, 2));
    assert_stored(test, 11);
}

static void matmul_has_rules(void **state) {
    (void)state;
    test = new_trial(&tw_op_matmul, TW_F32, SHAPE(2, 3, 4));
    test.problem.inputs[1] = tw_dense_tensor(TW_F32, SHAPE(5, 4));
    assert_refusal("differ in depth");
    test.problem.inputs[1] = tw_dense_tensor(TW_F32, SHAPE(3, 4, 5));
    assert_refusal("do not broadcast");
}

// Two queries of 1 against the keys 0, 1 and 2, which weigh 1, 2 and 4.
static tw_attention_params *three_keys(void) {
    test = new_trial(&tw_op_attention, TW_F32, SHAPE(1, 1, 2, 1));
    set_input(&test, 0, REALS(1, 1));
    add_input(1, TW_F32, SHAPE(1, 1, 3, 1), REALS(0, 1, 2));
    add_input(2, TW_F32, SHAPE(1, 1, 3, 1), REALS(21, 42, 84));
    tw_attention_params *params = tw_edit_params(&test.problem);
    params->scale = (float)M_LN2;
    return params;
}

#define assert_near(...) check_list(test.out[0].exact, REALS(__VA_ARGS__), 1e-7, __LINE__)

static void causal_masks_start_from_their_corner(void **state) {
    (void)state;
    three_keys();
    run_trial(&test);
    assert_near(63, 63);
    assert_true(test.out[0].bound[0] > 63 * UNIT && test.out[0].bound[0] < 63 * 40 * UNIT);
    three_keys()->causal = TW_CAUSAL_TOP_LEFT;
    run_trial(&test);
    assert_near(21, 35);
    three_keys()->causal = TW_CAUSAL_BOTTOM_RIGHT;
    run_trial(&test);
    assert_near(35, 63);
}

static void the_bias_comes_after_the_cap(void **state) {
    (void)state;
    tw_attention_params *params = three_keys();
    params->scale = 1000;
    params->softcap = (float)M_LN2;
    add_input(TW_ATTENTION_BIAS, TW_F32, SHAPE(2, 3), REALS(0, 0, 0, 2 * M_LN2, 0, -INFINITY));
    run_trial(&test);
    assert_near(273.0 / 5, 28);
}

static void a_query_without_keys_gives_zero_or_anything(void **state) {
    (void)state;
    tw_attention_params *params = three_keys();
    add_input(TW_ATTENTION_MASK, TW_U8, SHAPE(2, 3), REALS(0, 0, 0, 0, 1, 0));
    run_trial(&test);
    assert_near(0, 42);
    assert_flags(test, TW_REF_EITHER_ZERO, 0);
    params->empty = TW_UNATTENDED_ANY;
    run_trial(&test);
    assert_flags(test, TW_REF_NOT_JUDGED, 0);
}

static void a_hidden_key_that_is_not_finite_is_not_judged(void **state) {
    (void)state;
    for (size_t input = TW_ATTENTION_KEY; input <= TW_ATTENTION_VALUE; input++) {
        three_keys()->causal = TW_CAUSAL_TOP_LEFT;
        set_input(&test, input, REALS(0, 1, INFINITY));
        run_trial(&test);
        assert_flags(test, TW_REF_NOT_JUDGED, TW_REF_NOT_JUDGED);
    }
}

// The second score is -1, but its terms cancel, and a kernel may find it as low as the first.
static void an_uncertain_maximum_may_lose_its_weight(void **state) {
    (void)state;
    test = new_trial(&tw_op_attention, TW_F32, SHAPE(1, 1, 1, 3));
    ((tw_attention_params *)tw_edit_params(&test.problem))->softcap = 50;
    add_input(1, TW_F32, SHAPE(1, 1, 2, 3), REALS(0, 0, 1, 1, 1, -1));
    add_input(2, TW_F32, SHAPE(1, 1, 2, 1), REALS(0, 1));
    run_on(&test, REALS(-1, -1e18, -1e18));
    assert_near(1);
    assert_true(test.out[0].bound[0] >= 0.5);
}

static void neighbouring_heads_share_a_key_head(void **state) {
    (void)state;
    test = new_trial(&tw_op_attention, TW_F32, SHAPE(1, 1, 16));
    ((tw_attention_params *)tw_edit_params(&test.problem))->heads = 4;
    add_input(1, TW_F32, SHAPE(1, 2, 8), REALS(0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0));
    add_input(2, TW_F32, SHAPE(1, 2, 2), REALS(0, 0, 6, 60));
    run_on(&test, REALS(0, 0, 0, 0, M_LN2, 0, 0, 0, M_LN2, 0, 0, 0, 0, M_LN2, 0, 0));
    assert_near(3, 4, 30, 40);
}

static void attention_has_rules(void **state) {
    (void)state;
    tw_tensor *inputs = test.problem.inputs;
    three_keys()->heads = 2;
    assert_refusal("`heads` is for rank 3");
    three_keys()->scale = -1;
    assert_refusal("out of range");
    three_keys();
    inputs[TW_ATTENTION_MASK] = tw_dense_tensor(TW_U8, SHAPE(2, 2, 3));
    assert_refusal("the mask, shape4");
    inputs[TW_ATTENTION_BIAS] = tw_dense_tensor(TW_F32, SHAPE(2));
    assert_refusal("the bias, shape3");
    inputs[2] = tw_dense_tensor(TW_F32, SHAPE(1, 1, 4, 1));
    assert_refusal("the value, shape2");
    inputs[1] = tw_dense_tensor(TW_F32, SHAPE(1, 2, 3, 1));
    assert_refusal("must divide");
    inputs[1] = tw_dense_tensor(TW_F32, SHAPE(1, 1, 3, 2));
    assert_refusal("the key, shape1");
    inputs[0] = tw_dense_tensor(TW_F32, SHAPE(1, 1, 2, 0));
    assert_refusal("not 0");
    inputs[0] = tw_dense_tensor(TW_F32, SHAPE(1, 2, 2));
    assert_refusal("must all be");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matmul_broadcasts_both_batches),
        cmocka_unit_test(matmul_transposes_either_input),
        cmocka_unit_test(a_vector_gives_the_output_no_axis),
        cmocka_unit_test(matmul_has_rules),
        cmocka_unit_test(causal_masks_start_from_their_corner),
        cmocka_unit_test(the_bias_comes_after_the_cap),
        cmocka_unit_test(a_query_without_keys_gives_zero_or_anything),
        cmocka_unit_test(a_hidden_key_that_is_not_finite_is_not_judged),
        cmocka_unit_test(an_uncertain_maximum_may_lose_its_weight),
        cmocka_unit_test(neighbouring_heads_share_a_key_head),
        cmocka_unit_test(attention_has_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
