#include "runner/threads.h"

#include "protocol/placement.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

typedef struct worker {
    bool started;
    sem_t go, done;
    void (*body)(void *context, size_t thread);
    void *context;
    tw_trap trap;
} worker;

static worker workers[TW_MAX_THREADS];

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) { // a tick of the watch
    }
}

static void run_body(void *context) {
    worker *self = context;
    self->body(self->context, (size_t)(self - workers));
}

static void *serve(void *context) {
    worker *self = context;
    tw_traps_join_thread();
    for (;;) {
        wait_for(&self->go);
        self->trap = tw_trap_run(run_body, self);
        sem_post(&self->done);
    }
    return NULL;
}

static void start(worker *self) {
    pthread_t thread;
    sem_init(&self->go, 0, 0);
    sem_init(&self->done, 0, 0);
    if (pthread_create(&thread, NULL, serve, self) != 0) {
        fputs("twincheck-runner: cannot start a thread\n", stderr);
        _exit(2);
    }
    self->started = true;
}

tw_trap tw_run_on_threads(size_t count, void (*body)(void *context, size_t thread), void *context) {
    for (worker *each = workers; each < workers + count; each++) {
        if (!each->started) {
            start(each);
        }
        each->body = body;
        each->context = context;
    }
    for (worker *each = workers; each < workers + count; each++) {
        sem_post(&each->go);
    }
    tw_trap first = {0};
    for (worker *each = workers; each < workers + count; each++) {
        wait_for(&each->done);
        first = first.kind != TW_TRAP_NONE ? first : each->trap;
    }
    return first;
}
