// Kernels with two faults at once, for test_excuses.py. KIND has a fault of that kind in every case
// that can show it. KIND+value also gives a wrong first element in tensors of more than 100.
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <twincheck/ops.h>
#include <twincheck/runner.h>

typedef struct call {
    volatile float *in, *out, *scratch;
    size_t count;
    uint32_t rank;
} call;

static void abi(const call *at) {
    (void)at;
    fesetround(FE_UPWARD);
}

static void overread(const call *at) {
    (void)at->in[at->count];
}

static void underread(const call *at) {
    (void)at->in[-1];
}

static void overwrite(const call *at) {
    at->out[at->count] = 0;
}

static void underwrite(const call *at) {
    at->out[-1] = 0;
}

static void input_write(const call *at) {
    at->in[at->count - 1] = 1;
}

static void poison(const call *at) {
    at->out[at->count - 1] = at->scratch[0] * 2;
}

static void unwritten(const call *at) {
    (void)at; // see run
}

static void hang(const call *at) {
    for (volatile uint32_t rank = at->rank; rank == 1;) {
    }
}

static void slow(const call *at) {
    for (const clock_t start = clock(); at->rank == 1 && clock() - start < CLOCKS_PER_SEC / 8;) {
    }
}

// Only in the second run, where tensors start on a page.
static void crash(const call *at) {
    if ((uintptr_t)at->in % 4096 == 0) {
        abort();
    }
}

static const struct fault {
    const char *name;
    void (*commit)(const call *at);
} faults[] = {
    {"abi", abi},
    {"overread", overread},
    {"underread", underread},
    {"overwrite", overwrite},
    {"underwrite", underwrite},
    {"input_write", input_write},
    {"poison", poison},
    {"unwritten", unwritten},
    {"hang", hang},
    {"slow", slow},
    {"crash", crash},
};

static tw_kernel table[2 * TW_COUNT(faults)];

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = sizeof(float);
    return tw_ok();
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t index = (size_t)(plan->kernel - table);
    const struct fault *fault = &faults[index / 2];
    const call at = {(float *)buffers->inputs[0], buffers->outputs[0], buffers->scratch,
                     tw_tensor_count(&plan->problem.outputs[0]), window->rank};
    for (size_t i = 0; i < at.count - (fault->commit == unwritten); i++) {
        at.out[i] = floorf(at.in[i]);
    }
    if (index % 2 == 1 && at.count > 100) {
        at.out[0] = 0.5F;
    }
    fault->commit(&at);
}

int main(int argc, char **argv) {
    static char names[TW_COUNT(table)][32];
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        snprintf(names[i], sizeof names[i], "%s%s", faults[i / 2].name, i % 2 == 1 ? "+value" : "");
        table[i] = (tw_kernel){.name = names[i],
                               .op = &tw_op_floor,
                               .types = TW_TYPE(TW_F32),
                               .limits = TW_DENSE_ONLY | TW_WHOLE_WINDOW_ONLY,
                               .configure = configure,
                               .run = run};
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(table));
}
