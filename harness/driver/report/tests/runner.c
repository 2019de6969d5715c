// Kernels whose failures are known exactly, for tests of reports, shards, links and --known.
#include <math.h>
#include <stdio.h>
#include <twincheck/ops.h>
#include <twincheck/runner.h>

// Markup, shell, terminal and printf syntax, a line that looks like a result, and characters that
// XML forbids.
#define HOSTILE                                                                                    \
    "<script>alert(1)</script>]]>&amp;\"' $(false)`false` -- #*,[%s\x1b[31m\x01\r\n"               \
    "9 passed \xc2\x9b\xe2\x80\xae\xef\xbf\xbf\xc3\xa9"

static size_t count_of(const tw_plan *plan) {
    return tw_tensor_count(&plan->problem.outputs[0]);
}

static void apply(const tw_plan *plan, const tw_buffers *buffers, float (*function)(float)) {
    const float *input = buffers->inputs[0];
    float *output = buffers->outputs[0];
    for (size_t i = 0; i < count_of(plan); i++) {
        output[i] = function(input[i]);
    }
}

static void run_right(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    apply(plan, buffers, floorf);
}

static void run_chatty(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    printf("debug: %zu elements\n", count_of(plan));
    fflush(stdout);
    run_right(plan, buffers, window);
}

static void run_truncating(const tw_plan *plan, const tw_buffers *buffers,
                           const tw_window *window) {
    (void)window;
    apply(plan, buffers, truncf);
}

// Wrong values at ranks 1 and 2, and nothing written at rank 3.
static void run_two_kinds(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    if (window->rank != 3) {
        apply(plan, buffers, window->rank < 3 ? ceilf : floorf);
    }
}

static tw_status decline_rank_two(const tw_problem *problem) {
    return problem->inputs[0].rank == 2 ? tw_decline(HOSTILE "\xff") : tw_ok();
}

// Four times the allowed error of 8 * 2^-24.
static float logistic_too_high(float x) {
    return (float)(1 / (1 + exp(-(double)x)) + 0x1p-19);
}

static void run_inexact(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    apply(plan, buffers, logistic_too_high);
}

static void run_biased(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_quantization to = plan->problem.outputs[0].quantization;
    const float *input = buffers->inputs[0];
    uint8_t *output = buffers->outputs[0];
    for (size_t i = 0; i < count_of(plan); i++) {
        output[i] = (uint8_t)fmin(fmax(floor((double)input[i] / to.scale) + to.zero_point, 0), 255);
    }
}

#define F32(operation) .op = &(operation), .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE

static const tw_kernel table[] = {
    {.name = "right", F32(tw_op_floor), .run = run_right},
    {.name = "chatty", F32(tw_op_floor), .run = run_chatty},
    {.name = "truncating", F32(tw_op_floor), .run = run_truncating},
    {.name = "two_kinds", F32(tw_op_floor), .run = run_two_kinds},
    {.name = "hostile" HOSTILE,
     F32(tw_op_floor),
     .validate = decline_rank_two,
     .run = run_truncating},
    {.name = "latin1_\xe9", F32(tw_op_floor), .run = run_truncating},
    {.name = "inexact", F32(tw_op_activation), .where = "fn=logistic", .run = run_inexact},
    {.name = "biased",
     F32(tw_op_convert),
     .where = "out_type=qu8",
     .contract.tolerance = TW_LOOSE,
     .run = run_biased},
};

int main(int argc, char **argv) {
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(table));
}
