// The intervals of tw_real hold what float32 arithmetic gives, and little else.
#include "check.h"

#include <twincheck/real.h>

static const tw_ref_job job = {
    .precision = {
        .unit = UNIT, .underflow = UNDERFLOW, .least_normal = FLT_MIN, .largest = FLT_MAX}};

// One number, as a kernel has it and as the reference does.
typedef struct twin {
    float kernel;
    tw_real real;
} twin;

static twin draw_number(uint64_t *seed) {
    static const float special[] = {0, 1, -1, INFINITY, -INFINITY, NAN, FLT_MAX, 0x1p-149F};
    const int spread = draw_below(seed, 4) == 0 ? 120 : 4;
    const int exponent = (int)draw_below(seed, 2 * (size_t)spread) - spread - 23;
    const float usual = ldexpf((float)draw_below(seed, 1 << 25) - 0x1p24F, exponent);
    const float x = draw_below(seed, 12) == 0 ? special[draw_below(seed, 8)] : usual;
    return (twin){x, tw_constant(&job, x)};
}

static twin draw_step(uint64_t *seed, twin a, twin b) {
    const float x = a.kernel;
    const float y = b.kernel;
    switch (draw_below(seed, 14)) {
    case 0:
        return (twin){x + y, tw_add(a.real, b.real)};
    case 1:
        return (twin){x - y, tw_sub(a.real, b.real)};
    case 2:
        return (twin){x * y, tw_mul(a.real, b.real)};
    case 3:
        return (twin){fmaf(x, y, x), tw_add(tw_mul(a.real, b.real), a.real)};
    case 4:
        return (twin){x / y, tw_div(a.real, b.real)};
    case 5:
        return (twin){x * (1 / y), tw_div(a.real, b.real)};
    case 6:
        return (twin){sqrtf(fabsf(x)), tw_sqrt(tw_abs(a.real))};
    case 7:
        return (twin){expf(x), tw_exp(a.real)};
    case 8:
        return (twin){logf(x), tw_log(a.real)};
    case 9:
        return (twin){1 / (1 + expf(-x)), tw_logistic(a.real)};
    case 10:
        return (twin){tanhf(x), tw_tanh(a.real)};
    case 11:
        return (twin){sinf(x), tw_sin(a.real)};
    case 12:
        return (twin){roundf(x), tw_round(a.real)};
    default:
        return (twin){isnan(x) || x > y ? x : y, tw_max(a.real, b.real)};
    }
}

static void any_formula_in_float32_stays_in_its_interval(void **state) {
    (void)state;
    enum { FORMULAS = 20000, STEPS = 4 };
    uint64_t seed = 1;
    size_t narrow = 0;
    for (size_t formula = 0; formula < FORMULAS; formula++) {
        twin x = draw_number(&seed);
        for (size_t step = 0; step < STEPS && x.real.origin != TW_UNKNOWN; step++) {
            const twin y = draw_number(&seed);
            x = draw_below(&seed, 2) == 0 ? draw_step(&seed, x, y) : draw_step(&seed, y, x);
            const bool holds = isnan(x.real.value)
                                   ? isnan(x.kernel)
                                   : x.real.low <= x.kernel && x.kernel <= x.real.high;
            if (!holds && x.real.origin != TW_UNKNOWN) {
                fail_msg("formula %zu: %a is outside %a to %a", formula, x.kernel, x.real.low,
                         x.real.high);
            }
        }
        narrow += x.real.origin != TW_UNKNOWN &&
                  x.real.high - x.real.low <= 100 * UNIT * fabs(x.real.value);
    }
    assert_true(narrow > FORMULAS / 2);
}

static void exact_steps_round_nothing(void **state) {
    (void)state;
    const tw_real x = tw_div(tw_mul(tw_constant(&job, 3), tw_constant(&job, 5)), tw_exact(4));
    assert_true(x.low == 3.75 && x.high == 3.75);
    const tw_real third = tw_constant(&job, 1.0 / 3);
    assert_true(agree(third.high - third.low, 2 * UNIT / 3, 1e-6));
}

static void cancelling_keeps_the_error_of_the_terms(void **state) {
    (void)state;
    const tw_real big = tw_constant(&job, 0x1p30);
    const tw_real x = tw_sub(tw_add(big, tw_exact(1)), big);
    assert_true(x.value == 1 && x.low < 0 && x.high < 70);
}

static void what_may_overflow_or_divide_by_zero_is_not_judged(void **state) {
    (void)state;
    const tw_real huge = tw_constant(&job, 0x1p100);
    assert_int_equal(tw_div(tw_square(huge), huge).origin, TW_UNKNOWN);
    assert_int_equal(tw_div(huge, tw_sub(tw_add(huge, tw_exact(1)), huge)).origin, TW_UNKNOWN);
    assert_int_equal(tw_mul(tw_not_judged(), tw_exact(0)).origin, TW_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_formula_in_float32_stays_in_its_interval),
        cmocka_unit_test(exact_steps_round_nothing),
        cmocka_unit_test(cancelling_keeps_the_error_of_the_terms),
        cmocka_unit_test(what_may_overflow_or_divide_by_zero_is_not_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
