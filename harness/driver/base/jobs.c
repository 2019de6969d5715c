#include "jobs.h"

#include "memory.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct job {
    void (*work)(void *context, size_t job);
    void *context;
    size_t index;
    pthread_t thread;
} job;

static void *run_job(void *context) {
    const job *self = context;
    self->work(self->context, self->index);
    return NULL;
}

void tw_run_jobs(size_t count, void (*work)(void *context, size_t job), void *context) {
    job *jobs = tw_allocate(count, sizeof *jobs);
    size_t started = 1;
    for (; started < count; started++) {
        jobs[started] = (job){.work = work, .context = context, .index = started};
        if (pthread_create(&jobs[started].thread, NULL, run_job, &jobs[started]) != 0) {
            break;
        }
    }
    work(context, 0);
    while (--started > 0) {
        pthread_join(jobs[started].thread, NULL);
    }
    free(jobs);
}
