#include "check.h"

#include <math.h>

static void types_have_sizes_and_ranges(void **state) {
    (void)state;
    const size_t sizes[] = {4, 2, 1, 1, 2, 4, 2, 1, 1, 2, 2, 1};
    assert_int_equal(TW_COUNT(sizes), TW_TYPE_COUNT);
    for (tw_type type = TW_F32; type < TW_TYPE_COUNT; type++) {
        assert_int_equal(tw_type_size(type), sizes[type]);
    }
    assert_true(tw_type_min(TW_QU8) == 0 && tw_type_max(TW_QU8) == 255);
    assert_true(tw_type_min(TW_QS8) == -128 && tw_type_max(TW_QS8) == 127);
    assert_true(tw_type_min(TW_QS16) == -32768 && tw_type_max(TW_QS16) == 32767);
    assert_true(tw_type_min(TW_S32) == INT32_MIN && tw_type_max(TW_S32) == INT32_MAX);
}

static void gaps_widen_strides_but_do_not_trail(void **state) {
    (void)state;
    tw_tensor tensor = TENSOR(TW_F16, 2, 3, 5);
    assert_sizes(tensor.strides, 30, 10, 2);
    assert_int_equal(tw_tensor_span(&tensor), 60);
    assert_true(tw_tensor_is_dense(&tensor));

    tw_tensor_set_gaps(&tensor, SIZES(7, 2, 1));
    assert_sizes(tensor.strides, 86, 24, 4);
    assert_int_equal(tw_tensor_count(&tensor), 30);
    assert_int_equal(tw_tensor_span(&tensor), 86 + 48 + 16 + 2);
    assert_false(tw_tensor_is_dense(&tensor));
    assert_ok(tw_tensor_check(&tensor));
}

static void strides_must_nest_and_align(void **state) {
    (void)state;
    tw_tensor tensor = TENSOR(TW_F32, 2, 1, 3);
    tensor.strides[1] = 1; // an axis of extent 1 is never stepped along
    assert_ok(tw_tensor_check(&tensor));
    assert_true(tw_tensor_is_dense(&tensor));
    tensor.strides[0] = 8;
    assert_invalid(tw_tensor_check(&tensor), "smaller than the axes inside");
    tensor.strides[0] = 14;
    assert_invalid(tw_tensor_check(&tensor), "multiple of the element size");
}

static void an_axis_of_0_empties_any_tensor(void **state) {
    (void)state;
    const tw_tensor tensor = TENSOR(TW_F32, SIZE_MAX, SIZE_MAX, 0);
    assert_int_equal(tw_tensor_count(&tensor), 0);
    assert_int_equal(tw_tensor_span(&tensor), 0);
    assert_ok(tw_tensor_check(&tensor));
}

static void overflowing_sizes_are_refused(void **state) {
    (void)state;
    const size_t half = (size_t)1 << 32;
    tw_tensor tensor = TENSOR(TW_F32, half, half); // the count would wrap to 0
    assert_int_equal(tw_tensor_count(&tensor), SIZE_MAX);
    assert_invalid(tw_tensor_check(&tensor), "address space");
    tensor = TENSOR(TW_F32, (size_t)1 << 62); // only the bytes would
    assert_invalid(tw_tensor_check(&tensor), "address space");
    tensor = TENSOR(TW_F32, ((size_t)1 << 61) - 1);
    assert_ok(tw_tensor_check(&tensor));
    tensor = TENSOR(TW_F32, 2, 2);
    tw_tensor_set_gaps(&tensor, SIZES(SIZE_MAX / 4));
    assert_invalid(tw_tensor_check(&tensor), "address space");
}

static void rank_and_type_are_checked(void **state) {
    (void)state;
    tw_tensor tensor = TENSOR(TW_F32, 1, 1, 1, 1, 1, 1, 1);
    assert_invalid(tw_tensor_check(&tensor), "rank 1 to 6");
    tensor.rank = 0;
    assert_invalid(tw_tensor_check(&tensor), "rank 1 to 6");
    tensor = TENSOR(TW_TYPE_COUNT, 1);
    assert_invalid(tw_tensor_check(&tensor), "unknown element type");
}

static tw_status check_encoding(tw_type type, float scale, int32_t zero_point) {
    const tw_tensor tensor = quantized(TENSOR(type, 2), scale, zero_point);
    return tw_tensor_check(&tensor);
}

static void quantization_has_limits(void **state) {
    (void)state;
    assert_ok(check_encoding(TW_QU8, 0x1p-30F, 255));
    assert_ok(check_encoding(TW_QS8, 0x1p30F, -128));
    assert_invalid(check_encoding(TW_QU8, 0x1.fffffep-31F, 0), "scale");
    assert_invalid(check_encoding(TW_QU8, 0x1.000002p30F, 0), "scale");
    assert_invalid(check_encoding(TW_QU8, NAN, 0), "scale");
    assert_invalid(check_encoding(TW_QU8, 1, -1), "zero point");
    assert_invalid(check_encoding(TW_QS8, 1, 128), "zero point");
    assert_invalid(check_encoding(TW_QS16, 1, 1), "symmetric");

    tw_tensor weights = TENSOR(TW_QS8, 2);
    weights.quantization.channel_scales = (const float[]){1, 0};
    assert_invalid(tw_tensor_check(&weights), "scale");
}

int tw_test_tensors(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_have_sizes_and_ranges),
        cmocka_unit_test(gaps_widen_strides_but_do_not_trail),
        cmocka_unit_test(strides_must_nest_and_align),
        cmocka_unit_test(an_axis_of_0_empties_any_tensor),
        cmocka_unit_test(overflowing_sizes_are_refused),
        cmocka_unit_test(rank_and_type_are_checked),
        cmocka_unit_test(quantization_has_limits),
    };
    return cmocka_run_group_tests_name("tensors", tests, NULL, NULL);
}
