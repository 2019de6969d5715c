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
    json_t *report;
    json_t *finding; // at the earliest commit that is known to be bad
    bool seen_good;
} hunt;

static json_t *describe_commit(const hunt *self, const tw_commit *commit) {
    tw_text subject = {0};
    tw_repository_show(&self->repository, commit, "%s", false, &subject);
    return json_pack("{ss so}", "commit", commit->hash, "subject", tw_json_take(&subject));
}

static bool record(hunt *self, const tw_commit *commit, const tw_reading *reading,
                   tw_error *error) {
    static const char *const marks[] = {[TW_GOOD] = "good", [TW_BAD] = "bad", [TW_SKIP] = "skip"};
    const char *remark = tw_text_string(&reading->remark);
    json_t *step = describe_commit(self, commit);
    json_object_set_new(step, "mark", json_string(marks[reading->mark]));
    json_object_set_new(step, "remark", tw_json_string(remark));
    json_array_append_new(tw_json_list(self->report, "steps"), step);
    tw_text line = {0};
    tw_text_add(&line, "%-4s %.12s %s: %s", marks[reading->mark], commit->hash,
                tw_json_text(step, "subject"), remark);
    tw_put_visible_line(tw_text_string(&line), stderr);
    tw_text_clear(&line);
    self->seen_good |= reading->mark == TW_GOOD;
    if (reading->mark == TW_BAD) {
        json_decref(self->finding);
        self->finding = json_incref(reading->finding);
    }
    const bool ok = reading->mark != TW_SKIP ||
                    tw_workshop_keep_log(&self->workshop, commit, remark, &line, error);
    if (ok && reading->mark == TW_SKIP) {
        json_object_set_new(step, "log", tw_json_string(tw_text_string(&line)));
        json_object_set_new(self->report, "logs", tw_json_string(self->workshop.log_folder));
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
        json_t *finding = self->symptom.chosen->finding;
        tw_reading at_bad = {.mark = TW_BAD, .finding = json_incref(finding)};
        if (self->symptom.plan->c == NULL) {
            tw_text_add(&at_bad.remark, "case %s", tw_json_text(finding, "case"));
            tw_put_visible_line(tw_text_string(&at_bad.remark), stderr);
            tw_text_clear(&at_bad.remark);
        }
        tw_text_add(&at_bad.remark, "fails (%s: %s)", tw_json_text(finding, "kernel"),
                    tw_json_text(finding, "kind"));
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

static void add_files(const hunt *self, const tw_commit *commit) {
    tw_text names = {0};
    tw_repository_show(&self->repository, commit, "", true, &names);
    json_t *files = tw_json_list(self->report, "files");
    char *rest = names.characters;
    for (const char *name = NULL; (name = strsep(&rest, "\n")) != NULL;) {
        if (name[0] != '\0') {
            json_array_append_new(files, tw_json_string(name));
        }
    }
    tw_text_free(&names);
}

static bool conclude(const hunt *self, tw_error *error) {
    tw_commit *suspects = NULL;
    size_t count = 0;
    const bool ok = tw_bisection_suspects(&self->repository, &suspects, &count, error);
    for (size_t i = 0; ok && i < count; i++) {
        json_array_append_new(tw_json_list(self->report, "suspects"),
                              describe_commit(self, &suspects[i]));
    }
    if (ok) {
        json_array_append(tw_json_list(self->report, "findings"), self->finding);
        json_object_set_new(self->report, "seen_good", json_boolean(self->seen_good));
    }
    if (ok && count == 1 && self->seen_good) {
        json_object_set_new(self->report, "first_bad_commit", json_string(suspects->hash));
        add_files(self, suspects);
    }
    free(suspects);
    return ok;
}

bool tw_run_bisect(const tw_bisect *plan, json_t *report, tw_error *error) {
    hunt self = {.kind = plan->slower >= 0 ? &tw_slowdown : &tw_wrong_result,
                 .symptom = {.plan = plan, .launch = &self.workshop.launch},
                 .report = report};
    bool ok = tw_repository_open(&self.repository, plan->good, plan->bad, error);
    if (ok) {
        tw_workshop_open(&self.workshop, &self.repository, plan->build, &plan->launch);
        ok = check_ends(&self, error) && narrow_down(&self, error) && conclude(&self, error);
    }
    json_decref(self.finding);
    tw_symptom_free(&self.symptom);
    tw_workshop_close(&self.workshop);
    tw_repository_close(&self.repository);
    return (!tw_interrupted() || TW_FAIL(error, "interrupted")) && ok;
}
