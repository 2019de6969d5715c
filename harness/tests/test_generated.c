// Properties of every generated case.
#include "unit.h"

#include "cases/data.h"
#include "generate/generate.h"
#include "runner/pieces.h"

#include <stdlib.h>
#include <string.h>

enum { CASES = 150, SEED = 11 };

static void for_each_case(void (*check)(const tw_case *c)) {
    for (size_t op = 0; op < tw_op_count; op++) {
        for (size_t i = 0; i < CASES; i++) {
            tw_case c;
            tw_error error;
            assert_true(tw_generate(tw_ops[op], SEED, i, &(tw_where){0}, &c, &error));
            check(&c);
            tw_case_free(&c);
        }
    }
}

// A request holds all that a runner learns of a case.
static tw_bytes encode(const tw_case *c) {
    tw_inputs inputs = tw_make_inputs(c);
    tw_bytes bytes = {0};
    tw_request request = {.seed = c->seed, .problem = c->problem, .placement = c->placement};
    memcpy(request.inputs, inputs.data, sizeof request.inputs);
    tw_put_request(&bytes, &request);
    tw_inputs_free(&inputs);
    return bytes;
}

static void assert_same_bytes(tw_bytes a, tw_bytes b) {
    assert_int_equal(a.length, b.length);
    assert_memory_equal(a.data, b.data, a.length);
    tw_bytes_free(&a);
    tw_bytes_free(&b);
}

static void check_line(const tw_case *c) {
    char *line = tw_case_line(c);
    tw_case parsed = tw_test_case(line);
    char *again = tw_case_line(&parsed);
    assert_string_equal(line, again);
    assert_same_bytes(encode(c), encode(&parsed));
    free(line);
    free(again);
    tw_case_free(&parsed);
}

static void check_spelled_out_line(const tw_case *c) {
    if (tw_case_input_elements(c) <= 100) {
        tw_case spelled = tw_case_copy(c);
        tw_case_spell_out(&spelled);
        check_line(&spelled);
        tw_case_free(&spelled);
    }
}

static void lines_round_trip(void **state) {
    (void)state;
    for_each_case(check_line);
    for_each_case(check_spelled_out_line);
}

static void check_request(const tw_case *c) {
    const tw_bytes sent = encode(c);
    tw_span records;
    tw_request request;
    assert_int_equal(tw_take_frame(&(tw_span){sent.data, sent.length}, TW_FRAME_REQUEST, &records),
                     TW_FRAME_WHOLE);
    assert_int_equal(tw_read_request(records, tw_ops, &request).code, TW_OK);
    tw_bytes again = {0};
    tw_put_request(&again, &request);
    assert_same_bytes(sent, again);
}

static void requests_round_trip(void **state) {
    (void)state;
    for_each_case(check_request);
}

static size_t volume(const tw_window *a, const tw_window *b) {
    size_t count = 1;
    for (uint32_t axis = 0; axis < a->rank; axis++) {
        const size_t begin = a->begin[axis] > b->begin[axis] ? a->begin[axis] : b->begin[axis];
        const size_t end = a->end[axis] < b->end[axis] ? a->end[axis] : b->end[axis];
        count *= end > begin ? end - begin : 0;
    }
    return count;
}

static void check_pieces(const tw_case *c) {
    const tw_window whole = tw_whole_window(&c->problem.outputs[0]);
    tw_pieces pieces;
    tw_cut_window(&whole, &c->placement, c->seed, &pieces);
    size_t covered = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        assert_true(tw_window_contains(&whole, &pieces.windows[i]));
        covered += volume(&whole, &pieces.windows[i]);
        for (size_t j = 0; j < i; j++) {
            assert_int_equal(volume(&pieces.windows[i], &pieces.windows[j]), 0);
        }
    }
    assert_int_equal(covered, tw_tensor_count(&c->problem.outputs[0]));
    assert_true(covered == 0 || c->placement.split_count == 0 || pieces.count > 1);
}

