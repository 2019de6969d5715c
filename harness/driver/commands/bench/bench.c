#include "bench.h"

#include "base/jobs.h"
#include "base/memory.h"
#include "base/smaller.h"
#include "baseline.h"
#include "meter.h"
#include "report/report.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct work {
    const tw_bench *bench;
    tw_measurement *measurements; // by case, then by launch
    bool *done;                   // by case
    atomic_size_t next;
    atomic_bool broken;
    tw_error *error; // the first
} work;

typedef struct worker {
    work *work;
    tw_meter *meters; // by launch
} worker;

static bool open_meters(worker *self, tw_error *error) {
    const tw_bench *bench = self->work->bench;
    bool ok = true;
    for (size_t i = 0; ok && i < bench->launch_count; i++) {
        ok = tw_meter_open(&self->meters[i], &bench->launches[i], bench->kernels, error) &&
             (bench->model == NULL || self->meters[i].tap != NULL ||
              TW_FAIL(error, "--cycles models QEMU's trace, and this runner is on hardware"));
        self->meters[i].known = bench->known;
    }
    return ok;
}

static void show_progress(const char *text) {
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%-40s\r", text);
    }
}

static bool measure_case(const worker *self, size_t index, tw_error *error) {
    const tw_bench *bench = self->work->bench;
    char progress[64];
    snprintf(progress, sizeof progress, "measuring %zu of %zu", index + 1, bench->cases->count);
    show_progress(progress);
    tw_case c;
    if (!tw_parse_case(bench->cases->lines[index], &c, error)) {
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < bench->launch_count; i++) {
        ok = tw_measure(&self->meters[i], &c, bench->model,
                        &self->work->measurements[index * bench->launch_count + i], error);
    }
    tw_case_free(&c);
    self->work->done[index] = ok;
    return ok;
}

static void labour(void *workers, size_t job) {
    worker *self = (worker *)workers + job;
    work *shared = self->work;
    tw_error error;
    bool ok = job == 0 || open_meters(self, &error);
    for (size_t index = 0;
         ok && !shared->broken && (index = shared->next++) < shared->bench->cases->count;) {
        ok = measure_case(self, index, &error);
    }
    if (!ok && !atomic_exchange(&shared->broken, true)) {
        *shared->error = error;
    }
}

// The first worker's meters are open.
static void run_workers(worker *workers, size_t count) {
    for (size_t i = 0; i < workers->work->bench->launch_count; i++) {
        count = workers->meters[i].timed != NULL ? 1 : count; // others would disturb its time
    }
    tw_run_jobs(count, labour, workers);
    show_progress("");
}

static void set_counts(json_t *row, const tw_measurement *measured, const tw_model *model) {
    const uint64_t *instructions = measured->counts.instructions;
    json_object_set_new(row, "instructions", tw_json_size(instructions[TW_TRACED_RUN]));
    json_object_set_new(row, "configure_instructions",
                        tw_json_size(instructions[TW_TRACED_CONFIGURE]));
    json_object_set_new(row, "prepare_instructions", tw_json_size(instructions[TW_TRACED_PREPARE]));
    if (model != NULL) {
        json_object_set_new(row, "modelled_cycles", tw_json_size(measured->cycles));
        json_object_set_new(row, "cycle_model",
                            json_sprintf("%s, llvm-mca %s", model->core, model->version));
    }
}

static void set_time(json_t *row, const tw_measurement *measured, const tw_meter *meter) {
    json_object_set_new(row, "seconds", json_real(measured->timing.median));
    json_object_set_new(row, "seconds_spread", json_real(measured->timing.spread));
    json_object_set_new(row, "samples", tw_json_size(measured->timing.samples));
    json_object_set_new(row, "timed_kernel", tw_json_string(measured->timed_kernel));
    json_object_set_new(row, "timed_on", json_sprintf("MIDR 0x%08x", meter->timed_core));
}

