#include "checker.h"

#include "base/memory.h"
#include "batch.h"
#include "session/lengths.h"

#include <stdlib.h>

bool tw_checker_open(tw_checker *checker, const tw_launch *launch, const char *kernels,
                     tw_error *error) {
    *checker = (tw_checker){0};
    tw_session *session = &checker->session;
    if (!tw_session_open(session, launch, error)) {
        return false;
    }
    bool any = kernels == NULL;
    for (size_t i = 0; kernels != NULL && i < session->hello.kernel_count; i++) {
        const bool chosen = tw_name_matches(kernels, session->kernels[i].info->name);
        session->kernels[i].chosen = chosen;
        session->kernels[i].runnable &= chosen;
        any = any || chosen;
    }
    return any || TW_FAIL(error, "--kernel %s: " TW_NO_SUCH_KERNEL, kernels);
}

void tw_add_kernel_names(tw_strings *names, const tw_session *session) {
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        tw_list_add(&names->any, tw_duplicate_string(session->kernels[i].info->name));
    }
}

static bool matches_any(const char *patterns, const tw_strings *names) {
    for (size_t i = 0; i < names->count; i++) {
        if (tw_name_matches(patterns, names->items[i])) {
            return true;
        }
    }
    return false;
}

bool tw_patterns_match(const char *patterns, const tw_strings *names, const char *complaint,
                       tw_error *error) {
    if (patterns == NULL || tw_strings_have(names, patterns)) { // a name may have commas
        return true;
    }
    tw_text unmatched = {0};
    tw_slice rest = tw_slice_of(patterns);
    for (tw_slice item; tw_slice_next(&rest, ",", &item);) {
        tw_text pattern = {0};
        tw_text_add_bytes(&pattern, item.start, item.length);
        if (!matches_any(tw_text_string(&pattern), names)) {
            tw_text_separate(&unmatched, ",");
            tw_text_add(&unmatched, "%s", tw_text_string(&pattern));
        }
        tw_text_free(&pattern);
    }
    const bool ok =
        unmatched.length == 0 || TW_FAIL(error, "--kernel %s: %s", unmatched.characters, complaint);
    tw_text_free(&unmatched);
    return ok;
}

bool tw_patterns_match_session(const char *patterns, const tw_session *session, tw_error *error) {
    tw_strings names = {0};
    tw_add_kernel_names(&names, session);
    const bool ok = tw_patterns_match(patterns, &names, TW_NO_SUCH_KERNEL, error);
    tw_strings_free(&names);
    return ok;
}

void tw_checker_close(tw_checker *checker) {
    tw_session_close(&checker->session);
    tw_expectation_free(&checker->expectation);
}

static bool meets_where(const tw_session_kernel *kernel, const tw_case *c) {
    bool needs_own_length = false;
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        const tw_length length = c->placement.lengths[mode];
        const uint32_t wanted = kernel->wanted_lengths[mode];
        if (length != TW_DEFAULT_LENGTH && wanted != 0 && (wanted >> length & 1) == 0) {
            return false;
        }
        needs_own_length |= length == TW_DEFAULT_LENGTH && kernel->usual_lengths[mode] != length;
    }
    if (!needs_own_length) {
        return tw_where_matches(&kernel->where, c);
    }
    tw_case fitted = *c;
    tw_fit_lengths(kernel, fitted.placement.lengths);
    return tw_where_matches(&kernel->where, &fitted);
}

bool tw_kernel_admits(const tw_session_kernel *kernel, const tw_case *c) {
    return kernel->op == c->problem.op && kernel->runnable &&
           (kernel->info->types & TW_TYPE(tw_problem_subject(&c->problem)->type)) != 0 &&
           meets_where(kernel, c);
}

// A verdict that may need a second look.
typedef struct review {
    tw_checker *checker;
    const tw_trial *trial;
    tw_session_kernel *kernel;
    tw_error *error;
} review;

// The caller owns the explanation.
static bool run_again(const review *self, unsigned variation, tw_verdict *verdict) {
    tw_trial trial = {
        .c = self->trial->c, .kernel = self->kernel->info->name, .explains = self->trial->explains};
    const bool ok = tw_check_batch(self->checker, &trial, 1, variation, self->error);
    *verdict = trial.verdict_count > 0 ? trial.verdicts[0] : (tw_verdict){.outcome = TW_SKIPPED};
    free(trial.verdicts);
    return ok;
}

// Puts `better` in the verdict's place if `takes`, and drops the other.
static void choose(tw_verdict *verdict, const tw_verdict *better, bool takes) {
    tw_explanation_free(takes ? verdict->explanation : better->explanation);
    if (takes) {
        *verdict = *better;
    }
}

static void add_all_excused(tw_verdict *verdict, const tw_verdict *from) {
    for (size_t i = 0; i < from->excused_count; i++) {
        tw_verdict_add_excused(verdict, from->excused[i].kind, from->excused[i].error);
    }
}

