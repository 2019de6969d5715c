// The bounds of sums admit every right kernel, and the generators make a lost term show.
#include "unit.h"

#include "generate/generate.h"
#include "judge/judge.h"
#include "summing.h"

#include <stdlib.h>

enum { SEED = 5, MOST_CASES = 300 };

typedef enum family { AVG, L2, SOFTMAX, FULLY_CONNECTED, CONV2D, FAMILIES } family;

// Cases of one pinned shape: so many lines of height * width terms.
typedef struct subject {
    family family;
    tw_type type;
    tw_contract contract;
    size_t lines, height, width;
} subject;

typedef struct sample {
    tw_case c;
    tw_inputs inputs;
} sample;

static const tw_op *pin(const subject *of, tw_where *where) {
    static const tw_op *const ops[] = {&tw_op_pool2d, &tw_op_pool2d, &tw_op_softmax,
                                       &tw_op_fully_connected, &tw_op_conv2d};
    const size_t depth = of->height * of->width;
    tw_text text = {0};
    tw_text_add(&text, "type=%s shape=%zux", tw_type_names[of->type], of->lines);
    if (of->family == AVG || of->family == L2) {
        tw_text_add(&text, "1x%zux%zu layout=nchw window=global pad=0 dilation=1 mode=%s",
                    of->height, of->width, of->family == AVG ? "avg" : "l2");
    } else if (of->family == CONV2D) {
        tw_text_add(&text, "%zux1x%zu shape1=1x%zux1x%zu groups=1 pad=0 dilation=1", of->height,
                    of->width, of->height, of->width);
    } else if (of->family == FULLY_CONNECTED) {
        tw_text_add(&text, "%zu shape1=1x%zu", depth, depth);
    } else {
        tw_text_add(&text, "%zu axis=-1", depth);
    }
    tw_error error;
    assert_true(tw_where_add(where, ops[of->family], tw_text_string(&text), &error));
    tw_text_free(&text);
    return ops[of->family];
}

static void draw(const subject *of, size_t index, sample *made, tw_expectation *expectation) {
    tw_where where = {0};
    tw_error error;
    const tw_op *op = pin(of, &where);
    const uint64_t seed = SEED + of->height * of->width + of->type + 8 * of->contract.math;
    assert_true(tw_generate(op, seed, index, &where, &made->c, &error));
    tw_where_free(&where);
    made->inputs = tw_make_inputs(&made->c);
    assert_true(tw_expect(expectation, &made->c.problem, tw_inputs_view(&made->inputs),
                          &of->contract, &error));
}

static void discard(sample *made) {
    tw_inputs_free(&made->inputs);
    tw_case_free(&made->c);
}

static bool passes(const subject *of, tw_summing kernel, const sample *made,
                   const tw_expectation *expectation) {
    kernel.contract = of->contract;
    void *output = tw_simulate(kernel, &made->c, &made->inputs, of->height * of->width);
    const tw_judgement judgement = tw_judge(expectation, (const void *[TW_OUTPUT_LIMIT]){output});
    free(output);
    return judgement.wrong == 0;
}

static void for_each_subject(void (*check)(subject of, tw_random *random)) {
    static const tw_type types[] = {TW_F32, TW_F16, TW_QU8, TW_QS8, TW_QS16};
    tw_random random = {SEED};
    for (family each = 0; each < FAMILIES; each++) {
        for (size_t i = 0; i < TW_COUNT(types); i++) {
            check((subject){.family = each, .type = types[i], .contract.math = TW_MATH_F32},
                  &random);
            check((subject){.family = each, .type = types[i], .contract.math = TW_MATH_F16},
                  &random);
        }
    }
}

