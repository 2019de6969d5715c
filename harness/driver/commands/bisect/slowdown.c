// The regression of a case that takes more instructions than it did.
#include "base/memory.h"
#include "commands/bench/bench.h"
#include "commands/bench/measurer.h"
#include "commands/bench/workloads.h"
#include "regression.h"

#include <stdlib.h>

static bool open_measurer(const tw_regression *self, tw_measurer *measurer, tw_error *error) {
    return tw_measurer_open(measurer, self->launch, self->plan->kernels, error) &&
           (measurer->log_pipe != NULL ||
            TW_FAIL(error, "runs on hardware, and --slower counts instructions under QEMU"));
}

// Gives 0 instructions, and a remark, if there is no right result to count.
static bool count(tw_measurer *measurer, const tw_case *c, tw_measurement *measured,
                  uint64_t *instructions, tw_text *remark, tw_error *error) {
    if (!tw_measure(measurer, c, NULL, measured, error)) {
        return false;
    }
    const tw_verdict *verdict = &measured->verdict;
    *instructions =
        verdict->outcome == TW_PASSED ? measured->counts.instructions[TW_TRACED_RUN] : 0;
    tw_text_clear(remark);
    if (verdict->outcome == TW_PASSED) {
        tw_add_grouped(remark, *instructions);
        tw_text_add(remark, " instructions");
    } else if (verdict->outcome == TW_SKIPPED) {
        tw_text_add(remark, "declines the case: %s", verdict->detail);
    } else {
        tw_text_add(remark, "fails the case (%s: %s)", measured->kernel, verdict->kind);
    }
    return true;
}

static bool add_candidate(tw_regression *self, tw_measurer *measurer, const tw_case *c,
                          tw_text *remark, tw_error *error) {
    tw_measurement measured;
    uint64_t instructions = 0;
    const bool ok = count(measurer, c, &measured, &instructions, remark, error);
    if (instructions > 0) {
        tw_candidate *candidate = tw_add_candidate(self, c);
        candidate->kernel = tw_duplicate_string(measured.kernel);
        candidate->instructions = instructions;
    }
    return ok;
}

static bool add_workloads(tw_regression *self, tw_measurer *measurer, tw_text *remark,
                          tw_error *error) {
    tw_case_list list = {0};
    bool ok =
        tw_add_workloads(&list, error) && tw_filter_cases(&list, self->plan->selectors, error);
    for (size_t i = 0; ok && i < list.count; i++) {
        tw_case c;
        ok = tw_parse_case(list.lines[i], &c, error);
        if (ok) {
            ok = add_candidate(self, measurer, &c, remark, error);
            tw_case_free(&c);
        }
    }
    tw_case_list_free(&list);
    tw_text_clear(remark);
    tw_text_add(remark, "passes none of the workloads of bench; give a case");
    return ok;
}

static bool gather(tw_regression *self, tw_error *error) {
    tw_measurer measurer;
    tw_text remark = {0};
    const bool ok =
        open_measurer(self, &measurer, error) &&
        (self->plan->c != NULL ? add_candidate(self, &measurer, self->plan->c, &remark, error)
                               : add_workloads(self, &measurer, &remark, error)) &&
        (self->candidate_count > 0 || TW_FAIL(error, "%s", tw_text_string(&remark)));
    tw_text_free(&remark);
    tw_measurer_close(&measurer);
    return ok;
}

static double growth(uint64_t from, uint64_t to) {
    return 100 * ((double)to - (double)from) / (double)from;
}

static tw_finding *new_finding(const tw_regression *self, const char *kernel,
                               uint64_t instructions) {
    tw_text detail = {0};
    tw_text_add(&detail, "instructions rose from ");
    tw_add_grouped(&detail, self->good_instructions);
    tw_text_add(&detail, " at --good to ");
    tw_add_grouped(&detail, instructions);
    tw_text_add(&detail, " (%+.1f%%)", growth(self->good_instructions, instructions));
    char *line = tw_case_line(&self->chosen->c);
    tw_finding *finding =
        tw_record_copy(&tw_finding_schema, &(tw_finding){.kind = "slower",
                                                         .kernel = kernel,
                                                         .count = 1,
                                                         .line = line,
                                                         .detail = tw_text_string(&detail)});
    free(line);
    tw_text_free(&detail);
    tw_set_replay(self, finding, "bench", self->plan->kernels, &self->chosen->c);
    return finding;
}

// Takes the candidate that grew most.
static bool choose(tw_regression *self, tw_commit_result *result, tw_error *error) {
    tw_measurer measurer;
    bool ok = open_measurer(self, &measurer, error);
    double most = 0;
    for (tw_candidate *candidate = self->candidates;
         ok && candidate < self->candidates + self->candidate_count; candidate++) {
        tw_measurement measured;
        uint64_t before = 0;
        ok = count(&measurer, &candidate->c, &measured, &before, &result->remark, error);
        if (before > 0 &&
            (self->chosen == NULL || growth(before, candidate->instructions) > most)) {
            most = growth(before, candidate->instructions);
            self->chosen = candidate;
            self->good_instructions = before;
        }
    }
    tw_measurer_close(&measurer);
    if (!ok || self->chosen == NULL) {
        return ok && TW_FAIL(error, "%s", tw_text_string(&result->remark));
    }
    result->mark = TW_GOOD;
    tw_text_clear(&result->remark);
    tw_add_grouped(&result->remark, self->good_instructions);
    tw_text_add(&result->remark, " instructions");
    self->chosen->finding = new_finding(self, self->chosen->kernel, self->chosen->instructions);
    return most > self->plan->slower ||
           TW_FAIL(error, "takes %s, and the bad commit is not more than %g%% slower (%+.1f%%)",
                   tw_text_string(&result->remark), self->plan->slower, most);
}

static bool read_commit(const tw_regression *self, tw_commit_result *result, tw_error *error) {
    tw_measurer measurer;
    tw_measurement measured;
    uint64_t instructions = 0;
    const bool ok =
        open_measurer(self, &measurer, error) &&
        count(&measurer, &self->chosen->c, &measured, &instructions, &result->remark, error);
    result->mark = TW_SKIP;
    if (instructions > 0) {
        const double change = growth(self->good_instructions, instructions);
        tw_text_add(&result->remark, " (%+.1f%%)", change);
        result->mark = change > self->plan->slower ? TW_BAD : TW_GOOD;
    }
    if (result->mark == TW_BAD) {
        result->finding = new_finding(self, measured.kernel, instructions);
    }
    tw_measurer_close(&measurer);
    return ok;
}

const tw_regression_kind tw_slowdown = {gather, choose, read_commit};
