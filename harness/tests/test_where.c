#include "unit.h"

#include "generate/generate.h"

#include <string.h>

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
        {"has_zero_row=yes", true},
        {"empty_window=yes rank=4 elements=4", true},
        {"strided=yes", false},
        {"in_q=1,0", false},
        {"shape[2]%2=0 shape[2] % 3 = 1|2 elements%4=0 stride[1]%2!=0", true},
        {"shape%2=0", false},
        {"shape[2]%stride[1]=1 stride%window=0 shape[2]%pad[1]=0", true},
        {"shape[2]%stride[7]=0", false},
        {"stride>=window stride[0]=window[1] dilation=window stride[1]<elements", true},
        {"stride>window", false},
        {"stride=window", false},
        {"stride!=window stride[1]=window[0]|3", true},
        {"stride<=shape", false},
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

static void zeros_in_two_rows_are_no_zero_row(void **state) {
    (void)state;
    tw_case c = tw_test_case("floor type=f32 shape=2x2 in=1,0,0,1");
    tw_where where = {0};
    tw_error error;
    assert_true(tw_where_add(&where, c.problem.op, "has_zero_row=no", &error));
    assert_true(tw_where_matches(&where, &c));
    tw_where_free(&where);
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

static void malformed_terms_are_explained(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"K%0=0", "from 1 to"},         {"K%2.5=0", "from 1 to"},
        {"K%clamp=0", "from 1 to"},     {"K%32", "expected KEY=VALUE"},
        {"clamp%2=0", "no remainder"},  {"type%2=0", "no remainder"},
        {"block=dynamic", "same kind"}, {"K<blok", "one number, or a key"},
        {"K[0]=1", "has no key"},       {"shape[0]x=1", "expected KEY=VALUE"},
    };
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_where where = {0};
        tw_error error;
        assert_false(tw_where_add(&where, tw_op_named("block_matmul"), rows[i][0], &error));
        if (strstr(error.message, rows[i][1]) == NULL) {
            fail_msg("%s: %s", rows[i][0], error.message);
        }
        tw_where_free(&where);
    }
}

// Chance would meet none of these in the attempts that a draw has.
static void generators_meet_multiples_and_relations(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"block_matmul", "K%block=0 block%37=0 block>0 dynamic_block=block N%13=0 M<=N K%2=0"},
        {"fully_connected", "type=f32 K%211=0 K<500 N%53=5 M=N"},
        {"conv2d", "type=f32 shape[3]%29=0 shape1[0]%31=0 stride=dilation H=W"},
        {"pool2d", "type=f32 shape[3]%101=0 stride=window window[0]>window[1] window>1"},
        {"floor", "elements%1009=0 offset%3=1 out_offset=offset"},
    };
    for (size_t row = 0; row < TW_COUNT(rows); row++) {
        const tw_op *op = tw_op_named(rows[row][0]);
        tw_where where = {0};
        tw_error error;
        assert_true(tw_where_add(&where, op, rows[row][1], &error));
        size_t previous = 0;
        size_t changes = 0;
        for (size_t i = 0; i < 12; i++) {
            tw_case c;
            if (!tw_generate(op, 0, i, &where, &c, &error)) {
                fail_msg("%s: %s", rows[row][1], error.message);
            }
            const size_t elements = tw_tensor_count(&c.problem.inputs[0]);
            changes += elements > 0 && elements != previous;
            previous = elements;
            tw_case_free(&c);
        }
        assert_in_range(changes, 7, 12);
        tw_where_free(&where);
    }
}

static void sizes_name_their_axes(void **state) {
    (void)state;
    tw_case c = tw_test_case("fully_connected type=f32 shape=2x3 shape1=5x3");
    tw_where where = {0};
    tw_error error;
    assert_true(tw_where_add(&where, c.problem.op, "M=2 K=3 N=5 N%K=M", &error));
    assert_true(tw_where_matches(&where, &c));
    tw_where_free(&where);
    tw_case_free(&c);
}

int tw_test_where(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predicates_hold_or_not),
        cmocka_unit_test(zeros_in_two_rows_are_no_zero_row),
        cmocka_unit_test(generators_obey_predicates),
        cmocka_unit_test(malformed_terms_are_explained),
        cmocka_unit_test(generators_meet_multiples_and_relations),
        cmocka_unit_test(sizes_name_their_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
