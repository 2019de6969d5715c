// What the tests of ops/ share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <twincheck/kernel.h>

// A list of sizes, and its length.
#define SIZES(...) ((const size_t[TW_MAX_ITEMS]){__VA_ARGS__})
#define LENGTH(...) ((uint32_t)TW_COUNT(((const size_t[]){__VA_ARGS__})))

#define TENSOR(type, ...) tw_dense_tensor(type, LENGTH(__VA_ARGS__), SIZES(__VA_ARGS__))

#define assert_sizes(array, ...)                                                                   \
    assert_memory_equal(array, SIZES(__VA_ARGS__), LENGTH(__VA_ARGS__) * sizeof(size_t))
#define assert_ok(status) assert_true(has_status(status, TW_OK, ""))
#define assert_invalid(status, words) assert_true(has_status(status, TW_INVALID, words))
#define assert_declined(status, words) assert_true(has_status(status, TW_DECLINED, words))

static inline bool has_status(tw_status status, tw_code code, const char *words) {
    const bool matches = status.code == code && strstr(status.reason, words) != NULL;
    if (!matches) {
        print_error("got status %d: %s\n", status.code, status.reason);
    }
    return matches;
}

static inline tw_tensor quantized(tw_tensor tensor, float scale, int32_t zero_point) {
    tensor.quantization = (tw_quantization){.scale = scale, .zero_point = zero_point};
    return tensor;
}

static inline tw_problem problem_on(const tw_op *op, tw_tensor input) {
    tw_problem problem = tw_new_problem(op);
    problem.inputs[0] = input;
    return problem;
}

// Completes a copy, so that a test can go on editing the problem.
static inline tw_status try_problem(const tw_problem *problem) {
    tw_problem copy = *problem;
    return tw_problem_complete(&copy);
}

// Each returns how many of its tests failed.
int tw_test_fields(void);
int tw_test_kernels(void);
int tw_test_ops(void);
int tw_test_problems(void);
int tw_test_rules(void);
int tw_test_shapes(void);
int tw_test_tensors(void);
int tw_test_windows(void);
