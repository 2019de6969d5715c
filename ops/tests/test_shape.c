#include "check.h"

static tw_sizes sizes;

// Starts with the parameters stride=2x3 and pad=1,2,0,0.
static void start(void) {
    static tw_problem problem;
    problem = tw_new_problem(&tw_op_conv2d);
    memcpy(problem.params.conv2d.stride, SIZES(2, 3), sizeof problem.params.conv2d.stride);
    memcpy(problem.params.conv2d.pad, SIZES(1, 2), sizeof problem.params.conv2d.pad);
    tw_start_sizes(&sizes, &problem);
}

#define assert_fits(pattern, given, ...)                                                           \
    do {                                                                                           \
        tw_tensor tensor = given;                                                                  \
        assert_ok(tw_fit_shape(&sizes, pattern, &tensor));                                         \
        assert_int_equal(tensor.rank, LENGTH(__VA_ARGS__));                                        \
        assert_sizes(tensor.shape, __VA_ARGS__);                                                   \
    } while (0)

static void a_size_is_the_same_in_every_operand(void **state) {
    (void)state;
    start();
    assert_fits("M, K", TENSOR(TW_F32, 3, 7), 3, 7);
    assert_fits("N, K", TENSOR(TW_F32, 5, 1), 5, 7);
    assert_fits("M, N", TENSOR(TW_F32, 1), 3, 5);
}

static void the_rest_stands_for_any_axes(void **state) {
    (void)state;
    start();
    assert_fits("..., 2*C", TENSOR(TW_F32, 4, 5, 9), 4, 5, 8);
    assert_fits("C, ..., 1", TENSOR(TW_F32, 1), 4, 4, 5, 1);
    start();
    assert_fits("..., K", TENSOR(TW_F32, 6), 6);
    assert_fits("...", TENSOR(TW_F32, 9, 9), 1);
}

static void axes_are_worked_out_from_parameters(void **state) {
    (void)state;
    start();
    assert_fits("H, W", TENSOR(TW_F32, 5, 7), 5, 7);
    assert_fits("H+pad[0]+pad[1], W/stride[1], ceil(W/stride[1]), ceil(W/pad[2])",
                TENSOR(TW_F32, 1), 8, 2, 3, 1);
    int64_t ends[2];
    assert_ok(tw_evaluate_range(&sizes, "1-H, H*W-1", ends));
    assert_true(ends[0] == -4 && ends[1] == 34);
}

static void what_cannot_fit_is_declined_and_nonsense_is_invalid(void **state) {
    (void)state;
    start();
    tw_tensor tensor = TENSOR(TW_F32, 2, 2, 2, 2, 2, 2);
    assert_ok(tw_fit_shape(&sizes, "..., K", &tensor));
    assert_declined(tw_fit_shape(&sizes, "..., K, K", &tensor), "more than 6");
    assert_declined(tw_fit_shape(&sizes, "K-3", &tensor), "below 0");
    const char *const malformed[] = {"", "K,", "K+", "ceil(K", "window", "stride[2]", "A*B", "K K"};
    for (size_t i = 0; i < TW_COUNT(malformed); i++) {
        assert_invalid(tw_fit_shape(&sizes, malformed[i], &tensor), "");
    }
}

static void axes_match_by_their_patterns(void **state) {
    (void)state;
    assert_int_equal(tw_matching_axis("N, K", 2, 0, "M, N", 2), 1);
    assert_int_equal(tw_matching_axis("N, K", 2, 1, "M, N", 2), -1);
    assert_int_equal(tw_matching_axis("..., K", 3, 1, "2, ...", 3), 2);
}

int tw_test_shapes(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_is_the_same_in_every_operand),
        cmocka_unit_test(the_rest_stands_for_any_axes),
        cmocka_unit_test(axes_are_worked_out_from_parameters),
        cmocka_unit_test(what_cannot_fit_is_declined_and_nonsense_is_invalid),
        cmocka_unit_test(axes_match_by_their_patterns),
    };
    return cmocka_run_group_tests_name("shapes", tests, NULL, NULL);
}
