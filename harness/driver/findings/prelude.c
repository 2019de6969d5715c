#include "prelude.h"

#include "base/memory.h"
#include "base/smaller.h"

#include <stdlib.h>

// Cases are sent so many at a time, since all the data of a batch is in memory at once.
enum { BATCH_CASES = 16 };

tw_prelude tw_recall_prelude(const tw_history *history, const tw_case *c) {
    size_t first = 0;
    const size_t count = tw_history_before(history, c, &first);
    tw_prelude prelude = {tw_allocate(count, sizeof(tw_case)), count, false};
    for (size_t i = 0; i < count; i++) {
        prelude.cases[i] = tw_case_copy(&history->cases[first + i]->c);
    }
    return prelude;
}

static bool run_prelude(tw_checker *checker, const tw_prelude *prelude, const char *kernel,
                        tw_error *error) {
    bool ok = true;
    for (size_t first = 0; ok && first < prelude->count; first += BATCH_CASES) {
        const size_t count = tw_smaller(prelude->count - first, BATCH_CASES);
        tw_trial trials[BATCH_CASES];
        for (size_t i = 0; i < count; i++) {
            trials[i] = (tw_trial){.c = &prelude->cases[first + i], .kernel = kernel};
        }
        ok = tw_check(checker, trials, count, error);
        for (size_t i = 0; i < count; i++) {
            tw_trial_free(&trials[i]);
        }
    }
    return ok;
}

bool tw_check_after(tw_checker *checker, const tw_prelude *prelude, const tw_case *c,
                    const char *kernel, bool explains, tw_verdict *verdict, tw_error *error) {
    tw_trial trial = {
        .c = c, .kernel = prelude->on_all_kernels ? NULL : kernel, .explains = explains};
    tw_session_reset(&checker->session);
    const bool ok =
        run_prelude(checker, prelude, trial.kernel, error) && tw_check(checker, &trial, 1, error);
    *verdict = (tw_verdict){.outcome = TW_SKIPPED};
    for (tw_verdict *each = trial.verdicts; ok && each < trial.verdicts + trial.verdict_count;
         each++) {
        if (strcmp(checker->session.kernels[each->kernel].info->name, kernel) == 0) {
            *verdict = *each;
            each->explanation = NULL;
        }
    }
    tw_trial_free(&trial);
    return ok;
}

typedef struct trimmer {
    tw_prelude *prelude;
    tw_prelude_test *still_fails;
    void *context;
    bool stops;
} trimmer;

// Drops a range of cases if the failure does not need them.
static bool try_without(trimmer *self, size_t begin, size_t end) {
    tw_prelude *whole = self->prelude;
    if (self->stops || begin >= end) {
        return false;
    }
    tw_prelude rest = {tw_allocate(whole->count, sizeof(tw_case)), 0, whole->on_all_kernels};
    for (size_t i = 0; i < whole->count; i++) {
        if (i < begin || i >= end) {
            rest.cases[rest.count++] = whole->cases[i];
        }
    }
    const bool drops = self->still_fails(self->context, &rest, &self->stops);
    for (size_t i = begin; drops && i < end; i++) {
        tw_case_free(&whole->cases[i]);
    }
    free(drops ? whole->cases : rest.cases);
    *whole = drops ? rest : *whole;
    return drops;
}

void tw_trim_prelude(tw_prelude *prelude, tw_prelude_test *still_fails, void *context) {
    trimmer self = {prelude, still_fails, context, false};
    // State is most often from the first case, or from the last.
    if (prelude->count > 1 && !try_without(&self, 1, prelude->count)) {
        try_without(&self, 0, prelude->count - 1);
    }
    for (size_t size = prelude->count + 1; size > 1;) {
        size = (tw_smaller(size, prelude->count) + 1) / 2;
        for (size_t end = prelude->count; end > 0; end -= tw_smaller(size, end)) {
            try_without(&self, end - tw_smaller(size, end), end);
        }
    }
}

void tw_prelude_free(tw_prelude *prelude) {
    for (size_t i = 0; i < prelude->count; i++) {
        tw_case_free(&prelude->cases[i]);
    }
    free(prelude->cases);
    *prelude = (tw_prelude){0};
}
