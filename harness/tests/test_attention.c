// The bound of attention admits the plain softmax and the online one, and a lost key still shows.
#include "unit.h"

#include "attending.h"
#include "generate/generate.h"
#include "judge/judge.h"

#include <stdlib.h>

enum { SEED = 7, CASES = 400 };

typedef struct sample {
    tw_case c;
    tw_inputs inputs;
    tw_expectation expectation;
} sample;

static void draw(sample *made, const char *constraints, size_t index, const tw_contract *contract) {
    tw_where where = {0};
    tw_error error;
    *made = (sample){0};
    assert_true(tw_where_add(&where, &tw_op_attention, constraints, &error));
    assert_true(tw_generate(&tw_op_attention, SEED, index, &where, &made->c, &error));
    tw_where_free(&where);
    made->inputs = tw_make_inputs(&made->c);
    assert_true(tw_expect(&made->expectation, &made->c.problem, tw_inputs_view(&made->inputs),
                          contract, &error));
}

static void discard(sample *made) {
    tw_expectation_free(&made->expectation);
    tw_inputs_free(&made->inputs);
    tw_case_free(&made->c);
}

static bool passes(tw_attending kernel, const sample *made) {
    void *output = tw_simulate_attention(kernel, &made->c.problem, &made->inputs);
    const tw_judgement judgement =
        tw_judge(&made->expectation, (const void *[TW_OUTPUT_LIMIT]){output});
    free(output);
    return judgement.wrong == 0;
}

static void every_form_passes(void **state) {
    (void)state;
    static const size_t blocks[] = {1, 1, 4, 16, 64};
    tw_random random = {SEED};
    for (size_t index = 0; index < CASES; index++) {
        tw_attending kernel = {0};
        kernel.contract.math = tw_random_below(&random, 3) == 0 ? TW_MATH_F16 : TW_MATH_F32;
        kernel.contract.subnormals = tw_random_below(&random, 3) == 0;
        kernel.contract.probabilities = tw_random_below(&random, 3) == 0;
        sample made;
        draw(&made, "rank=4", index, &kernel.contract);
        for (kernel.form = 0; kernel.form < TW_FORMS; kernel.form++) {
            kernel.scaling = tw_random_below(&random, TW_SCALINGS);
            kernel.block = blocks[tw_random_below(&random, TW_COUNT(blocks))];
            kernel.base_two = tw_random_below(&random, 2);
            kernel.exp_error = 6 * ((int)tw_random_below(&random, 3) - 1);
            if (!passes(kernel, &made)) {
                made.c.contract = kernel.contract;
                fail_msg("form %d, scaling %d, blocks of %zu, base two %d, exp off by %d: %s",
                         kernel.form, kernel.scaling, kernel.block, kernel.base_two,
                         kernel.exp_error, tw_case_line(&made.c));
            }
        }
        discard(&made);
    }
}

// Returns how many of the kernels fail no case; those come first.
static size_t count_uncaught(tw_attending *kernels, size_t count, const tw_contract *claimed,
                             const char *constraints) {
    for (size_t index = 0; count > 0 && index < CASES; index++) {
        sample made;
        draw(&made, constraints, index, claimed);
        for (size_t i = count; i-- > 0;) {
            if (!passes(kernels[i], &made)) {
                kernels[i] = kernels[--count];
            }
        }
        discard(&made);
    }
    return count;
}

static void a_lost_key_shows_in_a_row_of_any_length(void **state) {
    (void)state;
    static const size_t lengths[] = {5, 300, 4096, 20000};
    for (size_t i = 0; i < 2 * TW_COUNT(lengths); i++) {
        const size_t keys = lengths[i / 2];
        const tw_contract contract = {.math = i % 2 != 0 ? TW_MATH_F16 : TW_MATH_F32};
        tw_attending kernels[] = {{contract, .lost_key = 1},
                                  {contract, .lost_key = keys / 2 + 1},
                                  {contract, .lost_key = keys}};
        char constraints[96];
        snprintf(constraints, sizeof constraints, "type=%s shape=1x1x1x1 shape2=1x1x%zux1",
                 i % 2 != 0 ? "f16" : "f32", keys);
        if (count_uncaught(kernels, TW_COUNT(kernels), &contract, constraints) > 0) {
            fail_msg("key %zu can be lost with %s", kernels[0].lost_key, constraints);
        }
    }
}

static void narrow_probabilities_need_their_contract(void **state) {
    (void)state;
    tw_attending kernel = {.contract.probabilities = TW_PROBABILITIES_NARROW};
    assert_int_equal(count_uncaught(&kernel, 1, &(tw_contract){0}, "rank=4 type=bf16"), 0);
    assert_int_equal(count_uncaught(&kernel, 1, &(tw_contract){0}, "rank=4 type=f16"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_passes),
        cmocka_unit_test(a_lost_key_shows_in_a_row_of_any_length),
        cmocka_unit_test(narrow_probabilities_need_their_contract),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
