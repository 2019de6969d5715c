#include "bench.h"

#include "base/jobs.h"
#include "base/memory.h"
#include "base/smaller.h"
#include "baseline.h"
#include "measurer.h"
#include "report/report.h"

#include <math.h>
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
    tw_measurer *measurers; // by launch
} worker;

static bool open_measurers(worker *self, tw_error *error) {
    const tw_bench *bench = self->work->bench;
    bool ok = true;
    for (size_t i = 0; ok && i < bench->launch_count; i++) {
        ok = tw_measurer_open(&self->measurers[i], &bench->launches[i], bench->kernels, error) &&
             (bench->model == NULL || self->measurers[i].log_pipe != NULL ||
              TW_FAIL(error, "--cycles models QEMU's trace, and this runner is on hardware"));
        self->measurers[i].known = bench->known;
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
        ok = tw_measure(&self->measurers[i], &c, bench->model,
                        &self->work->measurements[index * bench->launch_count + i], error);
    }
    tw_case_free(&c);
    self->work->done[index] = ok;
    return ok;
}

static void run_worker(void *workers, size_t job) {
    worker *self = (worker *)workers + job;
    work *shared = self->work;
    tw_error error;
    bool ok = job == 0 || open_measurers(self, &error);
    for (size_t index = 0;
         ok && !shared->broken && (index = shared->next++) < shared->bench->cases->count;) {
        ok = measure_case(self, index, &error);
    }
    if (!ok && !atomic_exchange(&shared->broken, true)) {
        *shared->error = error;
    }
}

// The first worker's measurers are open.
static void run_workers(worker *workers, size_t count) {
    for (size_t i = 0; i < workers->work->bench->launch_count; i++) {
        count = workers->measurers[i].timed != NULL ? 1 : count; // others would disturb its time
    }
    tw_run_jobs(count, run_worker, workers);
    show_progress("");
}

static tw_bench_result *add_row(const tw_bench *bench, const tw_case *c,
                                const tw_measurement *measured, const tw_measurer *measurer) {
    const tw_session *session = &measurer->checker.session;
    const tw_verdict *verdict = &measured->verdict;
    const bool passed = verdict->outcome == TW_PASSED;
    const bool counted = passed && measured->counted;
    const bool modelled = counted && bench->model != NULL;
    const bool timed = passed && measured->timing.samples > 0;
    const uint64_t *instructions = measured->counts.instructions;
    tw_text model = {0};
    if (modelled) {
        tw_text_add(&model, "%s, llvm-mca %s", bench->model->core, bench->model->version);
    }
    char core[24];
    snprintf(core, sizeof core, "MIDR 0x%08x", measurer->timed_core);
    const tw_bench_result row = {
        .line = tw_case_line(c),
        .runner = tw_launch_name(&session->launch),
        .cpu = session->start.cpu,
        .compiler = session->hello.compiler,
        .kernel = measured->kernel,
        .failed = verdict->outcome == TW_FAILED ? verdict->kind : NULL,
        .skipped = verdict->outcome == TW_SKIPPED ? verdict->detail : NULL,
        .excused = passed && measured->excuse != NULL ? measured->excuse->reason : NULL,
        .elements = tw_tensor_count(&c->problem.outputs[0]),
        .instructions = counted ? (double)instructions[TW_TRACED_RUN] : NAN,
        .configure_instructions = counted ? (double)instructions[TW_TRACED_CONFIGURE] : NAN,
        .prepare_instructions = counted ? (double)instructions[TW_TRACED_PREPARE] : NAN,
        .modelled_cycles = modelled ? (double)measured->cycles : NAN,
        .cycle_model = model.characters,
        .seconds = timed ? measured->timing.median : NAN,
        .seconds_spread = timed ? measured->timing.spread : NAN,
        .samples = timed ? measured->timing.samples : 0,
        .timed_kernel = timed ? measured->timed_kernel : NULL,
        .timed_on = timed ? core : NULL,
        .change_percent = {NAN, NAN, NAN},
    };
    tw_bench_result *added = tw_add_row(&bench->out->results.any, &tw_bench_result_schema, &row);
    free((void *)row.line);
    tw_text_free(&model);
    return added;
}

static bool report_row(const tw_bench *bench, const tw_case *c, const tw_measurement *measured,
                       const tw_measurer *measurer, tw_findings *findings, tw_error *error) {
    tw_report *report = findings->report;
    tw_bench_result *row = add_row(bench, c, measured, measurer);
    if (measured->counts.other_threads) {
        tw_report_note(report, "%s runs threads of its own, whose instructions are not counted",
                       measured->kernel);
    }
    const bool slower = bench->baseline != NULL &&
                        tw_compare_with_baseline(row, bench->baseline, bench->threshold, report);
    report->totals[slower ? TW_FAILED : measured->verdict.outcome]++;
    const tw_failure failure = {c, measured->kernel, &measured->verdict};
    return measured->verdict.outcome != TW_FAILED ||
           tw_findings_add(findings, measured->judged_in, &failure, NULL, error);
}

static bool report_rows(const work *done, const tw_measurer *measurers, tw_findings *findings,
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
                            &measurers[i], findings, error);
        }
        tw_case_free(&c);
    }
    return ok;
}

// Each needs a kernel in one of the runners.
static bool check_patterns(const tw_bench *bench, const tw_measurer *measurers, tw_error *error) {
    tw_strings names = {0};
    for (size_t i = 0; i < bench->launch_count; i++) {
        tw_add_kernel_names(&names, &measurers[i].checker.session);
    }
    const bool ok = tw_patterns_match(bench->kernels, &names, TW_NO_SUCH_KERNEL, error);
    tw_strings_free(&names);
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
    tw_measurer *measurers = tw_allocate(count * bench->launch_count, sizeof *measurers);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.work = &shared, .measurers = measurers + i * bench->launch_count};
    }
    bool ok = open_measurers(workers, error) && check_patterns(bench, measurers, error);
    if (ok) {
        run_workers(workers, count);
        ok = report_rows(&shared, measurers, findings, error) && !shared.broken;
    }
    for (size_t i = 0; i < count * bench->launch_count; i++) {
        tw_measurer_close(&measurers[i]);
    }
    free(measurers);
    free(workers);
    free(shared.done);
    free(shared.measurements);
    return ok;
}