static void check_right_kernels(subject of, tw_random *random) {
    tw_expectation expectation = {0};
    for (size_t index = 0; index < MOST_CASES; index++) {
        const size_t most = index % 100 == 0 ? 14 : index % 10 == 0 ? 9 : 4;
        of.lines = most > 4 ? 1 : 4;
        of.height = 1 + tw_random_below(random, 4);
        of.width = (size_t)1 << tw_random_below(random, most + 1);
        of.width += tw_random_below(random, 2) * tw_random_below(random, of.width);
        of.contract.sums = tw_random_below(random, 2);
        of.contract.subnormals = tw_random_below(random, 2);
        sample made;
        draw(&of, index, &made, &expectation);
        for (tw_order order = 0; order < TW_ORDERS; order++) {
            tw_summing kernel = {.order = order, .random = {index}};
            kernel.division = tw_random_below(random, TW_DIVISIONS);
            kernel.fused = tw_random_below(random, 2);
            kernel.flush_percent = of.contract.subnormals * 50 * (1 + tw_random_below(random, 2));
            if (!passes(&of, kernel, &made, &expectation)) {
                fail_msg("order %d, division %d, fused %d, flushing %u%%, math %d, sums %d: %s",
                         order, kernel.division, kernel.fused, kernel.flush_percent,
                         of.contract.math, of.contract.sums, tw_case_line(&made.c));
            }
        }
        discard(&made);
    }
    tw_expectation_free(&expectation);
}

static void every_right_kernel_passes(void **state) {
    (void)state;
    for_each_subject(check_right_kernels);
}

typedef struct loss {
    size_t begin, end;
} loss;

static void find_losses(const subject *of, loss *losses, size_t count) {
    tw_expectation expectation = {0};
    for (size_t index = 0; count > 0 && index < MOST_CASES; index++) {
        sample made;
        draw(of, index, &made, &expectation);
        for (size_t i = count; i-- > 0;) {
            const tw_summing kernel = {.lost_begin = losses[i].begin, .lost_end = losses[i].end};
            if (!passes(of, kernel, &made, &expectation)) {
                losses[i] = losses[--count];
            }
        }
        discard(&made);
    }
    tw_expectation_free(&expectation);
    if (count > 0) {
        fail_msg("family %d, %s, math %d: terms %zu to %zu of %zu can be lost", of->family,
                 tw_type_names[of->type], of->contract.math, losses[0].begin, losses[0].end - 1,
                 of->height * of->width);
    }
}

// Whether one result can vouch for thousands of terms at once: see docs/tolerances.md.
static bool tells_thousands(const subject *of) {
    const bool single = of->contract.math == TW_MATH_F32;
    return of->family >= FULLY_CONNECTED ? single || tw_type_is_float(of->type)
                                         : single && of->type == TW_F32;
}

static void check_lossy_kernels(subject of, tw_random *random) {
    static const size_t shapes[][3] = {{1, 1, 5}, {4, 7, 49}, {1, 64, 64}, {1, 7, 10000}};
    for (size_t i = 0; i < TW_COUNT(shapes); i++) {
        of.lines = shapes[i][0];
        of.height = shapes[i][1];
        of.width = shapes[i][2];
        const size_t depth = of.height * of.width;
        const size_t block = depth / 64 + 2;
        const size_t start = tw_random_below(random, depth - block);
        loss losses[] = {
            {0, 1}, {depth / 2, depth / 2 + 1}, {depth - 1, depth}, {start, start + block}};
        find_losses(&of, losses, TW_COUNT(losses));
        // The deepest search is slow, and the quantized types would only repeat it.
        if (depth < 1000 ||
            (tells_thousands(&of) && (depth < 10000 || tw_type_is_float(of.type)))) {
            of.lines = depth > 10000 ? 3 : of.lines;
            find_losses(&of, &(loss){start, start + 1}, 1);
        }
    }
}

static void a_lost_term_shows_at_any_depth(void **state) {
    (void)state;
    for_each_subject(check_lossy_kernels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_right_kernel_passes),
        cmocka_unit_test(a_lost_term_shows_at_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
