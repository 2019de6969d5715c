#include "check.h"

typedef union plan_memory {
    tw_plan plan;
    _Alignas(TW_ALIGNMENT) char bytes[sizeof(tw_plan) + 256];
} plan_memory;

static void count_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)plan;
    (void)window;
    ++*(int *)buffers->scratch;
}

static const tw_kernel counting = {.name = "counting", .op = &tw_op_copy, .run = count_call};

static tw_status decline_problem(const tw_problem *problem) {
    return tw_decline(problem->outputs[0].rank > 0 ? "complete" : "unfinished");
}

static tw_status decline_plan(tw_plan *plan, void *state) {
    (void)plan;
    (void)state;
    return tw_decline("too late");
}

static void kernels_decline_what_they_do_not_take(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 2, 3));
    tw_kernel kernel = counting;
    kernel.op = &tw_op_floor;
    assert_invalid(tw_validate(&kernel, &problem), "another op");
    kernel = counting;
    kernel.types = TW_BYTE_TYPES;
    assert_declined(tw_validate(&kernel, &problem), "type");
    kernel = counting;
    kernel.validate = decline_problem;
    assert_declined(tw_validate(&kernel, &problem), "complete");

    kernel = counting;
    kernel.limits = TW_DENSE_ONLY;
    assert_ok(tw_validate(&kernel, &problem));
    problem.outputs[0] = problem.inputs[0];
    problem.outputs[0].strides[0] = 16;
    assert_declined(tw_validate(&kernel, &problem), "dense");
    assert_ok(tw_validate(&counting, &problem));
}

static void newer_values_go_only_to_kernels_that_name_them(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_activation, TENSOR(TW_F32, 4));
    problem.params.activation.fn = TW_FN_GELU_TANH;
    static const char *const asking[] = {"fn=gelu_tanh", " rank=1\tfn=gelu|gelu_tanh|elu a=1"};
    static const char *const silent[] = {NULL,
                                         "",
                                         "fn",
                                         "fn=",
                                         "fn=gelu",
                                         "fn!=relu",
                                         "fn!=gelu_tanh",
                                         "xfn=gelu_tanh",
                                         "fn=gelu_tanhx",
                                         "fn=elu x=gelu_tanh"};
    for (size_t i = 0; i < TW_COUNT(asking); i++) {
        assert_ok(tw_validate(&(tw_kernel){.op = problem.op, .also = asking[i]}, &problem));
        assert_ok(tw_validate(&(tw_kernel){.op = problem.op, .where = asking[i]}, &problem));
    }
    for (size_t i = 0; i < TW_COUNT(silent); i++) {
        const tw_kernel kernel = {.op = problem.op, .where = silent[i], .also = silent[i]};
        assert_declined(tw_validate(&kernel, &problem), "`also`");
    }
}

static void a_newer_number_stays_at_its_default(void **state) {
    (void)state;
    static const tw_field field = {.name = "gain", .kind = TW_FIELD_FLOAT, .added = 1};
    static const float usual = 2;
    static const tw_op op = {.name = "amplify",
                             .types = TW_TYPE(TW_U8),
                             .fields = &field,
                             .field_count = 1,
                             .params_size = sizeof usual,
                             .default_params = &usual};
    tw_problem problem = problem_on(&op, TENSOR(TW_U8, 4));
    assert_ok(tw_validate(&(tw_kernel){.op = &op}, &problem));
    *(float *)tw_edit_params(&problem) = 0;
    assert_declined(tw_validate(&(tw_kernel){.op = &op}, &problem), "`also`");
    assert_ok(tw_validate(&(tw_kernel){.op = &op, .where = "gain<3"}, &problem));
}

