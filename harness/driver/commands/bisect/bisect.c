#include "bisect.h"

#include "base/interrupt.h"
#include "symptom.h"
#include "workshop.h"

#include <stdlib.h>

enum { LOG_TAIL = 800 };

typedef struct hunt {
    tw_repository repository;
    tw_workshop workshop;
    const tw_symptom_kind *kind;
    tw_symptom symptom;
    tw_bisect_outcome *outcome;
    tw_finding *finding; // at the earliest commit that is known to be bad
} hunt;

static tw_bisect_step *add_commit(const hunt *self, tw_list *list, const tw_commit *commit) {
    tw_text subject = {0};
    tw_repository_show(&self->repository, commit, "%s", false, &subject);
    tw_bisect_step *step =
        tw_add_row(list, &tw_bisect_step_schema,
                   &(tw_bisect_step){.commit = commit->hash, .subject = tw_text_string(&subject)});
    tw_text_free(&subject);
    return step;
}

static bool record(hunt *self, const tw_commit *commit, const tw_reading *reading,
                   tw_error *error) {
    static const char *const marks[] = {[TW_GOOD] = "good", [TW_BAD] = "bad", [TW_SKIP] = "skip"};
    const char *remark = tw_text_string(&reading->remark);
    tw_bisect_step *step = add_commit(self, &self->outcome->steps.any, commit);
    tw_set_string(&step->mark, marks[reading->mark]);
    tw_set_string(&step->remark, remark);
    tw_text line = {0};
    tw_text_add(&line, "%-4s %.12s %s: %s", marks[reading->mark], commit->hash, step->subject,
                remark);
    tw_put_visible_line(tw_text_string(&line), stderr);
    tw_text_clear(&line);
    self->outcome->seen_good |= reading->mark == TW_GOOD;
    if (reading->mark == TW_BAD) {
        tw_record_free(&tw_finding_schema, self->finding);
        self->finding = tw_record_copy(&tw_finding_schema, reading->finding);
    }
    const bool ok = reading->mark != TW_SKIP ||
                    tw_workshop_keep_log(&self->workshop, commit, remark, &line, error);
    if (ok && reading->mark == TW_SKIP) {
        tw_set_string(&step->log, tw_text_string(&line));
        tw_set_string(&self->outcome->logs, self->workshop.log_folder);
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

// An end that does not build is most likely a mistake in the set-up, so it stops the search.
static bool build_end(hunt *self, const tw_commit *commit, tw_error *error) {
    fprintf(stderr, "building %.12s\n", commit->hash);
    bool built = false;
    if (!tw_workshop_build(&self->workshop, commit, &built, error)) {
        return false;
    }
    tw_text path = {0};
    tw_error ignored;
    if (!built && tw_workshop_keep_log(&self->workshop, commit, error->message, &path, &ignored)) {
        const tw_error why = *error;
        show_end_of_log(&self->workshop.log);
        tw_error_set(error, "%s; see %s", why.message, tw_text_string(&path));
    }
    tw_text_free(&path);
    return built;
}

static bool check_ends(hunt *self, tw_error *error) {
    const tw_commit *good = &self->repository.good;
    const tw_commit *bad = &self->repository.bad;
    if (!build_end(self, bad, error) || !self->kind->gather(&self->symptom, error)) {
        return TW_FAIL_IN(error, "the bad commit %.12s", bad->hash);
    }
    tw_reading at_good = {0};
    bool ok =
        (build_end(self, good, error) && self->kind->choose(&self->symptom, &at_good, error)) ||
        TW_FAIL_IN(error, "the good commit %.12s", good->hash);
    if (ok) {
        const tw_finding *finding = self->symptom.chosen->finding;
        tw_reading at_bad = {.mark = TW_BAD,
                             .finding = tw_record_copy(&tw_finding_schema, finding)};
        if (self->symptom.plan->c == NULL) {
            tw_text_add(&at_bad.remark, "case %s", finding->line);
            tw_put_visible_line(tw_text_string(&at_bad.remark), stderr);
            tw_text_clear(&at_bad.remark);
        }
        tw_text_add(&at_bad.remark, "fails (%s: %s)", finding->kernel, finding->kind);
        ok = record(self, bad, &at_bad, error) && record(self, good, &at_good, error);
        tw_reading_free(&at_bad);
    }
    tw_reading_free(&at_good);
    return ok;
}

// A commit that cannot be judged is skipped, whatever the cause.
static bool test_commit(hunt *self, const tw_commit *commit, tw_mark *mark, tw_error *error) {
    bool built = false;
    if (!tw_workshop_build(&self->workshop, commit, &built, error)) {
        return false;
    }
    tw_reading reading = {0};
    if (!built || !self->kind->read(&self->symptom, &reading, error)) {
        tw_reading_free(&reading);
        reading.mark = TW_SKIP;
        tw_text_add(&reading.remark, "%s", error->message);
    }
    *mark = reading.mark;
    const bool ok = !tw_interrupted() && record(self, commit, &reading, error);
    tw_reading_free(&reading);
    return ok;
}

static bool narrow_down(hunt *self, tw_error *error) {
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

static bool conclude(const hunt *self, tw_report *report, tw_error *error) {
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
    hunt self = {.kind = plan->slower >= 0 ? &tw_slowdown : &tw_wrong_result,
                 .symptom = {.plan = plan, .launch = &self.workshop.launch},
                 .outcome = outcome};
    bool ok = tw_repository_open(&self.repository, plan->good, plan->bad, error);
    if (ok) {
        tw_workshop_open(&self.workshop, &self.repository, plan->build, &plan->launch);
        ok =
            check_ends(&self, error) && narrow_down(&self, error) && conclude(&self, report, error);
    }
    tw_record_free(&tw_finding_schema, self.finding);
    tw_symptom_free(&self.symptom);
    tw_workshop_close(&self.workshop);
    tw_repository_close(&self.repository);
    return (!tw_interrupted() || TW_FAIL(error, "interrupted")) && ok;
}
