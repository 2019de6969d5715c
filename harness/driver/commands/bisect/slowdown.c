// The symptom of a case that takes more instructions than it did.
#include "base/memory.h"
#include "commands/bench/bench.h"
#include "commands/bench/meter.h"
#include "commands/bench/workloads.h"
#include "symptom.h"

#include <stdlib.h>

static bool open_meter(const tw_symptom *self, tw_meter *meter, tw_error *error) {
    return tw_meter_open(meter, self->launch, self->plan->kernels, error) &&
           (meter->tap != NULL ||
            TW_FAIL(error, "runs on hardware, and --slower counts instructions under QEMU"));
}

// Gives 0 instructions, and a remark, if there is no right result to count.
static bool count(tw_meter *meter, const tw_case *c, tw_measurement *measured,
                  uint64_t *instructions, tw_text *remark, tw_error *error) {
    if (!tw_measure(meter, c, NULL, measured, error)) {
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

static bool add_lead(tw_symptom *self, tw_meter *meter, const tw_case *c, tw_text *remark,
                     tw_error *error) {
    tw_measurement measured;
    uint64_t instructions = 0;
    const bool ok = count(meter, c, &measured, &instructions, remark, error);
    if (instructions > 0) {
        tw_lead *lead = tw_add_lead(self, c);
        lead->kernel = tw_duplicate_string(measured.kernel);
        lead->instructions = instructions;
    }
    return ok;
}

static bool add_workloads(tw_symptom *self, tw_meter *meter, tw_text *remark, tw_error *error) {
    tw_case_list list = {0};
    bool ok =
        tw_add_workloads(&list, error) && tw_filter_cases(&list, self->plan->selectors, error);
    for (size_t i = 0; ok && i < list.count; i++) {
        tw_case c;
        ok = tw_parse_case(list.lines[i], &c, error);
        if (ok) {
            ok = add_lead(self, meter, &c, remark, error);
            tw_case_free(&c);
        }
    }
    tw_case_list_free(&list);
    tw_text_clear(remark);
    tw_text_add(remark, "passes none of the workloads of bench; give a case");
    return ok;
}

static bool gather(tw_symptom *self, tw_error *error) {
    tw_meter meter;
    tw_text remark = {0};
    const bool ok = open_meter(self, &meter, error) &&
                    (self->plan->c != NULL ? add_lead(self, &meter, self->plan->c, &remark, error)
                                           : add_workloads(self, &meter, &remark, error)) &&
                    (self->lead_count > 0 || TW_FAIL(error, "%s", tw_text_string(&remark)));
    tw_text_free(&remark);
    tw_meter_close(&meter);
    return ok;
}

static double growth(uint64_t from, uint64_t to) {
    return 100 * ((double)to - (double)from) / (double)from;
}

static tw_finding *new_finding(const tw_symptom *self, const char *kernel, uint64_t instructions) {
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

// Takes the lead that grew most.
static bool choose(tw_symptom *self, tw_reading *reading, tw_error *error) {
    tw_meter meter;
    bool ok = open_meter(self, &meter, error);
    double most = 0;
    for (tw_lead *lead = self->leads; ok && lead < self->leads + self->lead_count; lead++) {
        tw_measurement measured;
        uint64_t before = 0;
        ok = count(&meter, &lead->c, &measured, &before, &reading->remark, error);
        if (before > 0 && (self->chosen == NULL || growth(before, lead->instructions) > most)) {
            most = growth(before, lead->instructions);
            self->chosen = lead;
            self->good_instructions = before;
        }
    }
    tw_meter_close(&meter);
    if (!ok || self->chosen == NULL) {
        return ok && TW_FAIL(error, "%s", tw_text_string(&reading->remark));
    }
    reading->mark = TW_GOOD;
    tw_text_clear(&reading->remark);
    tw_add_grouped(&reading->remark, self->good_instructions);
    tw_text_add(&reading->remark, " instructions");
    self->chosen->finding = new_finding(self, self->chosen->kernel, self->chosen->instructions);
    return most > self->plan->slower ||
           TW_FAIL(error, "takes %s, and the bad commit is not more than %g%% slower (%+.1f%%)",
                   tw_text_string(&reading->remark), self->plan->slower, most);
}

static bool read_commit(const tw_symptom *self, tw_reading *reading, tw_error *error) {
    tw_meter meter;
    tw_measurement measured;
    uint64_t instructions = 0;
    const bool ok =
        open_meter(self, &meter, error) &&
        count(&meter, &self->chosen->c, &measured, &instructions, &reading->remark, error);
    reading->mark = TW_SKIP;
    if (instructions > 0) {
        const double change = growth(self->good_instructions, instructions);
        tw_text_add(&reading->remark, " (%+.1f%%)", change);
        reading->mark = change > self->plan->slower ? TW_BAD : TW_GOOD;
    }
    if (reading->mark == TW_BAD) {
        reading->finding = new_finding(self, measured.kernel, instructions);
    }
    tw_meter_close(&meter);
    return ok;
}

const tw_symptom_kind tw_slowdown = {gather, choose, read_commit};
