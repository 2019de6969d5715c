// The judge, on outputs written by hand.
#include "unit.h"

#include "cases/data.h"
#include "cases/numbers.h"
#include "judge/judge.h"

typedef enum ruling { RIGHT, ONE_STEP_OFF, WRONG } ruling;

typedef struct row {
    const char *line, *output;
    ruling ruling;
} row;

static void check_rows(const row *rows, size_t count) {
    for (const row *each = rows; each < rows + count; each++) {
        tw_case c = tw_test_case(each->line);
        tw_inputs inputs = tw_make_inputs(&c);
        const tw_tensor *tensor = &c.problem.outputs[0];
        tw_expectation expectation = {0};
        tw_error error;
        uint32_t data[8];
        assert_true(tw_parse_stored_list(tensor->type, tw_slice_of(each->output), data,
                                         tw_tensor_count(tensor), &error));
        assert_true(
            tw_expect(&expectation, &c.problem, tw_inputs_view(&inputs), &c.contract, &error));
        const tw_judgement judgement =
            tw_judge(&expectation, (const void *[TW_OUTPUT_LIMIT]){data});
        const ruling got = judgement.wrong == 0     ? RIGHT
                           : judgement.loose_passes ? ONE_STEP_OFF
                                                    : WRONG;
        if (got != each->ruling) {
            fail_msg("%s -> %s: ruling %d, wanted %d", each->line, each->output, got, each->ruling);
        }
        tw_expectation_free(&expectation);
        tw_inputs_free(&inputs);
        tw_case_free(&c);
    }
}

#define FLOOR "floor type=f32 shape=1 "
#define MEAN "pool2d type=f32 shape=1x1x2x1 layout=nhwc mode=avg window=global "
#define QUANTIZE "convert type=f32 out_type=qs8 shape=1 out_q=1,10 "

static void nan_passes_only_where_it_is_due(void **state) {
    (void)state;
    static const row rows[] = {
        {FLOOR "in=nan", "nan:0xffc00123", RIGHT},
        {FLOOR "in=nan", "0", WRONG},
        {FLOOR "in=nan", "inf", WRONG},
        {FLOOR "in=1", "nan", WRONG},
        {MEAN "in=inf,-inf", "nan", RIGHT},
        {"copy type=f32 shape=1 in=nan:0x7fa00000", "nan:0x7fe00000", WRONG},
        {"activation fn=swish type=f32 shape=2 in=-inf,-inf", "nan,-0", RIGHT},
        {QUANTIZE "in=nan", "77", RIGHT},
    };
    check_rows(rows, TW_COUNT(rows));
}

