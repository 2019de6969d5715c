#include "bisect.h"

#include "base/interrupt.h"
#include "builder.h"
#include "regression.h"

#include <stdlib.h>

enum { LOG_TAIL = 800 };

typedef struct bisection {
    tw_repository repository;
    tw_builder builder;
    const tw_regression_kind *kind;
    tw_regression regression;
    tw_strings kernels; // the names at both ends, since one may have changed
    tw_bisect_outcome *outcome;
    tw_finding *finding; // at the earliest commit that is known to be bad
} bisection;

static tw_bisect_step *add_commit(const bisection *self, tw_list *list, const tw_commit *commit) {
    tw_text subject = {0};
    tw_repository_show(&self->repository, commit, "%s", false, &subject);
    tw_bisect_step *step =
        tw_add_row(list, &tw_bisect_step_schema,
                   &(tw_bisect_step){.commit = commit->hash, .subject = tw_text_string(&subject)});
    tw_text_free(&subject);
    return step;
}

static bool record(bisection *self, const tw_commit *commit, const tw_commit_result *result,
                   tw_error *error) {
    static const char *const marks[] = {[TW_GOOD] = "good", [TW_BAD] = "bad", [TW_SKIP] = "skip"};
    const char *remark = tw_text_string(&result->remark);
    tw_bisect_step *step = add_commit(self, &self->outcome->steps.any, commit);
    tw_set_string(&step->mark, marks[result->mark]);
    tw_set_string(&step->remark, remark);
    tw_text line = {0};
    tw_text_add(&line, "%-4s %.12s %s: %s", marks[result->mark], commit->hash, step->subject,
                remark);
    tw_put_visible_line(tw_text_string(&line), stderr);
    tw_text_clear(&line);
    self->outcome->seen_good |= result->mark == TW_GOOD;
    if (result->mark == TW_BAD) {
        tw_record_free(&tw_finding_schema, self->finding);
        self->finding = tw_record_copy(&tw_finding_schema, result->finding);
    }
    const bool ok = result->mark != TW_SKIP ||
                    tw_builder_keep_log(&self->builder, commit, remark, &line, error);
    if (ok && result->mark == TW_SKIP) {
        tw_set_string(&step->log, tw_text_string(&line));
        tw_set_string(&self->outcome->logs, self->builder.log_folder);
    }
    tw_text_free(&line);
    return ok;
}

static void show_end_of_log(const tw_text *log) {
    char *tail = log->characters;
    if (log->length > LOG_TAIL) {
        tail = strchr(tail + log->length - LOG_TAIL, '\n');
    }
    for (const char *line = NULL; (line = strsep(&tail, "\n")) != NULL;) {
        if (line[0] != '\0') {
            tw_put_visible_line(line, stderr);
        }
    }
}

static bool add_kernel_names(bisection *self, tw_error *error) {
    tw_session session = {0};
    const bool ok = self->regression.plan->kernels == NULL ||
                    tw_session_open(&session, &self->builder.launch, error);
    if (ok) {
        tw_add_kernel_names(&self->kernels, &session);
    }
    tw_session_close(&session);
    return ok;
}

// An end that does not build is most likely a mistake in the set-up, so it stops the search.
static bool build_end(bisection *self, const tw_commit *commit, tw_error *error) {
    fprintf(stderr, "building %.12s\n", commit->hash);
    bool built = false;
    if (!tw_builder_build(&self->builder, commit, &built, error)) {
        return false;
    }
    tw_text path = {0};
    tw_error ignored;
    if (!built && tw_builder_keep_log(&self->builder, commit, error->message, &path, &ignored)) {
        const tw_error why = *error;
        show_end_of_log(&self->builder.log);
        tw_error_set(error, "%s; see %s", why.message, tw_text_string(&path));
    }
    tw_text_free(&path);
    return built && add_kernel_names(self, error);
}