// An excused hang is called after a short time. The 1st, 4th, 16th and so on get the whole timeout
// as well, and if one of those was only slow, so that its outputs went unseen, the time grows.
static bool confirm_hang(const review *self, tw_verdict *verdict) {
    if (!tw_verdict_excuses(verdict, TW_KIND_HANG)) {
        return true;
    }
    const size_t nth = ++self->kernel->excused_hangs;
    if ((nth & (nth - 1)) != 0 || nth % 3 != 1) {
        return true;
    }
    tw_verdict patient;
    const bool ok = run_again(self, TW_VARY_PATIENT, &patient);
    const bool was_slow =
        ok && patient.outcome != TW_SKIPPED && !tw_verdict_excuses(&patient, TW_KIND_HANG);
    if (was_slow) {
        self->kernel->false_hangs++;
        self->kernel->excused_hangs = 0;
    }
    choose(verdict, &patient, was_slow);
    return ok;
}

// Whether that kind is news to the verdict, and would look like another in place.
static bool was_masked(const tw_verdict *verdict, const char *kind) {
    return strcmp(kind, verdict->kind) != 0 && !tw_verdict_excuses(verdict, kind) &&
           strcmp(kind, TW_KIND_ROUNDING) != 0;
}

// In place, an overread looks like an overwrite, and an unwritten element like a wrong value. If
// the kernel also fails with its tensors apart, that verdict says what is really the matter.
static bool unmask(const review *self, unsigned variation, tw_verdict *verdict) {
    if (self->trial->c->placement.in_place == TW_APART || verdict->outcome != TW_FAILED ||
        (strcmp(verdict->kind, TW_KIND_OVERWRITE) != 0 && verdict->judgement.wrong == 0)) {
        return true;
    }
    tw_verdict apart;
    const bool ok = run_again(self, variation | TW_VARY_APART, &apart);
    bool unmasks = apart.outcome == TW_FAILED && was_masked(verdict, apart.kind);
    for (size_t i = 0; i < apart.excused_count; i++) {
        unmasks = unmasks || was_masked(verdict, apart.excused[i].kind);
    }
    choose(verdict, &apart, ok && unmasks);
    return ok;
}

// An excused access to a protected page has ended a run early. Without that page it goes on.
static bool look_past_guard(const review *self, unsigned variation, tw_verdict *verdict) {
    const bool is_first_try = (variation & TW_VARY_LENIENT) == 0;
    const bool wrote = tw_verdict_excuses(verdict, TW_KIND_OVERWRITE) ||
                       tw_verdict_excuses(verdict, TW_KIND_INPUT_WRITE);
    if (!verdict->all_excused ||
        !(wrote || (is_first_try && tw_verdict_excuses(verdict, TW_KIND_OVERREAD)))) {
        return true;
    }
    tw_verdict further;
    const bool ok = run_again(self, variation, &further) && unmask(self, variation, &further);
    const bool fails = ok && tw_verdict_counts_as_failed(&further);
    if (fails) {
        add_all_excused(&further, verdict);
    } else if (ok) {
        add_all_excused(verdict, &further);
        verdict->judged |= further.judged;
        verdict->extent = further.judged ? further.extent : verdict->extent;
        verdict->judgement = further.judged ? further.judgement : verdict->judgement;
    }
    choose(verdict, &further, fails);
    return ok;
}

bool tw_check(tw_checker *checker, tw_trial *trials, size_t count, tw_error *error) {
    bool ok = tw_check_batch(checker, trials, count, 0, error);
    for (tw_trial *trial = trials; trial < trials + count; trial++) {
        for (size_t i = 0; ok && i < trial->verdict_count; i++) {
            tw_verdict *verdict = &trial->verdicts[i];
            const review self = {checker, trial, &checker->session.kernels[verdict->kernel], error};
            // A runner of 0.1.0 can make room, but declines to be lenient.
            ok = confirm_hang(&self, verdict) && unmask(&self, 0, verdict) &&
                 look_past_guard(&self, TW_VARY_MARGINS, verdict) &&
                 look_past_guard(&self, TW_VARY_MARGINS | TW_VARY_LENIENT, verdict);
        }
    }
    return ok;
}

void tw_trial_free(tw_trial *trial) {
    for (size_t i = 0; i < trial->verdict_count; i++) {
        tw_explanation_free(trial->verdicts[i].explanation);
    }
    free(trial->verdicts);
    trial->verdicts = NULL;
    trial->verdict_count = 0;
}

tw_outcome tw_trial_outcome(const tw_trial *trial) {
    tw_outcome outcome = TW_SKIPPED;
    for (size_t i = 0; i < trial->verdict_count && outcome != TW_FAILED; i++) {
        outcome = trial->verdicts[i].outcome != TW_SKIPPED ? trial->verdicts[i].outcome : outcome;
    }
    return outcome;
}

bool tw_check_one(tw_checker *checker, const tw_case *c, const char *kernel, bool explains,
                  tw_verdict *verdict, tw_error *error) {
    tw_trial trial = {.c = c, .kernel = kernel, .explains = explains};
    const bool ok = tw_check(checker, &trial, 1, error);
    *verdict = (tw_verdict){.outcome = TW_SKIPPED, .detail = "the case is not for this kernel"};
    if (ok && trial.verdict_count > 0) {
        *verdict = trial.verdicts[0];
        trial.verdicts[0].explanation = NULL;
    }
    tw_trial_free(&trial);
    return ok;
}
