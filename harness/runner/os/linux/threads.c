#include "runner/threads.h"

#include "protocol/placement.h"
#include "runner/arena.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// A held thread may own a lock that another needs, so that one is waited for only so long.
enum { PATIENCE_NANOSECONDS = 20 * 1000 * 1000, SECOND = 1000 * 1000 * 1000 };

typedef struct worker {
    bool exists;
    sem_t go, resume;
    sem_t stopped, done; // it stops when it is held, and when it is done
    atomic_bool has_begun;
    void (*body)(void *context, size_t thread);
    void *context;
    tw_trap trap;
} worker;

static worker workers[TW_MAX_THREADS];
static _Thread_local worker *this_worker;

// Whole pages. They count as the gate until all threads are done, since a thread may fault just
// before it opens.
static struct {
    _Atomic(uint8_t *) start;
    atomic_size_t size;
} gate_pages;

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) { // a tick of the watch
    }
}

static void run_body(void *context) {
    worker *self = context;
    self->body(self->context, (size_t)(self - workers));
}

static void *serve(void *context) {
    worker *self = this_worker = context;
    tw_traps_join_thread();
    for (;;) {
        wait_for(&self->go);
        self->has_begun = true;
        self->trap = tw_trap_run(run_body, self);
        sem_post(&self->stopped);
        sem_post(&self->done);
    }
    return NULL;
}

static void create(worker *self) {
    pthread_t thread;
    sem_init(&self->go, 0, 0);
    sem_init(&self->resume, 0, 0);
    sem_init(&self->stopped, 0, 0);
    sem_init(&self->done, 0, 0);
    if (pthread_create(&thread, NULL, serve, self) != 0) {
        fputs("twincheck-runner: cannot start a thread\n", stderr);
        _exit(2);
    }
    self->exists = true;
}

static void make_ready(worker *self, void (*body)(void *context, size_t thread), void *context) {
    if (!self->exists) {
        create(self);
    }
    while (sem_trywait(&self->resume) == 0 || sem_trywait(&self->stopped) == 0) {
    }
    self->has_begun = false;
    self->body = body;
    self->context = context;
}

// False if it has been at work for a while, and still has not stopped.
static bool await_stop(worker *self) {
    for (bool had_begun = false; !had_begun;) {
        had_begun = self->has_begun;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PATIENCE_NANOSECONDS) / SECOND;
        until.tv_nsec = (until.tv_nsec + PATIENCE_NANOSECONDS) % SECOND;
        int result = 0;
        while ((result = sem_timedwait(&self->stopped, &until)) != 0 && errno == EINTR) {
        }
        if (result == 0) {
            return true;
        }
    }
    return false;
}

static void set_gate(int protection) {
    if (gate_pages.size > 0 && mprotect(gate_pages.start, gate_pages.size, protection) != 0) {
        perror("twincheck-runner: cannot protect an output");
        _exit(2);
    }
}

bool tw_wait_at_gate(const void *address) {
    if ((uintptr_t)address - (uintptr_t)gate_pages.start >= gate_pages.size) {
        return false;
    }
    const int saved = errno;
    if (this_worker != NULL) {
        sem_post(&this_worker->stopped);
        wait_for(&this_worker->resume);
        sem_post(&this_worker->resume); // it is never held twice
    } else {                            // a thread of the kernel's own
        sched_yield();
    }
    errno = saved;
    return true;
}

tw_trap tw_run_on_threads(size_t count, tw_gate gate, void (*body)(void *context, size_t thread),
                          void *context) {
    worker *const last = &workers[count - 1];
    for (worker *each = workers; each <= last; each++) {
        make_ready(each, body, context);
    }
    const size_t page = tw_page_size();
    const size_t before = (uintptr_t)gate.start % page;
    gate_pages.start = gate.start - before;
    gate_pages.size = gate.size > 0 ? (before + gate.size + page - 1) / page * page : 0;
    set_gate(PROT_READ);
    bool in_step = gate.size > 0;
    for (worker *each = workers; each < last; each++) {
        sem_post(&each->go);
        in_step = in_step && await_stop(each);
    }
    set_gate(PROT_READ | PROT_WRITE);
    sem_post(&last->go);
    if (in_step) {
        await_stop(last);
    }
    for (worker *each = workers; each <= last; each++) {
        sem_post(&each->resume);
    }
    tw_trap first = {0};
    for (worker *each = workers; each <= last; each++) {
        wait_for(&each->done);
        first = first.kind != TW_TRAP_NONE ? first : each->trap;
    }
    gate_pages.size = 0;
    return first;
}