static void only_a_successful_configure_edits_the_problem(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 2, 3));
    tw_kernel kernel = counting;
    kernel.configure = decline_plan;
    plan_memory memory;
    assert_declined(tw_configure(&kernel, &problem, &memory.plan), "too late");
    assert_int_equal(problem.outputs[0].rank, 0);
    assert_ok(tw_configure(&counting, &problem, &memory.plan));
    assert_sizes(problem.outputs[0].shape, 2, 3);
    assert_sizes(memory.plan.window.end, 2, 3);
}

static void run_gets_only_windows_that_it_takes(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 4));
    tw_kernel kernel = counting;
    plan_memory memory;
    int calls = 0;
    const tw_buffers buffers = {.scratch = &calls};
    const tw_window part = {1, {1}, {4}};
    assert_ok(tw_configure(&kernel, &problem, &memory.plan));
    assert_invalid(tw_run(&memory.plan, &buffers, &(tw_window){1, {1}, {5}}), "not inside");
    assert_ok(tw_run(&memory.plan, &buffers, &(tw_window){1, {2}, {2}}));
    assert_int_equal(calls, 0);
    assert_ok(tw_run(&memory.plan, &buffers, &part));
    assert_int_equal(calls, 1);

    kernel.limits = TW_WHOLE_WINDOW_ONLY;
    assert_ok(tw_configure(&kernel, &problem, &memory.plan));
    assert_declined(tw_run(&memory.plan, &buffers, &part), "whole window");
    assert_ok(tw_run(&memory.plan, &buffers, &memory.plan.window));
    assert_int_equal(calls, 2);
}

static tw_status prepare_state(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)plan;
    (void)buffers;
    *(int *)state += 5;
    return tw_ok();
}

static void release_state(void *state) {
    *(int *)state *= 2;
}

static void state_starts_as_zeros_and_reaches_each_hook(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 4));
    tw_kernel kernel = counting;
    kernel.state_size = sizeof(int);
    kernel.prepare = prepare_state;
    kernel.release = release_state;
    plan_memory memory;
    memset(&memory, 0xff, sizeof memory);
    assert_ok(tw_configure(&kernel, &problem, &memory.plan));
    assert_ok(tw_prepare(&memory.plan, &(tw_buffers){0}));
    tw_release(&memory.plan);
    const int *value = tw_plan_state(&memory.plan);
    assert_int_equal(*value, 10);
    assert_int_equal((uintptr_t)value % TW_ALIGNMENT, 0);
    assert_true((const char *)(value + 1) <= memory.bytes + tw_plan_size(&kernel));
}

static tw_status pad_output(tw_plan *plan, void *state) {
    (void)state;
    tw_request_padding(plan, TW_MAX_INPUTS, SIZES(1, 2), SIZES(3, 4));
    return tw_ok();
}

// A 2x3 tensor at row 1, column 2 of a 6x9 one.
static void padding_sets_strides_and_margins(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 2, 3));
    tw_kernel kernel = counting;
    kernel.configure = pad_output;
    plan_memory memory;
    assert_ok(tw_configure(&kernel, &problem, &memory.plan));
    const tw_margin margin = memory.plan.margins[TW_MAX_INPUTS];
    assert_sizes(problem.outputs[0].strides, 36, 4);
    assert_true(margin.requested);
    assert_int_equal(margin.before, (9 + 2) * 4);
    assert_int_equal(margin.after, (4 + 3 * 9) * 4);
    assert_false(memory.plan.margins[0].requested);
}

static void padding_an_empty_tensor_leaves_only_margins(void **state) {
    (void)state;
    tw_plan plan = {.problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 0, 3))};
    tw_request_padding(&plan, 0, SIZES(0, 2), SIZES(0, 1));
    assert_int_equal(plan.margins[0].before, 8);
    assert_int_equal(plan.margins[0].after, 0);

    // Here the first element would lie past the end of the padded tensor.
    tw_request_padding(&plan, 0, SIZES(1, 2), SIZES(0, 1));
    assert_int_equal(plan.margins[0].before, 24 + 8);
    assert_int_equal(plan.margins[0].after, 0);
}

