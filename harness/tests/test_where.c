#include "unit.h"

#include "generate/generate.h"

static void predicates_hold_or_not(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool holds;
    } rows[] = {
        {"", true},
        {"type=f16|f32 mode!=avg", true},
        {"type=f32 mode=avg", false},
        {"stride[1]=3 shape[-1]<2", true},
        {"stride>=2", false},
        {"stride[2]=1", false},
        {"window=global", false},
        {"pad!=0 clamp=-inf,inf", true},
        {"has_nan=yes has_inf=no largest>=3e9", true},
        {"largest>3e9", false},
        {"empty_window=yes rank=4 elements=4", true},
        {"strided=yes", false},
        {"in_q=1,0", false},
    };
    tw_case c = tw_test_case("pool2d type=f32 shape=1x1x4x1 mode=max layout=nhwc window=1x1 "
                             "stride=1x3 pad=1,0,0,0 in=1,nan,-3e9,0");
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_where where = {0};
        tw_error error;
        assert_true(tw_where_add(&where, c.problem.op, rows[i].text, &error));
        if (tw_where_matches(&where, &c) != rows[i].holds) {
            fail_msg("%s", rows[i].text);
        }
        tw_where_free(&where);
    }
    tw_case_free(&c);
}

static void generators_obey_predicates(void **state) {
    (void)state;
    tw_where where = {0};
    tw_error error;
    assert_true(tw_where_add(&where, &tw_op_pool2d,
                             "type=qs8 layout=nhwc window=5x1|1x5 shape[3]>=100 in_q=0.5,3",
                             &error));
    size_t tall = 0;
    for (size_t i = 0; i < 50; i++) {
        tw_case c;
        assert_true(tw_generate(&tw_op_pool2d, 0, i, &where, &c, &error));
        const size_t *window = c.problem.params.pool2d.window;
        assert_int_equal(window[0] * window[1], 5);
        assert_int_equal(c.problem.inputs[0].quantization.zero_point, 3);
        assert_true(c.problem.inputs[0].shape[3] >= 100);
        tall += window[0] == 5;
        tw_case_free(&c);
    }
    assert_in_range(tall, 10, 40);
    tw_where_free(&where);
}

int tw_test_where(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predicates_hold_or_not),
        cmocka_unit_test(generators_obey_predicates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