static bool check_ends(bisection *self, tw_error *error) {
    const tw_commit *good = &self->repository.good;
    const tw_commit *bad = &self->repository.bad;
    if (!build_end(self, bad, error) || !self->kind->gather(&self->regression, error)) {
        return TW_FAIL_IN(error, "the bad commit %.12s", bad->hash);
    }
    tw_commit_result at_good = {0};
    bool ok =
        (build_end(self, good, error) && self->kind->choose(&self->regression, &at_good, error)) ||
        TW_FAIL_IN(error, "the good commit %.12s", good->hash);
    ok = ok && tw_patterns_match(self->regression.plan->kernels, &self->kernels, TW_NO_SUCH_KERNEL,
                                 error);
    if (ok) {
        const tw_finding *finding = self->regression.chosen->finding;
        tw_commit_result at_bad = {.mark = TW_BAD,
                                   .finding = tw_record_copy(&tw_finding_schema, finding)};
        if (self->regression.plan->c == NULL) {
            tw_text_add(&at_bad.remark, "case %s", finding->line);
            tw_put_visible_line(tw_text_string(&at_bad.remark), stderr);
            tw_text_clear(&at_bad.remark);
        }
        tw_text_add(&at_bad.remark, "fails (%s: %s)", finding->kernel, finding->kind);
        ok = record(self, bad, &at_bad, error) && record(self, good, &at_good, error);
        tw_commit_result_free(&at_bad);
    }
    tw_commit_result_free(&at_good);
    return ok;
}

// A commit that cannot be judged is skipped, whatever the cause.
static bool test_commit(bisection *self, const tw_commit *commit, tw_mark *mark, tw_error *error) {
    bool built = false;
    if (!tw_builder_build(&self->builder, commit, &built, error)) {
        return false;
    }
    tw_commit_result result = {0};
    if (!built || !self->kind->read(&self->regression, &result, error)) {
        tw_commit_result_free(&result);
        result.mark = TW_SKIP;
        tw_text_add(&result.remark, "%s", error->message);
    }
    *mark = result.mark;
    const bool ok = !tw_interrupted() && record(self, commit, &result, error);
    tw_commit_result_free(&result);
    return ok;
}

static bool narrow_down(bisection *self, tw_error *error) {
    tw_commit next;
    bool ok = tw_bisection_start(&self->repository, &next, error);
    // With only one commit to choose from, git names the bad end itself.
    while (ok && next.hash[0] != '\0' && strcmp(next.hash, self->repository.bad.hash) != 0) {
        tw_mark mark = TW_SKIP;
        ok = test_commit(self, &next, &mark, error) &&
             tw_bisection_mark(&self->repository, mark, &next, error);
    }
    return ok;
}

static bool conclude(const bisection *self, tw_report *report, tw_error *error) {
    tw_bisect_outcome *outcome = self->outcome;
    tw_commit *suspects = NULL;
    size_t count = 0;
    const bool ok = tw_bisection_suspects(&self->repository, &suspects, &count, error);
    for (size_t i = 0; ok && i < count; i++) {
        add_commit(self, &outcome->suspects.any, &suspects[i]);
    }
    if (ok) {
        tw_report_add_finding(report, self->finding);
        outcome->concluded = true;
    }
    if (ok && count == 1 && outcome->seen_good) {
        tw_text names = {0};
        tw_repository_show(&self->repository, suspects, "", true, &names);
        tw_strings_add_lines(&outcome->files, tw_text_string(&names));
        tw_set_string(&outcome->first_bad_commit, suspects->hash);
        tw_text_free(&names);
    }
    free(suspects);
    return ok;
}

bool tw_run_bisect(const tw_bisect *plan, tw_bisect_outcome *outcome, tw_report *report,
                   tw_error *error) {
    bisection self = {.kind = plan->slower >= 0 ? &tw_slowdown : &tw_wrong_result,
                      .regression = {.plan = plan, .launch = &self.builder.launch},
                      .outcome = outcome};
    bool ok = tw_repository_open(&self.repository, plan->good, plan->bad, error);
    if (ok) {
        tw_builder_open(&self.builder, &self.repository, plan->build, &plan->launch);
        ok =
            check_ends(&self, error) && narrow_down(&self, error) && conclude(&self, report, error);
    }
    tw_record_free(&tw_finding_schema, self.finding);
    tw_strings_free(&self.kernels);
    tw_regression_free(&self.regression);
    tw_builder_close(&self.builder);
    tw_repository_close(&self.repository);
    return (!tw_interrupted() || TW_FAIL(error, "interrupted")) && ok;
}
