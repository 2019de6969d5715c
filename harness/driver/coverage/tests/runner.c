// Kernels for the tests of coverage, which find lines by the comments at their ends.
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <twincheck/runner.h>

typedef void routine(const void *in, void *out, size_t count);
routine copy_typed;

static volatile double sink;

static routine *find_routine(void) {
#ifdef PLUG_IN
    return (routine *)dlsym(dlopen(PLUG_IN, RTLD_NOW), "copy_typed");
#else
    return copy_typed;
#endif
}

static inline __attribute__((always_inline)) void note_size(size_t count) {
    if (count == 7907) {
        __asm__ volatile("sev"); // inlined
    }
}

__attribute__((noinline)) static void on_new_cpu(void) {
    sink = 2;
}

__attribute__((noinline)) static void on_old_cpu(void) {
    sink = 3;
}

static void copy(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const size_t count = tw_tensor_count(&plan->problem.inputs[0]); // always
    note_size(count);
    if (count == 7901) {
        __asm__ volatile("yield"); // never
    }
    sink = exp(sink - (double)count) + strtod("1", NULL);
    ((tw_cpu_features() & TW_CPU_DOTPROD) != 0 ? on_new_cpu : on_old_cpu)();
    find_routine()(buffers->inputs[0], buffers->outputs[0], count);
}

__attribute__((noinline)) static void before_leaving(void) {
    sink = 5;
}

static void leave(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)plan, (void)buffers, (void)window;
    before_leaving();
    abort();
}

int main(int argc, char **argv) {
#define COPY .op = &tw_op_copy, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE
    static const tw_kernel leaving = {.name = "leave", COPY, .run = leave};
    static const tw_kernel copying = {.name = "copy", COPY, .run = copy};
    const tw_kernel *const kernels[] = {&leaving, &copying};
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