static void no_types_are_all_of_a_users_op_and_the_first_of_ours(void **state) {
    (void)state;
    const tw_op own = {.name = "floor", .types = TW_F32_F16_BF16};
    assert_int_equal(tw_kernel_types(&(tw_kernel){.op = &own}), TW_F32_F16_BF16);
    assert_int_equal(tw_kernel_types(&(tw_kernel){.op = &tw_op_floor}), TW_FLOAT_TYPES);
}

static void gaps_fit_the_limits(void **state) {
    (void)state;
    static const struct {
        uint32_t limits;
        size_t alignment;
        size_t strides[3];
    } rows[] = {
        {0, 0, {148, 48, 8}},
        {TW_DENSE_ONLY, 0, {60, 20, 4}},
        {TW_DENSE_ROWS_ONLY, 0, {88, 28, 4}},
        {TW_ROW_GAPS_ONLY, 0, {84, 28, 4}},
        {TW_DENSE_ROWS_ONLY, 32, {128, 32, 4}},
    };
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_kernel kernel = counting;
        kernel.limits = rows[i].limits;
        kernel.alignment = rows[i].alignment;
        tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 2, 3, 5));
        tw_tensor_set_gaps(&problem.inputs[0], SIZES(1, 2, 1));
        assert_int_equal(tw_validate(&kernel, &problem).code == TW_DECLINED, i > 0);
        tw_fit_gaps(&kernel, &problem.inputs[0]);
        assert_memory_equal(problem.inputs[0].strides, rows[i].strides, sizeof rows[i].strides);
        assert_ok(tw_validate(&kernel, &problem));
    }
}

static void run_keeps_to_tiles_and_alignment(void **state) {
    (void)state;
    tw_problem problem = problem_on(&tw_op_copy, TENSOR(TW_F32, 5, 19));
    tw_kernel kernel = counting;
    kernel.alignment = 8;
    plan_memory memory;
    tw_plan *plan = &memory.plan;
    assert_ok(tw_configure(&kernel, &problem, plan));
    plan->tile[0] = TW_WHOLE_AXIS;
    plan->tile[1] = 8;
    _Alignas(8) int calls[2] = {0};
    const tw_buffers buffers = {.scratch = calls};
    for (uint32_t axis = 0; axis < 2; axis++) {
        const tw_window uneven = tw_window_part(&plan->window, axis, 0, 2);
        assert_declined(tw_run(plan, &buffers, &uneven), "tiles");
        size_t end = 0;
        for (size_t i = 0; i < 4; i++) {
            const tw_window part = tw_plan_part(plan, axis, i, 4);
            assert_int_equal(part.begin[axis], end);
            end = part.end[axis];
            assert_ok(tw_run(plan, &buffers, &part));
        }
        assert_int_equal(end, plan->window.end[axis]);
    }
    assert_int_equal(calls[0], 1 + 3);
    assert_declined(tw_run(plan, &(tw_buffers){.scratch = calls + 1}, &plan->window), "alignment");
}

int tw_test_kernels(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_types_are_all_of_a_users_op_and_the_first_of_ours),
        cmocka_unit_test(kernels_decline_what_they_do_not_take),
        cmocka_unit_test(newer_values_go_only_to_kernels_that_name_them),
        cmocka_unit_test(a_newer_number_stays_at_its_default),
        cmocka_unit_test(only_a_successful_configure_edits_the_problem),
        cmocka_unit_test(run_gets_only_windows_that_it_takes),
        cmocka_unit_test(state_starts_as_zeros_and_reaches_each_hook),
        cmocka_unit_test(padding_sets_strides_and_margins),
        cmocka_unit_test(padding_an_empty_tensor_leaves_only_margins),
        cmocka_unit_test(gaps_fit_the_limits),
        cmocka_unit_test(run_keeps_to_tiles_and_alignment),
    };
    return cmocka_run_group_tests_name("kernels", tests, NULL, NULL);
}