static void split_windows_cover_the_whole_once(void **state) {
    (void)state;
    for_each_case(check_pieces);
}

static void a_default_run_sweeps_every_half_and_byte(void **state) {
    (void)state;
    tw_where where = {0}; // as a runner's kernels make it
    tw_error error;
    assert_true(tw_where_add(&where, &tw_op_activation, "type=f16|bf16|qu8|qs8|qs16", &error));
    uint32_t swept[TW_TYPE_COUNT] = {0};
    for (size_t i = 0; i < 2000; i++) {
        tw_case c;
        assert_true(tw_generate(&tw_op_activation, 0, i, &where, &c, &error));
        const tw_tensor *input = &c.problem.inputs[0];
        if (c.patterns[0] == TW_DATA_SWEEP &&
            tw_tensor_count(input) >> 8 * tw_type_size(input->type) > 0) {
            swept[input->type] |= 1U << c.problem.params.activation.fn;
        }
        tw_case_free(&c);
    }
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        if (tw_type_is_real(type) && tw_type_size(type) <= 2) {
            assert_int_equal(swept[type], (2U << TW_FN_GELU_TANH) - 1);
        }
    }
    tw_where_free(&where);
}

static void some_convolutions_have_one_dimension(void **state) {
    (void)state;
    enum { DRAWS = 1000 };
    size_t count = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        tw_case c;
        tw_error error;
        assert_true(tw_generate(&tw_op_conv2d, SEED, i, &(tw_where){0}, &c, &error));
        const size_t *window = &c.problem.inputs[1].shape[1];
        count += c.problem.inputs[0].shape[1] == 1 && c.problem.outputs[0].shape[1] == 1 &&
                 window[TW_Y] == 1 && window[TW_X] > 1;
        tw_case_free(&c);
    }
    assert_in_range(count, DRAWS / 50, DRAWS / 5);
}

// The least that a board is said to have. The first cases hold each kind of large one.
static void cases_fit_a_small_memory(void **state) {
    (void)state;
    enum { MEMORY = 4096 };
    for (size_t op = 0; op < tw_op_count; op++) {
        size_t most = 0;
        for (size_t i = 0; i < CASES; i++) {
            tw_case c;
            tw_error error;
            assert_true(
                tw_generate(tw_ops[op], SEED, i, &(tw_where){.memory = MEMORY}, &c, &error));
            size_t bytes = 0;
            for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
                bytes += tw_tensor_span(tw_problem_tensor(&c.problem, slot));
            }
            most = bytes > most ? bytes : most;
            tw_case_free(&c);
        }
        assert_in_range(most, MEMORY / 2, MEMORY);
    }
}

static size_t deepest_sum(const char *predicate) {
    tw_where where = {0};
    tw_error error;
    assert_true(tw_where_add(&where, &tw_op_fully_connected, predicate, &error));
    size_t deepest = 0;
    for (size_t i = 0; i < 60; i++) {
        tw_case c;
        assert_true(tw_generate(&tw_op_fully_connected, 0, i, &where, &c, &error));
        const size_t depth = c.problem.inputs[0].shape[1];
        deepest = depth > deepest ? depth : deepest;
        tw_case_free(&c);
    }
    tw_where_free(&where);
    return deepest;
}

static void sums_are_shorter_at_long_streaming_lengths(void **state) {
    (void)state;
    assert_true(deepest_sum("type=f32 svl=256") > 65536);
    assert_in_range(deepest_sum("type=f32 svl=2048"), 1000, 8192);
}

int tw_test_generated(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(some_convolutions_have_one_dimension),
        cmocka_unit_test(cases_fit_a_small_memory),
        cmocka_unit_test(lines_round_trip),
        cmocka_unit_test(requests_round_trip),
        cmocka_unit_test(split_windows_cover_the_whole_once),
        cmocka_unit_test(a_default_run_sweeps_every_half_and_byte),
        cmocka_unit_test(sums_are_shorter_at_long_streaming_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
