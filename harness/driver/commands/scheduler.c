#include "scheduler.h"

#include "base/jobs.h"
#include "base/memory.h"
#include "base/smaller.h"
#include "report/terminal.h"

#include <pthread.h>
#include <stdlib.h>

// A job takes a chunk of cases at a time, and sends it in batches that fit the pipe.
enum { CHUNK_CASES = 48, BATCH_ELEMENTS = 1 << 17, HANG_LIMIT = 2 };

// What the jobs share. `lock` guards the rest, the scheduler's tally, and whose turn it is at the
// findings.
typedef struct round_state {
    tw_scheduler *scheduler;
    tw_case_source *source;
    const void *context;
    size_t count;

    pthread_mutex_t lock;
    pthread_cond_t progressed;
    size_t next; // the first case that no job has taken
    size_t done;
    size_t *working_from; // for each job, the first case of its chunk, or SIZE_MAX
    bool failed;
    tw_error error;
} round_state;

typedef struct job {
    round_state *round;
    size_t index;
    size_t first, made, checked; // of the chunk
    tw_case cases[CHUNK_CASES];
    tw_trial trials[CHUNK_CASES];
} job;

static bool open_checker(tw_scheduler *scheduler, size_t index, tw_error *error) {
    const bool ok =
        tw_checker_open(&scheduler->checkers[index], &scheduler->launch, scheduler->kernels, error);
    scheduler->checkers[index].known = scheduler->findings->known;
    scheduler->checkers[index].session.hang_limit = HANG_LIMIT;
    return ok;
}

bool tw_scheduler_open(tw_scheduler *scheduler, const tw_launch *launch, const char *kernels,
                       size_t jobs, tw_findings *findings, tw_error *error) {
    *scheduler = (tw_scheduler){.findings = findings,
                                .launch = *launch,
                                .kernels = kernels,
                                .checkers = tw_allocate(jobs, sizeof(tw_checker)),
                                .jobs = jobs};
    if (!open_checker(scheduler, 0, error)) {
        return false;
    }
    scheduler->jobs = tw_is_on_a_board(&scheduler->checkers[0].session) ? 1 : jobs;
    tw_tally_start(&scheduler->tally, &scheduler->checkers[0].session, findings->known);
    return true;
}

static bool check_chunk(job *self, size_t count, tw_error *error) {
    tw_scheduler *scheduler = self->round->scheduler;
    tw_checker *checker = &scheduler->checkers[self->index];
    if (checker->session.kernels == NULL && !open_checker(scheduler, self->index, error)) {
        return false;
    }
    for (size_t elements = 0; self->made < count;) {
        tw_case *c = &self->cases[self->made];
        if (!self->round->source(self->round->context, self->first + self->made, c, error)) {
            return false;
        }
        self->trials[self->made++] = (tw_trial){.c = c, .only = scheduler->only};
        elements += tw_case_elements(c);
        const bool goes_alone = scheduler->explorer != NULL;
        if (goes_alone) {
            tw_watch_begin_case(checker->session.watch, self->first + self->checked);
        }
        if (self->made == count || elements >= BATCH_ELEMENTS || goes_alone) {
            if (!tw_check(checker, self->trials + self->checked, self->made - self->checked,
                          error)) {
                return false;
            }
            self->checked = self->made;
            elements = 0;
        }
    }
    tw_watch_catch_up(checker->session.watch);
    return true;
}

// Findings depend on the order of failures, so a chunk that has any waits for those before it.
static void await_turn(job *self) {
    round_state *round = self->round;
    for (size_t other = 0; other < round->scheduler->jobs; other++) {
        while (round->working_from[other] < self->first) {
            pthread_cond_wait(&round->progressed, &round->lock);
        }
    }
}

static bool report_failures(job *self, tw_error *error) {
    tw_scheduler *scheduler = self->round->scheduler;
    const tw_session *session = &scheduler->checkers[self->index].session;
    bool ok = true;
    for (size_t i = 0; ok && i < self->checked; i++) {
        ok = tw_findings_add_trial(scheduler->findings, session, &self->trials[i], NULL, error);
    }
    return ok;
}

static void note_error(round_state *round, const tw_error *error) {
    if (!round->failed) {
        round->failed = true;
        round->error = *error;
    }
}

