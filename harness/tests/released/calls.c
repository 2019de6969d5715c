// Kernels, the reference and the NEON library, driven as in release 0.1.0. It is also C++20.
#include "expect.h"

#include <math.h>
#include <string.h>
#include <twincheck/neon.h>
#include <twincheck/ref.h>

// An op of the program's own: each row's sum of products, times beta. It borrows softmax's
// parameters.
static const tw_params dot_defaults = {.softmax = {.axis = -1, .beta = 0}};
static const tw_field dot_fields[] = {{.name = "axis",
                                       .help = "only the innermost",
                                       .kind = TW_FIELD_INT,
                                       .offset = offsetof(tw_params, softmax.axis),
                                       .min = -1,
                                       .max = -1}};

static void complete_dot(tw_params *params) {
    params->softmax.beta = params->softmax.beta == 0 ? 2 : params->softmax.beta;
}

static tw_status infer_dot(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    EXPECT(tw_same_shape(&outputs[0], &problem->inputs[0]));
    if (problem->inputs[0].rank != 2 || !tw_same_shape(&problem->inputs[0], &problem->inputs[1])) {
        return tw_invalid("two matrices of one shape");
    }
    outputs[0].rank = 1;
    return tw_ok();
}

static const tw_op dot_op = {
    .name = "dot",
    .summary = "sums of products",
    .types = TW_FLOAT_TYPES,
    .operands = TW_TWO_INPUTS,
    .moves_bits = false,
    .in_place = false,
    .fields = dot_fields,
    .field_count = TW_COUNT(dot_fields),
    .defaults = &dot_defaults,
    .complete = complete_dot,
    .infer = infer_dot,
};

static int releases;

static tw_status validate_dot(const tw_problem *problem) {
    return problem->inputs[0].shape[1] <= 4 ? tw_ok() : tw_decline("too deep");
}

static tw_status configure_dot(tw_plan *plan, void *state) {
    const size_t before[TW_MAX_RANK] = {1};
    const size_t after[TW_MAX_RANK] = {3};
    tw_request_padding(plan, TW_MAX_INPUTS, before, after);
    *(size_t *)state = plan->problem.inputs[0].shape[1];
    plan->packed_size = tw_tensor_span(&plan->problem.inputs[1]);
    plan->scratch_size = sizeof(float);
    return tw_ok();
}

static tw_status prepare_dot(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    EXPECT(state == tw_plan_state(plan));
    memcpy(buffers->packed, buffers->inputs[1], plan->packed_size);
    return tw_ok();
}

static void release_dot(void *state) {
    releases += *(size_t *)state == 3;
}

TW_BEGIN_C
static void run_dot(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t depth = *(const size_t *)tw_plan_state(plan);
    float *sum = (float *)buffers->scratch;
    for (size_t row = window->begin[0]; row < window->end[0]; row++) {
        *sum = 0;
        for (size_t i = row * depth; i < (row + 1) * depth; i++) {
            *sum += ((const float *)buffers->inputs[0])[i] * ((const float *)buffers->packed)[i];
        }
        ((float *)buffers->outputs[0])[row] = *sum * plan->problem.params.softmax.beta;
    }
}
TW_END_C

static const tw_kernel dot_kernel = {
    .name = "dot_f32",
    .op = &dot_op,
    .types = TW_TYPE(TW_F32),
    .features = 0,
    .limits = TW_DENSE_ONLY | TW_NOT_IN_PLACE,
    .where = "rank=2",
    .contract = {.tolerance = TW_STRICT,
                 .sums = TW_SUMS_EXACT,
                 .ties = TW_TIES_ANY,
                 .math = TW_MATH_F32,
                 .subnormals = TW_SUBNORMALS_KEEP,
                 .ulp = 4,
                 .slack = 16},
    .state_size = sizeof(size_t),
    .validate = validate_dot,
    .configure = configure_dot,
    .prepare = prepare_dot,
    .release = release_dot,
    .run = run_dot,
};

