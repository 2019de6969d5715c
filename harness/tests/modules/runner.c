// Right and wrong kernels for the module's ops.
#include "ops.h"

#include <string.h>
#include <twincheck/runner.h>

static void lookup(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const lookup_params *params = tw_params_of(&plan->problem);
    const size_t depth = plan->problem.inputs[0].shape[1];
    const float *table = tw_input_data(buffers, 0);
    const int32_t *ids = tw_input_data(buffers, 1);
    const float *bias = tw_input_data(buffers, 2);
    const float *residual = tw_input_data(buffers, 3);
    const float *gain = tw_input_data(buffers, 4);
    const uint8_t *tags = tw_input_data(buffers, 5);
    const uint16_t *seen = tw_input_data(buffers, 6);
    const int8_t *steps = tw_input_data(buffers, 7);
    float *rows = tw_output_data(buffers, 0);
    int32_t *total = tw_output_data(buffers, 1);
    uint8_t *swapped = tw_output_data(buffers, 2);
    int16_t *shifted = tw_output_data(buffers, 3);
    for (size_t n = 0; n < plan->problem.inputs[1].shape[0]; n++) {
        for (size_t d = 0; d < depth; d++) {
            rows[n * depth + d] = table[(size_t)ids[n] * depth + d] + (bias != NULL ? bias[d] : 0) +
                                  residual[n * depth + d] * *gain;
        }
        if (params->counts) {
            total[n] = seen[n] + 1;
        }
        swapped[2 * n] = tags[2 * n + 1];
        swapped[2 * n + 1] = tags[2 * n];
        shifted[n] = (int16_t)(steps[n] + params->shift);
    }
}

static void lookup_fifth_wrong(const tw_plan *plan, const tw_buffers *buffers,
                               const tw_window *window) {
    lookup(plan, buffers, window);
    if (plan->problem.inputs[1].shape[0] > 4) {
        ((int16_t *)tw_output_data(buffers, 3))[4]++;
    }
}

static void lookup_overread(const tw_plan *plan, const tw_buffers *buffers,
                            const tw_window *window) {
    lookup(plan, buffers, window);
    (void)((const volatile int8_t *)tw_input_data(buffers, 7))[plan->problem.inputs[7].shape[0]];
}

// Only `--explore` gets through these tests, which `volatile` keeps apart.
static void lookup_hidden(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    lookup(plan, buffers, window);
    const volatile lookup_params *params = tw_params_of(&plan->problem);
    const volatile tw_tensor *inputs = plan->problem.inputs;
    if (inputs[0].shape[0] == 53 && inputs[0].shape[1] == 71 && params->counts &&
        inputs[1].shape[0] == 19 && params->shift == 2) {
        ((int16_t *)tw_output_data(buffers, 3))[0]++;
    }
}

static void argmax(const tw_plan *plan, const tw_buffers *buffers, size_t depth, bool last) {
    for (size_t m = 0; m < plan->problem.inputs[0].shape[0]; m++) {
        const float *row = (const float *)buffers->inputs[0] + m * plan->problem.inputs[0].shape[1];
        size_t best = 0;
        for (size_t k = 1; k < depth; k++) {
            best = row[k] > row[best] || (last && row[k] == row[best]) ? k : best;
        }
        ((int32_t *)buffers->outputs[0])[m] = (int32_t)best;
    }
}

static void argmax_first(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    argmax(plan, buffers, plan->problem.inputs[0].shape[1], false);
}

static void argmax_last(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    argmax(plan, buffers, plan->problem.inputs[0].shape[1], true);
}

static void argmax_no_tail(const tw_plan *plan, const tw_buffers *buffers,
                           const tw_window *window) {
    (void)window;
    argmax(plan, buffers, plan->problem.inputs[0].shape[1] / 4 * 4, false);
}

static void widen(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const char *name = plan->kernel->name;
    const size_t depth = plan->problem.inputs[0].shape[1];
    const size_t copied = strcmp(name, "widen_short") == 0 && depth > 256 ? depth - 1 : depth;
    for (size_t m = 0; m < window->end[0]; m++) {
        uint8_t *row = (uint8_t *)buffers->outputs[0] + m * window->end[1];
        memcpy(row, (const uint8_t *)buffers->inputs[0] + m * depth, copied);
        row[0] ^= strcmp(name, "widen_wrong") == 0 && depth % 16 != 0;
    }
}

#define KERNEL(label, of, function)                                                                \
    &(const tw_kernel) {                                                                           \
        .name = (label), .op = &(of), .limits = TW_SIMPLE, .run = (function)                       \
    }

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {
        KERNEL("right_lookup", lookup_op, lookup),
        KERNEL("right_first", argmax_op, argmax_first),
        KERNEL("right_last", argmax_op, argmax_last),
        KERNEL("fifth_wrong", lookup_op, lookup_fifth_wrong),
        KERNEL("overread", lookup_op, lookup_overread),
        KERNEL("hidden", lookup_op, lookup_hidden),
        KERNEL("widen", widen_op, widen),
        KERNEL("widen_short", widen_op, widen),
        KERNEL("widen_wrong", widen_op, widen),
        KERNEL("no_tail", argmax_op, argmax_no_tail),
    };
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
