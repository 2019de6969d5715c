#include "check.h"

// The format's definition, in floating point.
static double half_by_definition(unsigned half) {
    const int exponent = (int)(half >> 10) & 31;
    const double fraction = half & 1023;
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? INFINITY : NAN;
    }
    return half & 0x8000 ? -magnitude : magnitude;
}

static void every_half_decodes_and_comes_back(void **state) {
    (void)state;
    for (unsigned half = 0; half <= UINT16_MAX; half++) {
        const double real = tw_ref_half_to_double((uint16_t)half);
        assert_true(agree(real, half_by_definition(half), 0));
        assert_int_equal(tw_ref_double_to_half(real), isnan(real) ? 0x7e00 : half);
    }
}

// One double either side of a tie also shows rounding twice, by way of float.
static void every_tie_between_halves_goes_to_even(void **state) {
    (void)state;
    for (unsigned half = 0; half < 0x7c00; half++) {
        const double next = half == 0x7bff ? 65536 : half_by_definition(half + 1);
        const double tie = (half_by_definition(half) + next) / 2;
        assert_int_equal(tw_ref_double_to_half(tie), half + half % 2);
        assert_int_equal(tw_ref_double_to_half(-tie), 0x8000 | (half + half % 2));
        assert_int_equal(tw_ref_double_to_half(nextafter(tie, 0)), half);
        assert_int_equal(tw_ref_double_to_half(nextafter(tie, INFINITY)), half + 1);
    }
    assert_int_equal(tw_ref_double_to_half(DBL_MAX), 0x7c00);
    assert_int_equal(tw_ref_double_to_half(-DBL_TRUE_MIN), 0x8000);
}

static void integers_round_then_shift_then_saturate(void **state) {
    (void)state;
    static const struct {
        tw_type type;
        int32_t zero_point;
        double real, stored;
    } rows[] = {
        {TW_QU8, 1, 0.25, 1},         {TW_QU8, 1, 0.75, 3},         {TW_QU8, 1, -1, 0},
        {TW_QU8, 1, 1e300, 255},      {TW_QU8, 7, NAN, 7},          {TW_QS8, -3, -0.75, -5},
        {TW_QS8, -3, INFINITY, 127},  {TW_QS8, 3, -INFINITY, -128}, {TW_QS16, 0, 1.25, 2},
        {TW_QS16, 0, 16384, 32767},   {TW_QS16, 0, -1e10, -32768},  {TW_S32, 0, 16777217, 16777217},
        {TW_S32, 0, 3e9, 2147483647}, {TW_S32, 0, -3e9, -0x1p31},
    };
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_tensor tensor = tw_dense_tensor(rows[i].type, SHAPE(2));
        tensor.quantization = (tw_quantization){.scale = 0.5F, .zero_point = rows[i].zero_point};
        stored_values data;
        tw_ref_encode(&tensor, rows[i].real, &data, 1);
        tensor.quantization = (tw_quantization){.scale = 1};
        assert_true(tw_ref_decode(&tensor, &data, 1) == rows[i].stored);
    }
}

static void every_nan_is_stored_alike(void **state) {
    (void)state;
    trial test = new_trial(&tw_op_floor, TW_F32, SHAPE(2));
    test.inputs[0].u32[0] = 0xffc12345;
    test.inputs[0].u32[1] = 0x7fa00000;
    run_trial(&test);
    assert_int_equal(test.out[0].stored.u32[0], 0x7fc00000);
    assert_int_equal(test.out[0].stored.u32[1], 0x7fc00000);
}

static void weights_have_a_scale_per_channel(void **state) {
    (void)state;
    tw_tensor weights = tw_dense_tensor(TW_QS8, SHAPE(2, 2));
    weights.quantization.channel_scales = (const float[]){0.5F, 4};
    int8_t data[] = {1, 2, 3, 4};
    assert_true(tw_ref_decode(&weights, data, 1) == 1);
    assert_true(tw_ref_decode(&weights, data, 2) == 12);
    tw_ref_encode(&weights, -8, data, 3);
    assert_int_equal(data[3], -2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_decodes_and_comes_back),
        cmocka_unit_test(every_tie_between_halves_goes_to_even),
        cmocka_unit_test(integers_round_then_shift_then_saturate),
        cmocka_unit_test(every_nan_is_stored_alike),
        cmocka_unit_test(weights_have_a_scale_per_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
