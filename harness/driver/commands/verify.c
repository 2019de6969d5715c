// Judges the stored outputs of each vector, then every kernel on the inputs of those that pass.
#include "base/interrupt.h"
#include "base/memory.h"
#include "commands/vectors/stored_outputs.h"
#include "publish.h"
#include "report/terminal.h"
#include "scheduler.h"

#include <stdlib.h>

typedef struct vector_status {
    bool accepted;      // the stored outputs are right
    tw_outcome kernels; // on all CPUs so far
} vector_status;

typedef struct verification {
    const tw_options *options;
    tw_reporter reporter;
    tw_search search;
    vector_status *statuses; // one for each vector found
} verification;

static bool find_vectors(verification *job, tw_error *error) {
    const tw_options *options = job->options;
    if (options->reference_only && options->require_all) {
        return TW_FAIL(error, "--reference-only runs no kernel, so --require-all cannot apply");
    }
    tw_case sample = tw_new_case(tw_registered_op(0));
    if (options->contract != NULL && !tw_apply_contract(options->contract, &sample, error)) {
        return TW_FAIL_IN(error, "--contract");
    }
    for (size_t i = 0; i < options->arguments.count; i++) {
        if (!tw_search_add(&job->search, options->arguments.items[i], error)) {
            return false;
        }
    }
    return job->search.count > 0 || TW_FAIL(error, "verify needs a folder of vectors");
}

static bool check_kernels(verification *job, tw_scheduler *scheduler, size_t index,
                          tw_error *error) {
    const char *folder = job->search.found[index].folder;
    tw_vector vector;
    if (!tw_vector_read(folder, &vector, error)) {
        return false;
    }
    // The line's contract is that of the stored outputs. Each kernel has its own.
    vector.c.contract = (tw_contract){0};
    vector.c.overrides = 0;
    tw_trial trial = {.c = &vector.c};
    bool ok = tw_check(&scheduler->checkers[0], &trial, 1, error);
    if (ok) {
        tw_tally_add(&scheduler->tally, &trial, index);
        tw_outcome *so_far = &job->statuses[index].kernels;
        const tw_outcome outcome = tw_trial_outcome(&trial);
        *so_far = *so_far == TW_FAILED || outcome == TW_SKIPPED ? *so_far : outcome;
        ok = tw_findings_add_trial(scheduler->findings, &scheduler->checkers[0].session, &trial,
                                   folder, error);
    }
    tw_trial_free(&trial);
    tw_vector_free(&vector);
    return ok;
}

static bool check_on_cpu(verification *job, size_t cpu, tw_error *error) {
    const tw_launch launch = tw_launch_for(job->options, cpu);
    tw_scheduler scheduler;
    bool ok = tw_scheduler_open(&scheduler, &launch, job->options->kernels, 1,
                                &job->reporter.findings, error) &&
              tw_patterns_match_session(job->options->kernels, scheduler.tally.session, error);
    for (size_t i = 0; ok && i < job->search.count; i++) {
        tw_show_progress(scheduler.checkers[0].session.start.cpu, i, job->search.count);
        ok = !job->statuses[i].accepted || check_kernels(job, &scheduler, i, error);
    }
    tw_clear_progress();
    tw_scheduler_close(&scheduler);
    return ok;
}

// The schedulers have counted a vector once for each CPU.
static void count_each_once(const verification *job, tw_report *report) {
    memset(report->totals, 0, sizeof report->totals);
    for (size_t i = 0; i < job->search.count; i++) {
        report->totals[job->statuses[i].accepted ? job->statuses[i].kernels : TW_FAILED]++;
    }
}

static bool check_all(verification *job, tw_error *error) {
    const tw_options *options = job->options;
    tw_inspection inspection = {.report = job->reporter.findings.report,
                                .contract = options->contract,
                                .counts_passes = options->reference_only};
    job->statuses = tw_allocate(job->search.count, sizeof *job->statuses);
    bool any_accepted = false;
    for (size_t i = 0; i < job->search.count; i++) {
        if (tw_interrupted()) {
            return TW_FAIL(error, "interrupted");
        }
        job->statuses[i] =
            (vector_status){tw_inspect(&inspection, &job->search.found[i]), TW_SKIPPED};
        any_accepted = any_accepted || job->statuses[i].accepted;
    }
    if (any_accepted && !options->reference_only) {
        for (size_t cpu = 0; cpu < tw_launch_count(options); cpu++) {
            if (!check_on_cpu(job, cpu, error)) {
                return false;
            }
        }
        if (tw_launch_count(options) > 1) {
            count_each_once(job, inspection.report);
        }
    }
    return inspection.unreadable == 0 || TW_FAIL(error, "%zu of %zu vectors could not be read",
                                                 inspection.unreadable, job->search.count);
}

static tw_exit verify(const tw_options *options) {
    verification job = {.options = options};
    tw_error error;
    const bool ok = tw_reporter_begin(&job.reporter, "verify", options, &error) &&
                    find_vectors(&job, &error) && check_all(&job, &error);
    free(job.statuses);
    tw_search_free(&job.search);
    return tw_reporter_end(&job.reporter, options, ok ? NULL : &error);
}

const tw_command tw_verify_command = {
    .name = "verify",
    .arguments = "PATH...",
    .summary = "judge stored outputs, and kernels on the stored inputs",
    .details = "Finds vector folders (case.txt, input0.npy, output0.npy) under each PATH.\n"
               "To judge a device, put its result in place of output0.npy.\n",
    .options = "reference-only contract" TW_RUNNER_OPTIONS
               "jobs require-all" TW_FINDING_OPTIONS TW_REPORT_OPTIONS,
    .own_help = {{"jobs", "has no effect: verify starts one runner at a time"}},
    .run = verify,
};
