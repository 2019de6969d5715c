// A runner for testing the harness: floor kernels that are right, picky, or misbehave.
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <twincheck/runner.h>
#include <unistd.h>

#define RUN(name)                                                                                  \
    static void name(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window)

static size_t count_of(const tw_plan *plan) {
    return tw_tensor_count(&plan->problem.inputs[0]);
}

RUN(run_right) {
    (void)window;
    for (size_t i = 0; i < count_of(plan); i++) {
        ((float *)buffers->outputs[0])[i] = floorf(((const float *)buffers->inputs[0])[i]);
    }
}

// Wrong at one place only, far into a large tensor.
RUN(run_deep) {
    run_right(plan, buffers, window);
    for (size_t i = 0; i < count_of(plan); i++) {
        const float x = ((const float *)buffers->inputs[0])[i];
        ((float *)buffers->outputs[0])[i] += x > 7.99999F && x < 8 ? 1 : -0.0F;
    }
}

// The rest misbehave on three elements or more.
#define MISBEHAVES(name, statement)                                                                \
    RUN(name) {                                                                                    \
        run_right(plan, buffers, window);                                                          \
        if (count_of(plan) >= 3) {                                                                 \
            statement;                                                                             \
        }                                                                                          \
    }

static void spin(void) {
    for (volatile bool forever = true; forever;) {
    }
}

static void block(void) {
    for (;;) {
        pause();
    }
}

static void spin_unwatched(void) {
    signal(SIGALRM, SIG_IGN);
    spin();
}

// As with a small share of a core: 2 ms of CPU time for each tick, for over two seconds.
static void work_in_slices(void) {
    for (int slice = 0; slice < 45; slice++) {
        for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 500;) {
        }
        pause(); // until the next tick
    }
}

// As on a crowded machine: a little CPU time and no ticks for six seconds, and then a hang.
static void spin_starved(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;) {
    }
    sleep(6);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    spin();
}

// Onto whichever descriptor carries the results.
static void send_bytes(const char *bytes, size_t size) {
    for (int descriptor = 3; descriptor < 8; descriptor++) {
        if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY &&
            write(descriptor, bytes, size) < 0) {
            abort();
        }
    }
}

static void die_in_mid_reply(void) {
    send_bytes("\x89TWCK\r\n\x1a", 8);
    raise(SIGKILL);
}

// The linker's names for the bounds of static data.
extern char __bss_start[], _end[];

MISBEHAVES(run_exit, exit(0))
MISBEHAVES(run_abort, abort())
MISBEHAVES(run_spin, spin())
MISBEHAVES(run_block, block())
MISBEHAVES(run_unwatched, spin_unwatched())
MISBEHAVES(run_starved, spin_starved())
MISBEHAVES(run_sliced, work_in_slices())
MISBEHAVES(run_garbage, send_bytes("this is not a frame of results", 30))
MISBEHAVES(run_killed, die_in_mid_reply())
MISBEHAVES(run_corrupt, memset(__bss_start, 0x55, (size_t)(_end - __bss_start)))

static tw_status take_odd(const tw_problem *problem) {
    return tw_tensor_count(&problem->inputs[0]) % 2 != 0 ? tw_ok() : tw_decline("even size");
}

static tw_status take_none(const tw_problem *problem) {
    (void)problem;
    return tw_decline("not today");
}

static tw_status ask_for_padding(tw_plan *plan, void *state) {
    (void)state;
    static const size_t before[TW_MAX_RANK] = {1};
    static const size_t after[TW_MAX_RANK] = {3};
    tw_request_padding(plan, 0, before, after);
    tw_request_padding(plan, TW_MAX_INPUTS, before, after);
    return tw_ok();
}

static void floor_range(const tw_buffers *buffers, ptrdiff_t begin, ptrdiff_t end) {
    for (ptrdiff_t i = begin; i < end; i++) {
        ((float *)buffers->outputs[0])[i] = floorf(((const float *)buffers->inputs[0])[i]);
    }
}

RUN(run_padded) {
    floor_range(buffers, -1, (ptrdiff_t)window->end[0] + 3);
    (void)plan;
}

RUN(run_past_padding) {
    floor_range(buffers, 0, (ptrdiff_t)window->end[0] + 4);
    (void)plan;
}

static void quantize(const tw_plan *plan, const tw_buffers *buffers, float (*to_whole)(float)) {
    const tw_quantization *out = &plan->problem.outputs[0].quantization;
    for (size_t i = 0; i < count_of(plan); i++) {
        const float steps = to_whole(((const float *)buffers->inputs[0])[i] / out->scale);
        ((int8_t *)buffers->outputs[0])[i] =
            (int8_t)fminf(fmaxf(steps + (float)out->zero_point, -128), 127);
    }
}

static float round_twice(float x) {
    return roundf(roundf(x * 8) / 8);
}

RUN(run_truncating) {
    (void)window;
    quantize(plan, buffers, truncf);
}

RUN(run_rounding_twice) {
    (void)window;
    quantize(plan, buffers, round_twice);
}

#define FLOOR .op = &tw_op_floor, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE
#define QUANTIZE                                                                                   \
    .op = &tw_op_convert, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE, .where = "out_type=qs8"

static const tw_kernel table[] = {
    {.name = "right", FLOOR, .run = run_right},
    {.name = "deep", FLOOR, .run = run_deep},
    {.name = "exit", FLOOR, .run = run_exit},
    {.name = "abort", FLOOR, .run = run_abort},
    {.name = "spin", FLOOR, .run = run_spin},
    {.name = "block", FLOOR, .run = run_block},
    {.name = "unwatched", FLOOR, .run = run_unwatched},
    {.name = "starved", FLOOR, .run = run_starved},
    {.name = "sliced", FLOOR, .run = run_sliced},
    {.name = "garbage", FLOOR, .run = run_garbage},
    {.name = "killed", FLOOR, .run = run_killed},
    {.name = "corrupt", FLOOR, .run = run_corrupt},
    {.name = "odd", FLOOR, .validate = take_odd, .run = run_right},
    {.name = "none", FLOOR, .validate = take_none, .run = run_right},
    {.name = "one_shape", FLOOR, .where = "shape=3x5x7", .run = run_right},
    {.name = "padded", FLOOR, .where = "rank=1", .configure = ask_for_padding, .run = run_padded},
    {.name = "past_padding",
     FLOOR,
     .where = "rank=1",
     .configure = ask_for_padding,
     .run = run_past_padding},
    {.name = "truncating_strict", QUANTIZE, .run = run_truncating},
    {.name = "truncating_loose", QUANTIZE, .contract.tolerance = TW_LOOSE, .run = run_truncating},
    {.name = "rounding_twice", QUANTIZE, .contract.tolerance = TW_LOOSE, .run = run_rounding_twice},
};

int main(int argc, char **argv) {
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(table));
}
