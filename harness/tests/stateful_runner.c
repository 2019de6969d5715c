// Kernels that keep or share state, some of them rightly, for test_state.py.
#include <math.h>
#include <pthread.h>
#include <time.h>
#include <twincheck/ops.h>
#include <twincheck/runner.h>

typedef struct call {
    const float *in;
    float *out;
    size_t count;
} call;

// The kernels take only rank 1.
static call call_of(const tw_buffers *buffers, const tw_window *window) {
    return (call){(const float *)buffers->inputs[0] + window->begin[0],
                  (float *)buffers->outputs[0] + window->begin[0],
                  window->end[0] - window->begin[0]};
}

static void *compute(void *context) {
    const call *at = context;
    for (size_t i = 0; i < at->count; i++) {
        at->out[i] = floorf(at->in[i]);
    }
    return NULL;
}

static void run_locked(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)plan;
    call at = call_of(buffers, window);
    pthread_mutex_lock(&lock);
    compute(&at);
    pthread_mutex_unlock(&lock);
}

static void run_on_own_thread(const tw_plan *plan, const tw_buffers *buffers,
                              const tw_window *window) {
    (void)plan;
    call at = call_of(buffers, window);
    pthread_t thread;
    if (pthread_create(&thread, NULL, compute, &at) == 0) {
        pthread_join(thread, NULL);
    }
}

static bool is_spoilt;

// Right itself.
static void run_spoiler(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    call at = call_of(buffers, window);
    compute(&at);
    is_spoilt |= plan->window.end[0] == 7;
}

static void run_victim(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)plan;
    call at = call_of(buffers, window);
    compute(&at);
    at.out[0] = is_spoilt ? 0.5F : at.out[0];
}

// Fails on a length of 5 once it has seen both 3 and 4.
static void run_third(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static bool seen[2];
    const size_t length = plan->window.end[0];
    call at = call_of(buffers, window);
    compute(&at);
    seen[0] |= length == 3;
    seen[1] |= length == 4;
    at.out[0] = seen[0] && seen[1] && length == 5 ? 0.5F : at.out[0];
}

static void run_slowly(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)plan;
    call at = call_of(buffers, window);
    compute(&at);
    at.out[0] = at.count > 1000 ? 0.5F : at.out[0];
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
}

#define FLOOR .op = &tw_op_floor, .types = TW_TYPE(TW_F32), .limits = TW_DENSE_ONLY

int main(int argc, char **argv) {
    static const tw_kernel table[] = {
        {.name = "locked", FLOOR, .where = "rank=1 shape=64", .run = run_locked},
        {.name = "own_thread", FLOOR, .where = "rank=1 shape=64", .run = run_on_own_thread},
        {.name = "spoiler", FLOOR, .where = "rank=1 shape=7", .run = run_spoiler},
        {.name = "victim", FLOOR, .where = "rank=1 shape=9", .run = run_victim},
        {.name = "third", FLOOR, .where = "rank=1 shape<7", .run = run_third},
        {.name = "slow", FLOOR, .where = "rank=1 shape>64", .run = run_slowly},
    };
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(table));
}
