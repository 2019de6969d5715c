#include "family.h"

#include "base/memory.h"
#include "cases/line.h"
#include "commands/scheduler.h"
#include "report/report.h"
#include "session/lengths.h"

#include <stdlib.h>

// The right kernel gets every case that its faults get, and at least so many.
enum { LEAST_CASES_FOR_THE_RIGHT_KERNEL = 100 };

// What is known about one kernel.
typedef struct kernel_state {
    bool selected;
    bool passed_a_case;  // one that has a result
    tw_finding *finding; // in the family's own report
} kernel_state;

typedef struct family_check {
    const tw_selftest *settings;
    tw_findings findings;
    tw_scheduler scheduler;
    tw_session *session;
    size_t right;         // indexes the session's kernels
    kernel_state *states; // likewise
    size_t drawn;
} family_check;

bool tw_is_planted_in(const char *name, const char *right) {
    const size_t length = strlen(right);
    return strncmp(name, right, length) == 0 && name[length] == '.';
}

bool tw_selects_fault(const tw_selftest *settings, const char *name, const char *right) {
    return tw_is_planted_in(name, right) &&
           (settings->kernels == NULL || tw_name_matches(settings->kernels, name) ||
            tw_name_matches(settings->kernels, right));
}

static const char *name_of(const family_check *self, size_t kernel) {
    return self->session->kernels[kernel].info->name;
}

static void choose_kernels(family_check *self, const char *right) {
    self->states = tw_allocate(self->session->hello.kernel_count, sizeof(kernel_state));
    for (size_t i = 0; i < self->session->hello.kernel_count; i++) {
        self->states[i].selected = tw_selects_fault(self->settings, name_of(self, i), right);
        if (strcmp(name_of(self, i), right) == 0) {
            self->right = i;
        } else {
            self->session->kernels[i].runnable &= self->states[i].selected;
        }
    }
}

static bool note_verdict(family_check *self, const tw_case *c, const tw_verdict *verdict,
                         tw_error *error) {
    kernel_state *target = &self->states[verdict->kernel];
    target->passed_a_case |=
        verdict->outcome == TW_PASSED && tw_tensor_count(&c->problem.outputs[0]) > 0;
    bool ok = true;
    if (target->finding == NULL) {
        const tw_failure failure = {c, name_of(self, verdict->kernel), verdict};
        const tw_report *own = self->findings.report;
        const size_t before = own->findings.count;
        ok = verdict->outcome == TW_FAILED
                 ? tw_findings_add(&self->findings, self->session, &failure, NULL, error)
                 : tw_scheduler_judge_kernel_bias(&self->scheduler, verdict->kernel, error);
        if (own->findings.count > before) {
            target->finding = own->findings.items[before];
            target->finding->caught_at = self->drawn;
        }
    }
    if (target->finding != NULL && target->passed_a_case) {
        self->session->kernels[verdict->kernel].runnable = verdict->kernel == self->right;
    }
    return ok;
}

static bool check_next_case(family_check *self, const tw_selection *selection, tw_error *error) {
    tw_case c;
    if (!tw_selected_case(selection, &selection->ops[0], self->drawn++, &c, error)) {
        return false;
    }
    tw_trial trial = {.c = &c};
    bool ok = tw_check(&self->scheduler.checkers[0], &trial, 1, error);
    if (ok) {
        tw_tally_add(&self->scheduler.tally, &trial, self->drawn);
    }
    for (size_t i = 0; ok && i < trial.verdict_count; i++) {
        ok = note_verdict(self, &c, &trial.verdicts[i], error);
    }
    tw_trial_free(&trial);
    tw_case_free(&c);
    return ok;
}

static bool is_over(const family_check *self) {
    bool settled = self->drawn >= LEAST_CASES_FOR_THE_RIGHT_KERNEL;
    for (size_t i = 0; i < self->session->hello.kernel_count; i++) {
        settled = settled && (i == self->right || !self->session->kernels[i].runnable);
    }
    return settled || self->drawn == self->settings->selectors.cases ||
           self->states[self->right].finding != NULL;
}

static bool check_cases(family_check *self, tw_error *error) {
    tw_selection selection;
    bool ok =
        tw_select(&selection, &self->settings->selectors, self->session, error) &&
        (selection.count > 0 || TW_FAIL(error, "no case meets the types and `where` of kernel '%s'",
                                        name_of(self, self->right)));
    while (ok && !is_over(self)) {
        ok = check_next_case(self, &selection, error);
    }
    tw_selection_free(&selection);
    return ok;
}