static void infinities_match_exactly(void **state) {
    (void)state;
    static const row rows[] = {
        {MEAN "in=inf,1", "inf", RIGHT},
        {MEAN "in=inf,1", "3.4028235e38", WRONG},
        {MEAN "in=inf,1", "nan", WRONG},
        {MEAN "in=3e38,3e38", "inf", RIGHT}, // the sum overflows, so it is not judged
        {QUANTIZE "in=-inf", "-128", RIGHT},
        {QUANTIZE "in=-inf tolerance=loose", "-127", WRONG},
        {"convert type=f32 out_type=f16 shape=2 in=65519,65520", "65504,inf", RIGHT},
        {"convert type=f32 out_type=f16 shape=1 in=65520", "65504", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

static void zeros_keep_their_sign_where_it_is_defined(void **state) {
    (void)state;
    static const row rows[] = {
        {FLOOR "in=-0", "-0", RIGHT},
        {FLOOR "in=-0", "0", WRONG},
        {FLOOR "in=0.5", "-0", WRONG},
        {"activation fn=relu type=f32 shape=2 in=-1,-0", "-0,0", RIGHT},
        {"activation fn=relu type=f32 shape=1 in=-1", "1e-45", WRONG},
        {"pool2d type=f32 shape=1x1x2x1 layout=nhwc mode=max window=global in=0,-0", "-0", RIGHT},
        {FLOOR "in=-1e-40", "-0", WRONG},
        {FLOOR "in=-1e-40 subnormals=flush", "-0", RIGHT},
        {FLOOR "in=-1e-40 subnormals=flush", "-1", RIGHT},
        {"convert type=f32 out_type=f16 shape=1 in=1e-6 subnormals=flush", "0", RIGHT},
        {"convert type=f32 out_type=f16 shape=1 in=1e-4 subnormals=flush", "0", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

#define DOT "fully_connected type=f32 shape=1x2 shape1=1x2 "
#define MAXIMUM "pool2d type=f32 shape=1x1x2x1 layout=nhwc mode=max window=global "

static void flushing_may_take_any_operand_product_or_partial_sum(void **state) {
    (void)state;
    static const row rows[] = {
        {DOT "in=1e-19,1e-19 in1=1e-19,1e-19", "0", WRONG},
        {DOT "in=1e-19,1e-19 in1=1e-19,1e-19 subnormals=flush", "0", RIGHT},
        {DOT "in=1e-18,1e-19 in1=1e-18,1e-19 subnormals=flush", "0", WRONG},
        {DOT "in=1e-38,1e-38 in1=1e38,2e38", "2", WRONG},
        {DOT "in=1e-38,1e-38 in1=1e38,2e38 subnormals=flush", "2", RIGHT},
        {DOT "in=1e-38,2e-38 in1=1e38,2e38 subnormals=flush", "1", WRONG},
        {MAXIMUM "in=2e-40,1e-40", "1e-40", WRONG},
        {MAXIMUM "in=2e-40,1e-40 subnormals=flush", "1e-40", RIGHT},
        {MAXIMUM "in=-2e-39,0", "-2e-39", WRONG},
        {MAXIMUM "in=-2e-39,0 subnormals=flush", "-2e-39", RIGHT},
        {MAXIMUM "in=-2e-39,-1e-40 subnormals=flush", "-2e-39", RIGHT},
        {MAXIMUM "in=-2e-38,0 subnormals=flush", "-2e-38", WRONG},
        {"reduce type=f32 shape=2 mode=max in=-2e-39,0", "-2e-39", WRONG},
        {"reduce type=f32 shape=2 mode=max in=-2e-39,0 subnormals=flush", "-2e-39", RIGHT},
        {"reduce type=f32 shape=2 mode=min in=2e-39,0 subnormals=flush", "2e-39", RIGHT},
        {"reduce type=f32 shape=2 mode=min in=2e-38,0 subnormals=flush", "2e-38", WRONG},
        {"activation fn=hard_swish type=f32 shape=1 in=5e-38 subnormals=flush", "0", RIGHT},
        {"mul type=f32 shape=1 shape1=1 in=1e-19 in1=2e-19 subnormals=flush", "1.5e-38", WRONG},
        {"mul type=f16 shape=1 shape1=1 in=0.0007663 in1=0.07965 subnormals=flush", "0", RIGHT},
        {"mul type=f16 shape=1 shape1=1 in=0.00077 in1=0.07965 subnormals=flush", "0", WRONG},
        {"activation fn=relu type=f32 shape=1 in=-1e-38", "-1e-38", WRONG},
        {"activation fn=relu type=f32 shape=1 in=-1e-38 subnormals=flush", "-1e-38", RIGHT},
        {"activation fn=relu type=f32 shape=1 in=-2e-38 subnormals=flush", "-2e-38", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

static void only_a_bound_makes_an_element_too_wide(void **state) {
    (void)state;
    static const struct {
        const char *line;
        size_t too_wide;
    } rows[] = {
        {DOT "in=1e9,1 in1=1,1", 0},
        {DOT "in=1,-1 in1=1,1", 0},
        {"fully_connected type=f32 shape=1x3 shape1=1x3 in=1e9,1,-1e9 in1=1,1,1", 1},
        {"fully_connected type=f16 shape=1x4096 shape1=1x4096 in=1*4096 in1=1*4096 math=f16", 1},
        {QUANTIZE "in=0.4", 0},
        {QUANTIZE "in=1.4 tolerance=loose", 0},
    };
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_case c = tw_test_case(rows[i].line);
        tw_expectation expectation = {0};
        tw_error error;
        assert_true(tw_expect(&expectation, &c.problem, (const void *const *)c.values, &c.contract,
                              &error));
        assert_int_equal(expectation.too_wide, rows[i].too_wide);
        tw_expectation_free(&expectation);
        tw_case_free(&c);
    }
}

static void float_intervals_end_where_the_bound_does(void **state) {
    (void)state;
    // The mean of 1 and 2 has E = 4 * 2^-24 * 1.5, three steps of a float there.
    static const row rows[] = {
        {MEAN "in=1,2", "0x1.800006p0", RIGHT},
        {MEAN "in=1,2", "0x1.800008p0", WRONG},
        {MEAN "in=1,2", "0x1.7ffffap0", RIGHT},
        {MEAN "in=1,2", "0x1.7ffff8p0", WRONG},
        {MEAN "in=1,2 math=f16", "1.502", RIGHT},
        {MEAN "in=1,2 math=f16", "1.504", WRONG},
        {MEAN "in=1,2 ulp=1", "0x1.800002p0", RIGHT},
        {MEAN "in=1,2 ulp=1", "0x1.800004p0", WRONG},
        {"activation fn=logistic type=f32 shape=1 in=-30", "0", RIGHT},
        {"activation fn=logistic type=f32 shape=1 in=-30 ulp=4", "0", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

static void quantized_results_are_nearest_except_beside_a_tie(void **state) {
    (void)state;
    static const row rows[] = {
        {QUANTIZE "in=2.499", "12", RIGHT},
        {QUANTIZE "in=2.499", "13", ONE_STEP_OFF},
        {QUANTIZE "in=2.499", "14", WRONG},
        {QUANTIZE "in=2.499 tolerance=loose", "13", RIGHT},
        {QUANTIZE "in=2.499 tolerance=loose", "14", WRONG},
        {QUANTIZE "in=-20.499", "-11", ONE_STEP_OFF},
        {QUANTIZE "in=2.4999998", "13", RIGHT},
        {QUANTIZE "in=2.5", "12", RIGHT},
        {QUANTIZE "in=2.5", "13", RIGHT},
        {QUANTIZE "in=2.5 ties=even", "13", ONE_STEP_OFF},
        {QUANTIZE "in=-2.5 ties=away", "7", RIGHT},
        {QUANTIZE "in=-2.5 ties=away", "8", ONE_STEP_OFF},
        {QUANTIZE "in=3e9", "127", RIGHT},
        {QUANTIZE "in=3e9 tolerance=loose", "126", WRONG},
        {"copy type=qu8 shape=1 in_q=1,0 in=5 tolerance=loose", "6", WRONG},
        {"pool2d type=qu8 shape=1x1x2x1 in_q=1,0 layout=nhwc mode=max window=global in=4,5 "
         "tolerance=loose",
         "4", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

static void q31_ends_where_its_roundings_do(void **state) {
    (void)state;
#define EIGHTHS "convert type=qs8 shape=1 in_q=1,0 out_type=qs8 out_q=7.9,0 tolerance=q31 "
#define FINE "softmax type=qs8 shape=2 in_q=1,0 out_q=0x1p-26,0 "
#define BIASED                                                                                     \
    "fully_connected type=qs8 shape=1x1 shape1=1x1 in_q=1,0 in1_q=1,0 bias=yes tolerance=q31 "
    static const row rows[] = {
        {EIGHTHS "in=3", "1", RIGHT},         // 0.38, with an eighth to spare
        {EIGHTHS "in=11", "2", RIGHT},        // 1.39
        {EIGHTHS "in=21", "2", ONE_STEP_OFF}, // 2.66
        {EIGHTHS "in=11", "0", ONE_STEP_OFF},
        {EIGHTHS "in=3", "2", WRONG},
        {QUANTIZE "in=2.499 tolerance=q31", "13", ONE_STEP_OFF},
        {FINE "in=0,-16", "127,0", WRONG},
        {FINE "in=0,-16 tolerance=q31", "127,0", RIGHT},
        {FINE "in=0,-14 tolerance=q31", "127,0", WRONG},
        {BIASED "out_q=1e8,0 in=1 in1=1 in2=2147483000", "0", WRONG},
        {BIASED "out_q=1e8,0 in=100 in1=100 in2=2147483000", "0", RIGHT}, // not judged
    };
    check_rows(rows, TW_COUNT(rows));
}

static void empty_outputs_pass_and_no_element_is_excused(void **state) {
    (void)state;
    static const row rows[] = {
        {"floor type=f32 shape=3x0", "", RIGHT},
        {"pad type=s32 shape=0 pads=1,0 value=7", "7", RIGHT},
        {"floor type=f32 shape=8 in=1*8", "1*7,2", WRONG},
    };
    check_rows(rows, TW_COUNT(rows));
}

int tw_test_judge(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nan_passes_only_where_it_is_due),
        cmocka_unit_test(infinities_match_exactly),
        cmocka_unit_test(zeros_keep_their_sign_where_it_is_defined),
        cmocka_unit_test(flushing_may_take_any_operand_product_or_partial_sum),
        cmocka_unit_test(only_a_bound_makes_an_element_too_wide),
        cmocka_unit_test(float_intervals_end_where_the_bound_does),
        cmocka_unit_test(quantized_results_are_nearest_except_beside_a_tie),
        cmocka_unit_test(q31_ends_where_its_roundings_do),
        cmocka_unit_test(empty_outputs_pass_and_no_element_is_excused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