// Called, and returns, with the lock held.
static void work_on_chunk(job *self) {
    round_state *round = self->round;
    const size_t count = tw_smaller(round->count - round->next, CHUNK_CASES);
    round->working_from[self->index] = self->first = round->next;
    round->next += count;
    self->made = self->checked = 0;

    tw_error error;
    pthread_mutex_unlock(&round->lock);
    bool ok = check_chunk(self, count, &error);
    pthread_mutex_lock(&round->lock);
    if (!ok) {
        note_error(round, &error);
    }
    bool any_failed = false;
    for (size_t i = 0; i < self->checked; i++) {
        tw_tally_add(&round->scheduler->tally, &self->trials[i],
                     round->scheduler->done + self->first + i);
        any_failed = any_failed || tw_trial_outcome(&self->trials[i]) == TW_FAILED;
    }
    round->done += self->checked;
    if (!round->scheduler->hides_progress) {
        tw_show_progress(round->scheduler->checkers[0].session.start.cpu, round->done,
                         round->count);
    }
    if (any_failed) {
        await_turn(self);
        pthread_mutex_unlock(&round->lock);
        ok = report_failures(self, &error);
        pthread_mutex_lock(&round->lock);
        if (!ok) {
            note_error(round, &error);
        }
    }
    for (size_t i = 0; i < self->made; i++) {
        tw_trial_free(&self->trials[i]);
        tw_case_free(&self->cases[i]);
    }
    round->working_from[self->index] = SIZE_MAX;
    pthread_cond_broadcast(&round->progressed);
}

static void work(void *context, size_t index) {
    round_state *round = context;
    job *self = tw_allocate(1, sizeof *self);
    self->round = round;
    self->index = index;
    pthread_mutex_lock(&round->lock);
    while (!round->failed && round->next < round->count) {
        work_on_chunk(self);
    }
    pthread_mutex_unlock(&round->lock);
    free(self);
}

bool tw_scheduler_check(tw_scheduler *scheduler, tw_case_source *source, const void *context,
                        size_t count, tw_error *error) {
    round_state round = {.scheduler = scheduler,
                         .source = source,
                         .context = context,
                         .count = count,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .progressed = PTHREAD_COND_INITIALIZER,
                         .working_from = tw_allocate(scheduler->jobs, sizeof(size_t))};
    for (size_t i = 0; i < scheduler->jobs; i++) {
        round.working_from[i] = SIZE_MAX;
    }
    tw_run_jobs(tw_smaller(scheduler->jobs, (count + CHUNK_CASES - 1) / CHUNK_CASES), work, &round);
    tw_clear_progress();
    scheduler->done += count;
    free(round.working_from);
    if (round.failed) {
        *error = round.error;
    }
    return !round.failed && (scheduler->explorer == NULL ||
                             tw_explorer_learn(scheduler->explorer, source, context, error));
}

typedef struct biased_kernel {
    tw_scheduler *scheduler;
    size_t index;
} biased_kernel;

static bool report_bias(void *context, const tw_bias *bias, tw_error *error) {
    const biased_kernel *kernel = context;
    tw_tally *tally = &kernel->scheduler->tally;
    // The example stands for the bias in the counts.
    const tw_problem *example = &bias->example->problem;
    size_t *outcomes =
        tally->ops[tw_op_index(example->op)].outcomes[tw_problem_subject(example)->type];
    outcomes[TW_PASSED] -= outcomes[TW_PASSED] > 0;
    outcomes[TW_FAILED]++;
    tally->kernels[kernel->index].row.failed++;
    return tw_findings_add_bias(kernel->scheduler->findings, tally->session,
                                tally->session->kernels[kernel->index].info->name, bias, error);
}

bool tw_scheduler_judge_kernel_bias(tw_scheduler *scheduler, size_t kernel, tw_error *error) {
    tw_tally_excuse_biases(&scheduler->tally, kernel);
    return tw_find_biases(&scheduler->tally.kernels[kernel].leans, report_bias,
                          &(biased_kernel){scheduler, kernel}, error);
}

bool tw_scheduler_judge_bias(tw_scheduler *scheduler, tw_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < scheduler->tally.session->hello.kernel_count; i++) {
        ok = tw_scheduler_judge_kernel_bias(scheduler, i, error);
    }
    return ok;
}

void tw_scheduler_close(tw_scheduler *scheduler) {
    if (scheduler->tally.session != NULL) {
        tw_tally_report(&scheduler->tally, scheduler->findings->report);
        tw_tally_free(&scheduler->tally);
    }
    for (size_t i = 0; i < scheduler->jobs; i++) {
        tw_checker_close(&scheduler->checkers[i]);
    }
    free(scheduler->checkers);
}
