// Right kernels that a run could pass without checking, for test_accounting.py.
#include <math.h>
#include <stdio.h>
#include <twincheck/ops.h>
#include <twincheck/runner.h>

enum { SHAPES = 12 };

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const float *input = buffers->inputs[0];
    float *output = buffers->outputs[0];
    for (size_t i = 0; i < tw_tensor_count(&plan->problem.outputs[0]); i++) {
        output[i] = floorf(input[i]);
    }
}

static tw_status take_none(const tw_problem *problem) {
    (void)problem;
    return tw_decline("not implemented");
}

static tw_status take_empty(const tw_problem *problem) {
    return tw_tensor_count(&problem->inputs[0]) == 0 ? tw_ok() : tw_decline("has elements");
}

static tw_status take_few(const tw_problem *problem) {
    return tw_tensor_count(&problem->inputs[0]) % 16 == 5 ? tw_ok() : tw_decline("another tail");
}

#define FLOOR .op = &tw_op_floor, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE, .run = run

static const tw_kernel table[] = {
    {.name = "plain", FLOOR},
    {.name = "choosy", FLOOR, .validate = take_few},
    {.name = "matrices", FLOOR, .where = "rank=2"},
    {.name = "dot_product", FLOOR, .features = TW_CPU_DOTPROD},
    {.name = "contradictory", FLOOR, .where = "rank=1 shape=2x2"},
    {.name = "declining", FLOOR, .validate = take_none},
    {.name = "empty", FLOOR, .validate = take_empty},
    {.name = "futuristic", FLOOR, .features = 1U << 30},
};

int main(int argc, char **argv) {
    static struct {
        char name[16], where[16];
        tw_kernel kernel;
    } sized[SHAPES];
    const tw_kernel *kernels[TW_COUNT(table) + SHAPES];
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[count++] = &table[i];
    }
    for (int i = 0; i < SHAPES; i++) {
        snprintf(sized[i].name, sizeof sized[i].name, "sized_%d", i + 1);
        snprintf(sized[i].where, sizeof sized[i].where, "shape=%d", i + 1);
        sized[i].kernel = (tw_kernel){.name = sized[i].name, FLOOR, .where = sized[i].where};
        kernels[count++] = &sized[i].kernel;
    }
    return tw_runner_main(argc, argv, kernels, count);
}