static json_t *new_row(const tw_case *c, const tw_measurement *measured, const tw_meter *meter,
                       const tw_model *model) {
    const tw_session *session = &meter->checker.session;
    const tw_verdict *verdict = &measured->verdict;
    json_t *row = json_pack(
        "{so so so so so sn so}", "case", tw_case_json(c), "runner",
        tw_json_string(tw_launch_name(&session->launch)), "cpu", tw_json_string(session->start.cpu),
        "compiler", tw_json_string(session->hello.compiler), "kernel",
        measured->kernel != NULL ? tw_json_string(measured->kernel) : json_null(), "instructions",
        "elements", tw_json_size(tw_tensor_count(&c->problem.outputs[0])));
    if (verdict->outcome != TW_PASSED) {
        json_object_set_new(
            row, tw_outcome_name(verdict->outcome),
            tw_json_string(verdict->outcome == TW_FAILED ? verdict->kind : verdict->detail));
        return row;
    }
    if (measured->excuse != NULL) {
        json_object_set_new(row, "excused", tw_json_string(measured->excuse->reason));
    }
    if (measured->counted) {
        set_counts(row, measured, model);
    }
    if (measured->timing.samples > 0) {
        set_time(row, measured, meter);
    }
    return row;
}

static bool report_row(const tw_bench *bench, const tw_case *c, const tw_measurement *measured,
                       const tw_meter *meter, tw_findings *findings, tw_error *error) {
    json_t *report = findings->report;
    json_t *row = new_row(c, measured, meter, bench->model);
    json_array_append_new(tw_json_list(report, "results"), row);
    if (measured->counts.other_threads) {
        tw_report_note(report, "%s runs threads of its own, whose instructions are not counted",
                       measured->kernel);
    }
    const bool slower = bench->baseline != NULL &&
                        tw_compare_with_baseline(row, bench->baseline, bench->threshold, report);
    tw_json_add_count(report, tw_outcome_name(slower ? TW_FAILED : measured->verdict.outcome), 1);
    const tw_failure failure = {c, measured->kernel, &measured->verdict};
    return measured->verdict.outcome != TW_FAILED ||
           tw_findings_add(findings, measured->judged_in, &failure, NULL, error);
}

static bool report_rows(const work *done, const tw_meter *meters, tw_findings *findings,
                        tw_error *error) {
    const tw_bench *bench = done->bench;
    bool ok = true;
    for (size_t index = 0; ok && index < bench->cases->count && done->done[index]; index++) {
        tw_case c;
        if (!tw_parse_case(bench->cases->lines[index], &c, error)) {
            return false;
        }
        for (size_t i = 0; ok && i < bench->launch_count; i++) {
            ok = report_row(bench, &c, &done->measurements[index * bench->launch_count + i],
                            &meters[i], findings, error);
        }
        tw_case_free(&c);
    }
    return ok;
}

bool tw_run_bench(const tw_bench *bench, tw_findings *findings, tw_error *error) {
    const size_t cases = bench->cases->count;
    const size_t count = tw_smaller(bench->jobs, cases);
    work shared = {.bench = bench,
                   .measurements = tw_allocate(cases * bench->launch_count, sizeof(tw_measurement)),
                   .done = tw_allocate(cases, sizeof(bool)),
                   .error = error};
    worker *workers = tw_allocate(count, sizeof *workers);
    tw_meter *meters = tw_allocate(count * bench->launch_count, sizeof *meters);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.work = &shared, .meters = meters + i * bench->launch_count};
    }
    bool ok = open_meters(workers, error);
    if (ok) {
        run_workers(workers, count);
        ok = report_rows(&shared, meters, findings, error) && !shared.broken &&
             (bench->baseline == NULL || tw_baseline_was_used(findings->report, error));
    }
    for (size_t i = 0; i < count * bench->launch_count; i++) {
        tw_meter_close(&meters[i]);
    }
    free(meters);
    free(workers);
    free(shared.done);
    free(shared.measurements);
    return ok;
}
