// A runner for the tests of bench. PRETEND_HARDWARE makes it deny that it is emulated.
#include <stddef.h>
#include <twincheck/runner.h>

_Static_assert(offsetof(tw_buffers, outputs) == 24 && offsetof(tw_window, end) == 56,
               "loops.S has these offsets");

// In loops.S.
void tw_copy_loop(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
void tw_copy_detour(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

#ifdef PRETEND_HARDWARE
#include "runner/measure.h"

// The linker then leaves the library's definition out.
bool tw_is_emulated(void) {
    return false;
}
#endif

enum { SPINS = 10000 };

static void spin(void) {
    for (volatile int i = 0; i < SPINS; i++) {
    }
}

static tw_status decline(const tw_problem *problem) {
    (void)problem;
    return tw_decline("not today");
}

static tw_status prepare_slowly(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)plan, (void)state, (void)buffers;
    spin();
    return tw_ok();
}

static void run_lazily(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static bool ready;
    if (!ready) {
        ready = true;
        spin();
    }
    tw_copy_loop(plan, buffers, window);
}

static void run_wrongly(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_copy_loop(plan, buffers, window);
    *(float *)buffers->outputs[0] = 12345;
}

#define COPY .op = &tw_op_copy, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE, .where = "rank=1"

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {
        &(tw_kernel){.name = "declines", COPY, .validate = decline, .run = run_wrongly},
        &(tw_kernel){.name = "loop", COPY, .run = tw_copy_loop},
        &(tw_kernel){.name = "detour", COPY, .run = tw_copy_detour},
        &(tw_kernel){.name = "lazy", COPY, .prepare = prepare_slowly, .run = run_lazily},
        &(tw_kernel){.name = "wrong", COPY, .run = run_wrongly},
    };
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
