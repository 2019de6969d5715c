// Shrinks random cases of every op under make-believe kernels, whose verdicts need no runner.
#include "cases/choose.h"
#include "cases/data.h"
#include "cases/line.h"
#include "cases/stored.h"
#include "generate/generate.h"
#include "shrink/shrink.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SEED = 20, CASES_PER_OP = 12, ATTEMPTS = 2000, LARGEST_CASE = 3000 };

typedef enum kind { PASSES, IN_PLACE, LONG_ROW, ODD_BITS, ODD_COUNT } kind;

static bool has_odd_bits(const tw_case *c) {
    const tw_tensor *input = &c->problem.inputs[0];
    tw_inputs inputs = tw_make_inputs(c);
    bool found = false;
    for (size_t i = 0; i < tw_tensor_count(input); i++) {
        found = found || tw_load_bits(inputs.data[0], tw_type_size(input->type), i) % 128 == 77;
    }
    tw_inputs_free(&inputs);
    return found;
}

// Four bugs that hide one another, so that nearly any step could slip from one to the next.
static kind kind_of(const tw_case *c) {
    const tw_tensor *output = &c->problem.outputs[0];
    if (c->placement.in_place != TW_APART) {
        return IN_PLACE;
    }
    if (output->shape[output->rank - 1] >= 16) {
        return LONG_ROW;
    }
    if (has_odd_bits(c)) {
        return ODD_BITS;
    }
    return tw_tensor_count(output) % 2 != 0 ? ODD_COUNT : PASSES;
}

typedef struct oracle {
    kind wanted;
    size_t tries;
} oracle;

static bool has_wanted_kind(void *context, const tw_case *c, bool *broken) {
    (void)broken;
    oracle *self = context;
    self->tries++;
    return kind_of(c) == self->wanted;
}

static const tw_shrink_limits limits = {ATTEMPTS, 1, INFINITY};

static tw_case parse(const char *line) {
    tw_case c;
    tw_error error;
    if (!tw_parse_case(line, &c, &error)) {
        fail_msg("%s: %s", line, error.message);
    }
    return c;
}

static void check_shrinking(tw_case *c) {
    oracle test = {kind_of(c), 0};
    const size_t elements = tw_case_input_elements(c);
    assert_int_equal(tw_shrink(c, has_wanted_kind, &test, &limits), TW_SHRUNK);
    char *line = tw_case_line(c);
    tw_case replayed = parse(line);
    if (kind_of(&replayed) != test.wanted || tw_case_input_elements(&replayed) > elements ||
        test.tries >= ATTEMPTS) {
        fail_msg("kind %d became %d after %zu tries: %s", test.wanted, kind_of(&replayed),
                 test.tries, line);
    }
    tw_case_free(&replayed);
    free(line);
}

static void keeps_the_kind_and_ends_by_itself(void **state) {
    (void)state;
    size_t seen[ODD_COUNT + 1] = {0};
    for (size_t i = 0; i < CASES_PER_OP * tw_registered_count(); i++) {
        tw_case c;
        tw_error error;
        assert_true(tw_generate(tw_ops[i % tw_registered_count()], SEED, i / tw_registered_count(),
                                &(tw_where){0}, &c, &error));
        if (tw_case_elements(&c) <= LARGEST_CASE && kind_of(&c) != PASSES) {
            seen[kind_of(&c)]++;
            check_shrinking(&c);
        }
        tw_case_free(&c);
    }
    for (kind each = IN_PLACE; each <= ODD_COUNT; each++) {
        assert_true(seen[each] > 0);
    }
}

static void assert_line(tw_case *c, const char *expected) {
    char *line = tw_case_line(c);
    assert_string_equal(line, expected);
    free(line);
    tw_case_free(c);
}

static bool needs_four_elements(void *context, const tw_case *c, bool *broken) {
    (void)context, (void)broken;
    return tw_tensor_count(&c->problem.inputs[0]) >= 4;
}