static tw_plan *new_plan(const tw_kernel *kernel) {
    return (tw_plan *)aligned_alloc(TW_ALIGNMENT, tw_align(tw_plan_size(kernel)));
}

static tw_problem on_matrices(const tw_op *op, tw_type type, size_t depth, size_t other_depth) {
    const size_t shapes[2][2] = {{2, depth}, {2, other_depth}};
    tw_problem problem = tw_new_problem(op);
    problem.inputs[0] = tw_dense_tensor(type, 2, shapes[0]);
    problem.inputs[1] = tw_dense_tensor(type, 2, shapes[1]);
    return problem;
}

static const float left[] = {1, 2, 3, 4, 5, 6};
static const float right[] = {1, 0, -1, 0.5F, 2, 0};

static void an_op_of_ones_own_refuses(void) {
    tw_problem problem = on_matrices(&dot_op, TW_F32, 3, 3);
    EXPECT(tw_validate(&dot_kernel, &problem).code == TW_OK);
    problem.params.softmax.axis = 0;
    EXPECT(tw_validate(&dot_kernel, &problem).code == TW_INVALID);
    problem = on_matrices(&dot_op, TW_F32, 3, 3);
    problem.inputs[1].rank = 0;
    EXPECT(tw_validate(&dot_kernel, &problem).code == TW_INVALID);
    problem = on_matrices(&dot_op, TW_F32, 3, 2);
    EXPECT(strcmp(tw_validate(&dot_kernel, &problem).reason, "two matrices of one shape") == 0);
    problem = on_matrices(&dot_op, TW_S32, 3, 3);
    EXPECT(tw_validate(&dot_kernel, &problem).code == TW_INVALID);
    problem = on_matrices(&dot_op, TW_F16, 3, 3);
    EXPECT(tw_validate(&dot_kernel, &problem).code == TW_DECLINED);
    problem = on_matrices(&dot_op, TW_F32, 5, 5);
    const tw_status status = tw_validate(&dot_kernel, &problem);
    EXPECT(status.code == TW_DECLINED && strcmp(status.reason, "too deep") == 0);
}

static void an_op_of_ones_own_runs(void) {
    tw_problem problem = on_matrices(&dot_op, TW_F32, 3, 3);
    tw_plan *plan = new_plan(&dot_kernel);
    EXPECT_OK(tw_configure(&dot_kernel, &problem, plan));
    EXPECT(plan->kernel == &dot_kernel && problem.outputs[0].rank == 1);
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        EXPECT(plan->margins[slot].requested == (slot == TW_MAX_INPUTS));
    }
    const tw_margin margin = plan->margins[TW_MAX_INPUTS];
    EXPECT(margin.before == 4 && margin.after == 12);

    float sums[6] = {0};
    __attribute__((aligned(TW_ALIGNMENT))) float memory[12];
    const tw_buffers buffers = {
        .inputs = {left, right}, .outputs = {sums + 1}, .packed = memory, .scratch = memory + 8};
    EXPECT_OK(tw_prepare(plan, &buffers));
    tw_window window = tw_window_part(&plan->window, 0, 1, 2);
    EXPECT_OK(tw_run(plan, &buffers, &window));
    EXPECT(sums[1] == 0 && sums[2] == 24);
    EXPECT_OK(tw_run(plan, &buffers, &plan->window));
    EXPECT(sums[1] == -4);
    window.end[0]++;
    EXPECT(tw_failed(tw_run(plan, &buffers, &window)));
    tw_release(plan);
    EXPECT(releases == 1);
    free(plan);
}

static void no_types_means_the_released_six(void) {
    const tw_kernel kernel = {.name = "copy", .op = &tw_op_copy, .types = 0, .run = run_dot};
    const size_t shape[] = {32};
    for (int type = 0; type < TW_TYPE_COUNT; type++) {
        tw_problem problem = tw_new_problem(&tw_op_copy);
        problem.inputs[0] = tw_dense_tensor((tw_type)type, 1, shape);
        problem.inputs[0].quantization.scale = 1;
        EXPECT(tw_failed(tw_validate(&kernel, &problem)) == (type > TW_S32));
    }
}

