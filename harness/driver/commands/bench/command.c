#include "base/memory.h"
#include "baseline.h"
#include "bench.h"
#include "commands/publish.h"
#include "measurer.h"
#include "workloads.h"

#include <stdlib.h>

static bool list_cases(const tw_options *options, tw_case_list *list, tw_error *error) {
    bool ok = options->arguments.count > 0 || tw_add_workloads(list, error);
    for (size_t i = 0; ok && i < options->arguments.count; i++) {
        ok = tw_case_list_add(list, options->arguments.items[i], error);
    }
    return ok && tw_filter_cases(list, &options->selectors, error);
}

// Each --runner on each --cpu.
static tw_launch *list_launches(const tw_options *options, size_t *count) {
    const size_t runners = options->runners.count > 0 ? options->runners.count : 1;
    *count = runners * tw_launch_count(options);
    tw_launch *launches = tw_allocate(*count, sizeof *launches);
    for (size_t i = 0; i < *count; i++) {
        launches[i] = tw_launch_for(options, i / runners);
        launches[i].runner = runners > 1 ? options->runners.items[i % runners] : launches[i].runner;
    }
    return launches;
}

// Whether QEMU would run an AArch64 runner, on a CPU that the user has not chosen.
static bool leaves_cpu_open(const tw_launch *launch) {
    tw_start start;
    tw_error ignored;
    const bool open = tw_plan_start(launch, &start, &ignored) && launch->cpu == NULL &&
                      start.emulated && !tw_is_32_bit(start.target);
    tw_start_free(&start);
    return open;
}

// The built-in workloads have a second part, on a CPU of its own.
static bool run_on_max(const tw_options *options, tw_bench plan, tw_launch *launches,
                       tw_findings *findings, tw_error *error) {
    bool wanted = options->arguments.count == 0;
    for (size_t i = 0; i < plan.launch_count; i++) {
        wanted = wanted && leaves_cpu_open(&launches[i]);
        launches[i].cpu = TW_MAX_NEON_CPU;
    }
    tw_case_list cases = {0};
    plan.cases = &cases;
    tw_error none_selected;
    const bool ok = !wanted || (tw_add_max_workloads(&cases, error) &&
                                (!tw_filter_cases(&cases, &options->selectors, &none_selected) ||
                                 tw_run_bench(&plan, findings, error)));
    tw_case_list_free(&cases);
    return ok;
}

// Leaves out the cases for which there is no kernel, since their rows can bury the rest.
static void write_built_in_table(const tw_bench_results *all, size_t group, FILE *stream) {
    tw_bench_results taken = {0};
    taken.results.items = tw_allocate(all->results.count, sizeof(void *));
    for (size_t first = 0; first < all->results.count; first += group) {
        tw_bench_result *const *rows = all->results.items + first;
        bool any = false;
        for (size_t i = 0; i < group; i++) {
            any = any || !tw_same_string(rows[i]->skipped, TW_NO_KERNEL_HERE);
        }
        for (size_t i = 0; any && i < group; i++) {
            taken.results.items[taken.results.count++] = rows[i];
        }
    }
    tw_write_bench_table(&taken, group, stream);
    if (taken.results.count == 0) { // as with an op from a module
        fputs("twincheck: no kernel takes any of the built-in cases: give a case line, or a file "
              "of them\n",
              stderr);
    } else if (taken.results.count < all->results.count) {
        fprintf(stream, "left out %zu of the built-in cases, which no kernel takes\n",
                (all->results.count - taken.results.count) / group);
    }
    free((void *)taken.results.items);
}

static tw_exit bench(const tw_options *options) {
    tw_case_list cases = {0};
    tw_model model = {0};
    tw_bench_results *baseline = NULL;
    tw_bench_results out = {0};
    tw_reporter reporter;
    tw_bench plan = {.cases = &cases,
                     .known = &reporter.known,
                     .kernels = options->kernels,
                     .jobs = options->jobs,
                     .model = options->cycles != NULL ? &model : NULL,
                     .threshold = options->threshold,
                     .out = &out};
    tw_launch *launches = list_launches(options, &plan.launch_count);
    plan.launches = launches;
    tw_error error;
    const bool ok =
        tw_reporter_begin(&reporter, "bench", options, &error) &&
        list_cases(options, &cases, &error) &&
        (options->baseline == NULL ||
         (plan.baseline = baseline = tw_load_baseline(options->baseline, &error)) != NULL) &&
        (options->cycles == NULL || tw_model_open(&model, options->cycles, &error)) &&
        tw_run_bench(&plan, &reporter.findings, &error) &&
        run_on_max(options, plan, launches, &reporter.findings, &error) &&
        (baseline == NULL || tw_baseline_was_used(&out, reporter.findings.report, &error));
    reporter.findings.report->more = &out;
    reporter.findings.report->more_schema = &tw_bench_results_schema;
    if (ok && options->arguments.count == 0) {
        write_built_in_table(&out, plan.launch_count, tw_text_stream(options));
    } else {
        tw_write_bench_table(&out, plan.launch_count, tw_text_stream(options));
    }
    const tw_exit status = tw_reporter_end(&reporter, options, ok ? NULL : &error);
    tw_model_close(&model);
    tw_record_free(&tw_bench_results_schema, baseline);
    tw_free_rows(&out.results.any, &tw_bench_result_schema);
    free(launches);
    tw_case_list_free(&cases);
    return status;
}

const tw_command tw_bench_command = {
    .name = "bench",
    .arguments = "['CASE LINE' | FILE | -]",
    .summary = "count the instructions of kernels, or time them on hardware",
    .details =
        "It checks, then measures, the first kernel that takes each case. Without cases it\n"
        "measures a built-in list. The default CPU is neoverse-n1. Repeat --runner or --cpu\n"
        "to compare.\nExample: twincheck bench 'floor type=f32 shape=1x56x56x64'\n",
    .options =
        "op where" TW_RUNNER_OPTIONS "jobs cycles baseline threshold known no-shrink json junit",
    .many_runners = true,
    .run = bench,
};
