#include "check.h"

enum { MOVED = TW_REF_MOVED, BORDER = TW_REF_NEVER_LOOSE };

static void copy_keeps_every_bit(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_copy, TW_F32, SHAPE(2));
    test.contract.subnormals = TW_SUBNORMALS_FLUSH;
    test.inputs[0].u32[0] = 0xffa00001;
    test.inputs[0].u32[1] = 1;
    run_trial(&test);
    assert_memory_equal(&test.out[0].stored, &test.inputs[0], 8);
    assert_flags(test, MOVED, MOVED);
}

static void pad_quantizes_its_value(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_pad, TW_QU8, SHAPE(2, 2));
    test.problem.inputs[0].quantization = (tw_quantization){.scale = 3, .zero_point = 10};
    test.problem.params.pad = (tw_pad_params){.count = 4, .pads = {1, 0, 0, 1}, .value = -6};
    run_on(&test, REALS(3, 6, 9, 12));
    assert_stored(test, 8, 8, 8, 11, 12, 8, 13, 14, 8);
    assert_flags(test, BORDER, BORDER, BORDER, MOVED, MOVED, BORDER, MOVED, MOVED, BORDER);
    assert_exact(test, -6);
}

static void pad_of_nothing_is_all_border(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_pad, TW_F16, SHAPE(1, 0));
    test.problem.params.pad = (tw_pad_params){.count = 4, .pads = {0, 0, 2, 1}, .value = -0.0};
    run_trial(&test);
    assert_stored(test, -0.0, -0.0, -0.0);
}

static void fill_is_exact_only_for_s32(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_fill, TW_S32, SHAPE(2));
    test.problem.params.fill.value = 16777217;
    run_trial(&test);
    assert_stored(test, 16777217, 16777217);
    test.problem.outputs[0].type = TW_F32;
    run_trial(&test);
    assert_exact(test, 16777216, 16777216);
}

static void permute_is_numpy_transpose(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_permute, TW_QS16, SHAPE(2, 2, 3));
    test.problem.params.permute = (tw_permute_params){.rank = 3, .perm = {2, 0, 1}};
    run_on(&test, REALS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    assert_stored(test, 0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11);
    assert_int_equal(test.problem.outputs[0].shape[0], 3);
}

// Each output element is the input element that tw_ref_sources names, or else border.
static void check_against_sources(trial *test) {
    const tw_tensor *input = &test->problem.inputs[0];
    const tw_tensor *output = &test->problem.outputs[0];
    for (size_t i = 0; i < tw_tensor_count(input); i++) {
        tw_ref_encode(input, (double)i + 1, &test->inputs[0], i);
    }
    run_trial(test);
    for (size_t i = 0; i < tw_tensor_count(output); i++) {
        size_t position[TW_MAX_RANK] = {0};
        for (size_t axis = output->rank, rest = i; axis-- > 0; rest /= output->shape[axis]) {
            position[axis] = rest % output->shape[axis];
        }
        tw_ref_region region;
        const bool moved = tw_ref_sources(&test->problem, position, 0, &region);
        size_t source = 0;
        for (size_t axis = 0; moved && axis < input->rank; axis++) {
            source = source * input->shape[axis] + region.begin[axis];
        }
        assert_true(tw_ref_decode(output, &test->out[0].stored, i) == (moved ? source + 1 : 0));
        assert_int_equal(test->out[0].flags[i] & MOVED, moved ? MOVED : 0);
    }
}

static void sources_agree_with_results(void **state) {
    (void)state;
    static const tw_type types[] = {TW_QU8, TW_F16, TW_S32};
    uint64_t seed = 1;
    for (size_t round = 0; round < 90; round++) {
        const uint32_t rank = 1 + (uint32_t)draw_below(&seed, 5);
        size_t shape[TW_MAX_RANK];
        tw_pad_params pad = {.count = 2 * rank};
        tw_permute_params permute = {.rank = rank};
        tw_reshape_params reshape = {.rank = rank + 1, .to = {1}};
        for (size_t axis = 0; axis < rank; axis++) {
            shape[axis] = 1 + draw_below(&seed, 3);
            pad.pads[2 * axis + draw_below(&seed, 2)] = round % 5 != axis;
            const size_t other = draw_below(&seed, axis + 1);
            permute.perm[axis] = permute.perm[other];
            permute.perm[other] = axis;
            reshape.to[rank - axis] = shape[axis];
        }
        const tw_op *const ops[] = {&tw_op_pad, &tw_op_permute, &tw_op_reshape};
        const tw_params params[] = {{.pad = pad}, {.permute = permute}, {.reshape = reshape}};
        for (size_t i = 0; i < TW_COUNT(ops); i++) {
            trial test = new_trial(ops[i], types[round % TW_COUNT(types)], rank, shape);
            test.problem.params = params[i];
            check_against_sources(&test);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copy_keeps_every_bit),
        cmocka_unit_test(pad_quantizes_its_value),
        cmocka_unit_test(pad_of_nothing_is_all_border),
        cmocka_unit_test(fill_is_exact_only_for_s32),
        cmocka_unit_test(permute_is_numpy_transpose),
        cmocka_unit_test(sources_agree_with_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