static void the_reference(void) {
    tw_problem problem = on_matrices(&tw_op_fully_connected, TW_F32, 3, 3);
    EXPECT_OK(tw_problem_complete(&problem));
    struct {
        tw_tensor outputs[TW_MAX_OUTPUTS];
        uint32_t next;
    } shapes;
    shapes.next = 77;
    tw_ref_shapes(&problem, shapes.outputs);
    EXPECT(tw_same_shape(&shapes.outputs[0], &problem.outputs[0]) && shapes.next == 77);
    EXPECT(shapes.outputs[1].rank == 0 && tw_ref_work(&problem) == 12);

    double exact[4];
    double bound[4];
    uint8_t flags[4];
    float stored[4];
    const tw_contract contract = {.tolerance = TW_STRICT};
    const void *const inputs[TW_MAX_INPUTS] = {left, right};
    const tw_ref_output outputs[TW_MAX_OUTPUTS] = {
        {.exact = exact, .bound = bound, .flags = flags, .stored = stored}};
    EXPECT(tw_ref_run(&problem, &contract, inputs, outputs));
    EXPECT(exact[1] == 4.5 && stored[3] == 12 && bound[1] >= 0 && bound[1] < 1e-5);
    EXPECT((flags[1] & (TW_REF_MOVED | TW_REF_NOT_JUDGED | TW_REF_OR_NAN)) == 0);
    EXPECT((TW_REF_EITHER_ZERO | TW_REF_NEVER_LOOSE | TW_REF_EXACT_MATH) == 0x34);

    const size_t position[TW_MAX_RANK] = {0, 1};
    tw_ref_region region;
    EXPECT(tw_ref_sources(&problem, position, 1, &region));
    EXPECT(region.begin[0] == 1 && region.count[0] == 1);
    EXPECT(region.count[1] == 3 && region.step[1] == 1);

    tw_tensor bytes = tw_dense_tensor(TW_QU8, 1, problem.outputs[0].shape);
    bytes.quantization.scale = 0.5F;
    bytes.quantization.zero_point = 10;
    uint8_t data[2] = {0};
    tw_ref_encode(&bytes, 1.25, data, 1);
    EXPECT(data[1] == 12 && tw_ref_decode(&bytes, data, 1) == 1);
    EXPECT(tw_ref_double_to_half(-1.5) == 0xbe00 && tw_ref_half_to_double(1) == ldexp(1, -24));
}

static void neon_dispatch(uint32_t features) {
    tw_problem problem = on_matrices(&tw_op_add, TW_F32, 3, 3);
    const tw_kernel *kernel = NULL;
    EXPECT_OK(tw_neon_select(&problem, features, &kernel));
    EXPECT(kernel->op == &tw_op_add && (kernel->features & ~features) == 0);
    size_t listed = 0;
    for (size_t i = 0; i < tw_neon_kernel_count; i++) {
        listed += tw_neon_kernels[i] == kernel;
    }
    EXPECT(listed == 1);

    float sums[6];
    const tw_buffers buffers = {.inputs = {left, right}, .outputs = {sums}};
    tw_plan *plan = new_plan(kernel);
    EXPECT_OK(tw_configure(kernel, &problem, plan));
    EXPECT_OK(tw_prepare(plan, &buffers));
    EXPECT_OK(tw_run(plan, &buffers, &plan->window));
    EXPECT(sums[0] == 2 && sums[3] == 4.5F && sums[5] == 6);
    tw_release(plan);
    free(plan);
}

int main(void) {
    an_op_of_ones_own_refuses();
    an_op_of_ones_own_runs();
    no_types_means_the_released_six();
    the_reference();
    neon_dispatch(tw_cpu_features());
    neon_dispatch(0);
    return 0;
}