// Reads the shrunk line back, for its size and to show it to the right kernel. The line of a bias
// overrides the contract, so that it proves nothing there.
static bool examine_line(family_check *self, tw_finding *finding, bool *right_fails,
                         tw_error *error) {
    tw_case c;
    if (!tw_parse_case(finding->line, &c, error)) {
        return TW_FAIL_IN(error, "a bug in twincheck: a shrunk line does not parse");
    }
    finding->input_elements = tw_case_input_elements(&c);
    tw_verdict verdict;
    const bool ok = tw_check_one(&self->scheduler.checkers[0], &c, name_of(self, self->right),
                                 false, &verdict, error);
    *right_fails = ok && verdict.outcome == TW_FAILED && c.overrides == 0;
    tw_case_free(&c);
    return ok;
}

// Why a fault does not count as caught; null if it does.
static const char *objection_to(const family_check *self, const kernel_state *target,
                                bool right_fails) {
    if (right_fails || self->states[self->right].finding != NULL) {
        return "the kernel also fails without the fault";
    }
    if (target->finding == NULL) {
        return "no case caught it";
    }
    if (!tw_finding_replays(target->finding)) {
        return "its case passes in a new runner";
    }
    return target->passed_a_case ? NULL : "it fails every case, so catching it proves nothing";
}

static void count_fault(const family_check *self, size_t kernel, tw_outcome outcome,
                        tw_report *report) {
    const tw_session_kernel *planted = &self->session->kernels[kernel];
    const tw_type first_type =
        (tw_type)__builtin_ctz(planted->info->types | TW_TYPE(TW_TYPE_COUNT - 1));
    tw_report_count(report, planted->info->op_name, tw_type_names[first_type],
                    self->session->start.cpu, outcome, 1);
}

static bool report_fault(family_check *self, size_t kernel, tw_report *report, tw_error *error) {
    const kernel_state *target = &self->states[kernel];
    bool right_fails = false;
    if (target->finding != NULL && !examine_line(self, target->finding, &right_fails, error)) {
        return false;
    }
    const char *objection = objection_to(self, target, right_fails);
    count_fault(self, kernel, objection == NULL ? TW_PASSED : TW_FAILED, report);
    if (objection == NULL) {
        tw_report_add_finding(report, target->finding)->planted = true;
    } else {
        tw_finding *missed = tw_report_add_finding(
            report, &(tw_finding){.kind = TW_KIND_MISSED,
                                  .kernel = name_of(self, kernel),
                                  .op = self->session->kernels[kernel].info->op_name,
                                  .count = self->drawn,
                                  .line = target->finding != NULL ? target->finding->line : "",
                                  .detail = objection});
        tw_strings_add(&missed->cpus, self->session->start.cpu);
    }
    return true;
}

static bool check_and_report(family_check *self, tw_report *report, tw_error *error) {
    const tw_session_kernel *right = &self->session->kernels[self->right];
    const bool runnable = right->runnable && !tw_is_misemulated(self->session, right);
    if (!runnable && tw_newer_qemu_would_help(self->session)) {
        tw_report_note(report, "the faults of %s need " TW_QEMU_REMEDY, right->info->name);
    }
    bool ok = !runnable || check_cases(self, error);
    if (self->states[self->right].finding != NULL) {
        tw_report_add_finding(report, self->states[self->right].finding);
    }
    for (size_t i = 0; ok && i < self->session->hello.kernel_count; i++) {
        if (self->states[i].selected && runnable) {
            ok = report_fault(self, i, report, error);
        } else if (self->states[i].selected) {
            count_fault(self, i, TW_SKIPPED, report);
        }
    }
    report->right_kernel_cases += self->scheduler.tally.kernels[self->right].row.cases;
    return ok;
}

bool tw_check_family(const tw_selftest *settings, const char *right, tw_report *report,
                     tw_error *error) {
    static const tw_known nothing_known;
    family_check self = {.settings = settings,
                         .findings = {.report = tw_report_new("selftest"),
                                      .known = &nothing_known,
                                      .program = settings->program,
                                      .shrinks = settings->shrinks}};
    bool ok = tw_scheduler_open(&self.scheduler, &settings->launch, NULL, 1, &self.findings, error);
    if (ok) {
        self.session = &self.scheduler.checkers[0].session;
        self.session->hang_limit = 0; // a fault that hangs has yet to show that it can pass
        choose_kernels(&self, right);
        ok = check_and_report(&self, report, error);
    }
    tw_scheduler_close(&self.scheduler);
    tw_findings_free(&self.findings);
    tw_report_free(self.findings.report);
    free(self.states);
    return ok;
}
