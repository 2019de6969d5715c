// Runs the reference on small problems, and compares its results with values worked out apart.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <twincheck/ref.h>

enum { CAPACITY = 2048 }; // elements in any tensor of a test

// Lists: each expands to a count and a pointer.
#define SHAPE(...) TW_COUNT(((const size_t[]){__VA_ARGS__})), ((const size_t[]){__VA_ARGS__})
#define REALS(...) TW_COUNT(((const double[]){__VA_ARGS__})), ((const double[]){__VA_ARGS__})

#define UNIT 0x1p-24
#define UNDERFLOW 0x1p-149

typedef union stored_values {
    float f32[CAPACITY];
    uint32_t u32[CAPACITY];
    int32_t s32[CAPACITY];
    uint16_t u16[CAPACITY];
    int16_t s16[CAPACITY];
    uint8_t u8[CAPACITY];
    int8_t s8[CAPACITY];
} stored_values;

typedef struct results {
    double exact[CAPACITY], bound[CAPACITY];
    uint8_t flags[CAPACITY];
    stored_values stored;
} results;

typedef struct trial {
    tw_problem problem;
    tw_contract contract;
    stored_values inputs[TW_INPUT_LIMIT];
    results out[TW_OUTPUT_LIMIT];
} trial;

// A problem whose subject has this type and shape, and a scale of 1.
static inline trial new_trial(const tw_op *op, tw_type type, uint32_t rank, const size_t *shape) {
    trial made = {.problem = tw_new_problem(op)};
    tw_tensor *subject =
        op->operands == TW_NO_INPUT ? &made.problem.outputs[0] : &made.problem.inputs[0];
    *subject = tw_dense_tensor(type, rank, shape);
    subject->quantization.scale = 1;
    return made;
}

static inline void set_input(trial *test, size_t input, size_t count, const double *reals) {
    assert_int_equal(count, tw_tensor_count(&test->problem.inputs[input]));
    for (size_t i = 0; i < count; i++) {
        tw_ref_encode(&test->problem.inputs[input], reals[i], &test->inputs[input], i);
    }
}

// Completes the problem, checks that the reference finds the same shapes, and computes.
static inline void run_trial(trial *test) {
    assert_string_equal(tw_problem_complete(&test->problem).reason, "");
    tw_tensor shapes[TW_MAX_OUTPUTS];
    tw_ref_shapes(&test->problem, shapes);
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        assert_true(tw_same_shape(&shapes[i], &test->problem.outputs[i]));
        assert_int_equal(shapes[i].type, test->problem.outputs[i].type);
    }
    tw_ref_output outputs[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        assert_in_range(tw_tensor_count(&test->problem.outputs[i]), 0, CAPACITY);
        results *out = &test->out[i];
        outputs[i] = (tw_ref_output){out->exact, out->bound, out->flags, &out->stored};
    }
    const void *inputs[TW_INPUT_LIMIT];
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        inputs[i] = &test->inputs[i];
    }
    assert_true(tw_ref_run(&test->problem, &test->contract, inputs, outputs));
}

static inline void run_on(trial *test, size_t count, const double *reals) {
    set_input(test, 0, count, reals);
    run_trial(test);
}

// Equal to within a share. Zeros must have one sign, and NaN matches NaN.
static inline bool agree(double found, double expected, double share) {
    if (isnan(expected) || isnan(found)) {
        return isnan(expected) && isnan(found);
    }
    if (expected == 0 || isinf(expected)) {
        return found == expected && !signbit(found) == !signbit(expected);
    }
    return fabs(found - expected) <= share * fabs(expected);
}

static inline void check_list(const double *found, size_t count, const double *expected,
                              double share, int line) {
    for (size_t i = 0; i < count; i++) {
        if (!agree(found[i], expected[i], share)) {
            fail_msg("line %d, element %zu: %.17g, not %.17g", line, i, found[i], expected[i]);
        }
    }
}

static inline void check_stored(const trial *test, size_t output, size_t count,
                                const double *expected, int line) {
    tw_tensor raw = test->problem.outputs[output];
    raw.quantization = (tw_quantization){.scale = 1};
    assert_int_equal(count, tw_tensor_count(&raw));
    double found[CAPACITY];
    for (size_t i = 0; i < count; i++) {
        found[i] = tw_ref_decode(&raw, &test->out[output].stored, i);
    }
    check_list(found, count, expected, 0, line);
}

static inline void check_flags(const results *out, size_t count, const double *expected, int line) {
    double found[CAPACITY];
    for (size_t i = 0; i < count; i++) {
        found[i] = out->flags[i];
    }
    check_list(found, count, expected, 0, line);
}

// These check the first elements of output 0; assert_stored and assert_indices check them all.
// Bounds are given to first order in u.
#define assert_exact(test, ...) check_list((test).out[0].exact, REALS(__VA_ARGS__), 1e-12, __LINE__)
#define assert_bounds(test, ...) check_list((test).out[0].bound, REALS(__VA_ARGS__), 1e-6, __LINE__)
#define assert_flags(test, ...) check_flags(&(test).out[0], REALS(__VA_ARGS__), __LINE__)
#define assert_stored(test, ...) check_stored(&(test), 0, REALS(__VA_ARGS__), __LINE__)
#define assert_indices(test, ...) check_stored(&(test), 1, REALS(__VA_ARGS__), __LINE__)

// A number below `limit`, from a seeded linear congruential generator.
static inline size_t draw_below(uint64_t *seed, size_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}
