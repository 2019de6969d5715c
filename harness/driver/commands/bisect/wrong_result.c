// The regression of a case that fails.
#include "base/memory.h"
#include "commands/scheduler.h"
#include "regression.h"
#include "report/report.h"

static const char *name_of(const tw_checker *checker, const tw_verdict *verdict) {
    return checker->session.kernels[verdict->kernel].info->name;
}

// The finding for the case as it is, unshrunk.
static bool describe(const tw_regression *self, const tw_checker *checker, const tw_case *c,
                     const tw_verdict *verdict, tw_finding **finding, tw_error *error) {
    tw_findings findings = {
        .report = tw_report_new("bisect"), .known = self->plan->known, .program = ""};
    const tw_failure failure = {c, name_of(checker, verdict), verdict};
    const bool ok = tw_findings_add(&findings, &checker->session, &failure, finding, error);
    *finding = tw_record_copy(&tw_finding_schema, *finding);
    tw_set_replay(self, *finding, "replay", failure.kernel, c);
    tw_report_free(findings.report);
    tw_findings_free(&findings);
    return ok;
}

// Adds a candidate for each kernel that fails the trial. Says in `why_not` why there may be none.
static bool follow(tw_regression *self, tw_checker *checker, tw_trial trial, tw_error *why_not,
                   tw_error *error) {
    checker->known = self->plan->known;
    bool ok = tw_check(checker, &trial, 1, error);
    for (size_t i = 0; ok && i < trial.verdict_count; i++) {
        const tw_verdict *verdict = &trial.verdicts[i];
        const char *kernel = name_of(checker, verdict);
        if (tw_verdict_counts_as_failed(verdict)) {
            tw_candidate *candidate = tw_add_candidate(self, trial.c);
            candidate->kernel = tw_duplicate_string(kernel);
            memcpy(candidate->kind, verdict->kind, sizeof candidate->kind);
            ok = describe(self, checker, trial.c, verdict, &candidate->finding, error);
        }
    }
    static const char *const reasons[] = {[TW_PASSED] = "passes the case",
                                          [TW_SKIPPED] = "declines the case",
                                          [TW_FAILED] = "fails only as --known excuses"};
    tw_error_set(why_not, "%s", reasons[tw_trial_outcome(&trial)]);
    tw_trial_free(&trial);
    return ok;
}

static bool draw_case(const void *context, size_t index, tw_case *c, tw_error *error) {
    const tw_selection *selection = context;
    const size_t each = selection->selectors.cases;
    return tw_selected_case(selection, &selection->ops[index / each], index % each, c, error);
}

// Checks random cases as `run` does, and follows up each shrunk failure.
static bool search(tw_regression *self, tw_checker *checker, tw_error *why_not, tw_error *error) {
    const tw_bisect *plan = self->plan;
    tw_findings findings = {
        .report = tw_report_new("run"), .known = plan->known, .program = "", .shrinks = true};
    tw_scheduler scheduler;
    tw_selection selection = {0};
    bool ok =
        tw_scheduler_open(&scheduler, self->launch, plan->kernels, plan->jobs, &findings, error) &&
        tw_select(&selection, plan->selectors, &checker->session, error) &&
        tw_scheduler_check(&scheduler, draw_case, &selection,
                           selection.count * plan->selectors->cases, error);
    tw_scheduler_close(&scheduler);
    for (size_t i = 0; ok && i < findings.count; i++) {
        const tw_cause *cause = &findings.causes[i];
        const tw_trial trial = {.c = &cause->smallest, .kernel = cause->finding->kernel};
        tw_session_reset(&checker->session);
        ok = follow(self, checker, trial, why_not, error);
    }
    if (findings.count > 0) {
        tw_error_set(why_not, "has failures, but none that happens again on its own");
    } else {
        tw_error_set(why_not,
                     "passes all %zu random cases that it takes; give a case, or more --cases",
                     findings.report->totals[TW_PASSED]);
    }
    tw_selection_free(&selection);
    tw_report_free(findings.report);
    tw_findings_free(&findings);
    return ok;
}