static void stops_at_the_least_size_that_fails(void **state) {
    (void)state;
    tw_case c = parse("floor type=f32 shape=3x5x37 seed=9 gap=0,2,0 offset=3 split=1,2 warmup=yes");
    assert_int_equal(tw_shrink(&c, needs_four_elements, NULL, &limits), TW_SHRUNK);
    assert_line(&c, "floor type=f32 shape=4 in=0,0,0,0");
}

static bool needs_two_groups_of_heads(void *context, const tw_case *c, bool *broken) {
    (void)context, (void)broken;
    const tw_attention_sizes n = tw_attention_sizes_of(&c->problem);
    return n.key_heads > 1 && n.heads > n.key_heads && n.keys > 2 &&
           c->problem.inputs[TW_ATTENTION_MASK].rank > 0;
}

static void heads_shrink_apart_from_their_depth(void **state) {
    (void)state;
    tw_case c = parse("attention type=f32 shape=2x3x63 shape1=2x5x21 shape2=2x5x15 heads=9 "
                      "mask=yes shape4=2x9x3x5");
    assert_int_equal(tw_shrink(&c, needs_two_groups_of_heads, NULL, &limits), TW_SHRUNK);
    assert_line(&c, "attention type=f32 shape=1x1x4 shape1=1x3x2 shape2=1x3x2 shape4=1 heads=4 "
                    "mask=yes in=0,0,0,0 in1=0,0,0,0,0,0 in2=0,0,0,0,0,0 in4=0");
}

static bool needs_a_large_value(void *context, const tw_case *c, bool *broken) {
    (void)context, (void)broken;
    return *(const float *)c->values[0] < -88;
}

static void keeps_no_infinity_that_is_not_needed(void **state) {
    (void)state;
    tw_case c = parse("floor type=f32 shape=2 in=-inf,nan");
    assert_int_equal(tw_shrink(&c, needs_a_large_value, NULL, &limits), TW_SHRUNK);
    assert_line(&c, "floor type=f32 shape=1 in=-100");
}

static bool needs_a_ratio(void *context, const tw_case *c, bool *broken) {
    (void)context, (void)broken;
    return c->problem.outputs[0].quantization.scale == 8 * c->problem.inputs[0].quantization.scale;
}

static void keeps_a_ratio_of_scales(void **state) {
    (void)state;
    tw_case c = parse("convert type=qu8 shape=1 in_q=0.037,3 out_q=0.296,9 out_type=qu8 in=7");
    assert_int_equal(tw_shrink(&c, needs_a_ratio, NULL, &limits), TW_SHRUNK);
    assert_line(&c, "convert type=qu8 shape=1 in_q=1,0 out_q=8,0 out_type=qu8 in=0");
}

static void retype(const char *line, tw_type type, const char *expected) {
    tw_case original = parse(line);
    tw_case changed = tw_case_copy(&original);
    assert_true(tw_case_choose(&changed, tw_keys_of(changed.problem.op)->keys, type));
    assert_line(&changed, expected);
    tw_case_free(&original);
}

static void another_type_keeps_the_numbers(void **state) {
    (void)state;
    retype("copy type=qu8 shape=2 in_q=0.5,200 in=190,255", TW_F32,
           "copy type=f32 shape=2 in=-10,55");
    retype("copy type=qu8 shape=2 in_q=0.5,200 in=190,255", TW_QS8,
           "copy type=qs8 shape=2 in_q=0.5,127 in=117,127");
    retype("fully_connected type=f32 shape=1x1 shape1=1x1 bias=yes in=-2 in1=-3 in2=1e20", TW_QU8,
           "fully_connected type=qu8 shape=1x1 in_q=1,0 shape1=1x1 in1_q=1,0 bias=yes in=0 in1=-3 "
           "in2=2147483647");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_kind_and_ends_by_itself),
        cmocka_unit_test(stops_at_the_least_size_that_fails),
        cmocka_unit_test(heads_shrink_apart_from_their_depth),
        cmocka_unit_test(keeps_no_infinity_that_is_not_needed),
        cmocka_unit_test(keeps_a_ratio_of_scales),
        cmocka_unit_test(another_type_keeps_the_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
