// The library as a caller sees it: select, configure, run. The harness tests the arithmetic.
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <twincheck/neon.h>

enum { ROWS = 2, COLUMNS = 3 };

static tw_problem new_problem(const tw_op *op, tw_type type) {
    tw_problem problem = tw_new_problem(op);
    problem.inputs[0] = tw_dense_tensor(type, 2, (const size_t[]){ROWS, COLUMNS});
    return problem;
}

static const tw_kernel *select_for(const tw_problem *problem, uint32_t features) {
    const tw_kernel *kernel = NULL;
    assert_int_equal(tw_neon_select(problem, features, &kernel).code, TW_OK);
    return kernel;
}

static tw_plan *new_plan(tw_problem *problem) {
    const tw_kernel *kernel = select_for(problem, tw_cpu_features());
    tw_plan *plan = aligned_alloc(TW_ALIGNMENT, tw_plan_size(kernel));
    assert_non_null(plan);
    assert_int_equal(tw_configure(kernel, problem, plan).code, TW_OK);
    return plan;
}

static void free_plan(tw_plan *plan) {
    tw_release(plan);
    free(plan);
}

static void dispatch_honours_the_feature_mask(void **state) {
    (void)state;
    const tw_problem problem = new_problem(&tw_op_floor, TW_F16);
    assert_string_equal(select_for(&problem, TW_CPU_FP16)->name, "floor_f16_fp16");
    assert_string_equal(select_for(&problem, UINT32_MAX)->name, "floor_f16_fp16");
    assert_string_equal(select_for(&problem, ~(uint32_t)TW_CPU_FP16)->name, "floor_f16");
    assert_string_equal(select_for(&problem, 0)->name, "floor_f16");
}

static void dispatch_passes_over_kernels_that_decline(void **state) {
    (void)state;
    tw_problem problem = new_problem(&tw_op_activation, TW_F16);
    problem.params.activation.fn = TW_FN_TANH;
    assert_string_equal(select_for(&problem, UINT32_MAX)->name, "activation_ulp_f16");
}

static void dispatch_refuses_an_invalid_problem(void **state) {
    (void)state;
    const tw_problem problem = new_problem(&tw_op_floor, TW_S32);
    const tw_kernel *kernel = tw_neon_kernels[0];
    assert_int_equal(tw_neon_select(&problem, UINT32_MAX, &kernel).code, TW_INVALID);
    assert_null(kernel);
}

static const char *select_math(const tw_problem *problem, uint32_t features, tw_math math) {
    const tw_kernel *kernel = NULL;
    assert_int_equal(tw_neon_select_math(problem, features, math, &kernel).code, TW_OK);
    return kernel->name;
}

static void products_in_half_precision_must_be_asked_for(void **state) {
    (void)state;
#ifndef __aarch64__
    skip();
#endif
    tw_problem problem = new_problem(&tw_op_fully_connected, TW_F16);
    problem.inputs[1] = problem.inputs[0];
    assert_string_equal(select_for(&problem, TW_CPU_FP16)->name, "fully_connected_float");
    assert_string_equal(select_math(&problem, TW_CPU_FP16, TW_MATH_F16),
                        "fully_connected_f16_fp16");
    assert_string_equal(select_math(&problem, 0, TW_MATH_F16), "fully_connected_float");

    problem.inputs[0].type = problem.inputs[1].type = TW_BF16;
    assert_string_equal(select_for(&problem, TW_CPU_BF16)->name, "fully_connected_bf16_bfmmla");
    assert_string_equal(select_math(&problem, TW_CPU_BF16, TW_MATH_F32), "fully_connected_float");
}

static void kernel_names_are_unique(void **state) {
    (void)state;
    for (size_t i = 0; i < tw_neon_kernel_count; i++) {
        for (size_t j = 0; j < i; j++) {
            assert_string_not_equal(tw_neon_kernels[i]->name, tw_neon_kernels[j]->name);
        }
    }
}

static void configure_fills_in_an_empty_output(void **state) {
    (void)state;
    tw_problem problem = new_problem(&tw_op_add, TW_F16);
    problem.inputs[1] = tw_dense_tensor(TW_F16, 3, (const size_t[]){5, 1, 1});
    tw_plan *plan = new_plan(&problem);
    const size_t shape[] = {5, ROWS, COLUMNS};
    const size_t strides[] = {12, 6, 2};
    assert_int_equal(problem.outputs[0].type, TW_F16);
    assert_int_equal(problem.outputs[0].rank, 3);
    assert_memory_equal(problem.outputs[0].shape, shape, sizeof shape);
    assert_memory_equal(problem.outputs[0].strides, strides, sizeof strides);
    assert_memory_equal(plan->window.end, shape, sizeof shape);
    free_plan(plan);
}

static void run_keeps_to_its_window(void **state) {
    (void)state;
    tw_problem problem = new_problem(&tw_op_floor, TW_F32);
    tw_plan *plan = new_plan(&problem);
    const float input[ROWS * COLUMNS] = {0.5F, 1.5F, 2.5F, -0.5F, -1.5F, -2.5F};
    const float before[ROWS * COLUMNS] = {9, 9, 9, 9, 9, 9};
    float output[ROWS * COLUMNS];
    memcpy(output, before, sizeof output);
    const tw_buffers buffers = {.inputs = {input}, .outputs = {output}};

    const tw_window refused[] = {
        {.rank = 2, .end = {ROWS, COLUMNS + 1}},
        {.rank = 2, .begin = {ROWS, 0}, .end = {ROWS + 1, COLUMNS}},
        {.rank = 1, .end = {ROWS}},
    };
    for (size_t i = 0; i < TW_COUNT(refused); i++) {
        assert_int_equal(tw_run(plan, &buffers, &refused[i]).code, TW_INVALID);
        assert_memory_equal(output, before, sizeof output);
    }

    const tw_window last_columns = {.rank = 2, .begin = {0, 1}, .end = {ROWS, COLUMNS}};
    const float after[ROWS * COLUMNS] = {9, 1, 2, 9, -2, -3};
    assert_int_equal(tw_run(plan, &buffers, &last_columns).code, TW_OK);
    assert_memory_equal(output, after, sizeof output);
    free_plan(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dispatch_honours_the_feature_mask),
        cmocka_unit_test(dispatch_passes_over_kernels_that_decline),
        cmocka_unit_test(dispatch_refuses_an_invalid_problem),
        cmocka_unit_test(products_in_half_precision_must_be_asked_for),
        cmocka_unit_test(kernel_names_are_unique),
        cmocka_unit_test(configure_fills_in_an_empty_output),
        cmocka_unit_test(run_keeps_to_its_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