static bool gather(tw_regression *self, tw_error *error) {
    const tw_bisect *plan = self->plan;
    tw_checker checker;
    tw_error why_not;
    const bool ok =
        tw_checker_open(&checker, self->launch, plan->kernels, error) &&
        (plan->c != NULL ? follow(self, &checker, (tw_trial){.c = plan->c}, &why_not, error)
                         : search(self, &checker, &why_not, error));
    tw_checker_close(&checker);
    return ok && (self->candidate_count > 0 || TW_FAIL(error, "%s", why_not.message));
}

// The candidate's own kernel decides if it takes the case. Otherwise it has been renamed, or is not
// there yet, and the most telling of the others does.
static const tw_verdict *deciding_verdict(const tw_checker *checker, const tw_trial *trial,
                                          const tw_candidate *candidate) {
    const tw_verdict *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < trial->verdict_count; i++) {
        const tw_verdict *verdict = &trial->verdicts[i];
        const bool ran = verdict->outcome != TW_SKIPPED;
        const bool failed = verdict->outcome == TW_FAILED;
        const int rank = ran + failed + (failed && strcmp(verdict->kind, candidate->kind) == 0) +
                         3 * (ran && strcmp(name_of(checker, verdict), candidate->kernel) == 0);
        if (rank > best_rank) {
            best = verdict;
            best_rank = rank;
        }
    }
    return best;
}

static bool read_verdict(const tw_regression *self, const tw_checker *checker,
                         const tw_verdict *verdict, tw_commit_result *result, tw_error *error) {
    tw_text *remark = &result->remark;
    result->mark = TW_SKIP;
    result->declined = verdict == NULL || verdict->outcome == TW_SKIPPED;
    if (result->declined) {
        tw_text_add(remark, "declines the case: %s",
                    verdict != NULL ? verdict->detail : "no kernel is for it");
    } else if (verdict->outcome == TW_PASSED || (verdict->all_excused && verdict->judged)) {
        result->mark = TW_GOOD;
        tw_text_add(remark, verdict->all_excused ? "fails only as --known excuses" : "passes");
    } else if (verdict->all_excused || strcmp(verdict->kind, self->chosen->kind) != 0) {
        tw_text_add(remark, "fails in another way (%s: %s)", name_of(checker, verdict),
                    verdict->kind);
    } else {
        result->mark = TW_BAD;
        tw_text_add(remark, "fails (%s: %s)", name_of(checker, verdict), verdict->kind);
        return describe(self, checker, &self->chosen->c, verdict, &result->finding, error);
    }
    return true;
}

static bool read_commit(const tw_regression *self, tw_commit_result *result, tw_error *error) {
    tw_checker checker;
    tw_trial trial = {.c = &self->chosen->c};
    bool ok = tw_checker_open(&checker, self->launch, self->plan->kernels, error);
    checker.known = self->plan->known;
    ok = ok && tw_check(&checker, &trial, 1, error) &&
         read_verdict(self, &checker, deciding_verdict(&checker, &trial, self->chosen), result,
                      error);
    tw_trial_free(&trial);
    tw_checker_close(&checker);
    return ok;
}

// A failure that the good commit has too is no regression. One that it declines may be.
static bool choose(tw_regression *self, tw_commit_result *result, tw_error *error) {
    for (int lenient = 0; lenient < 2; lenient++) {
        for (self->chosen = self->candidates;
             self->chosen < self->candidates + self->candidate_count; self->chosen++) {
            tw_commit_result_free(result);
            if (!read_commit(self, result, error)) {
                return false;
            }
            if (result->mark == TW_GOOD || (lenient && result->declined)) {
                return true;
            }
        }
    }
    return TW_FAIL(error, "%s; give an earlier one", tw_text_string(&result->remark));
}

const tw_regression_kind tw_wrong_result = {gather, choose, read_commit};
