#include "commands/publish.h"
#include "selftest.h"

static tw_exit selftest(const tw_options *options) {
    tw_reporter reporter;
    tw_error error;
    bool ok = tw_reporter_begin(&reporter, "selftest", options, &error);
    tw_report *report = reporter.findings.report;
    tw_report_set_seed(report, options->selectors.seed);
    report->cases = options->selectors.cases;
    for (size_t cpu = 0; ok && cpu < tw_launch_count(options); cpu++) {
        tw_selftest settings = {.launch = tw_launch_for(options, cpu),
                                .selectors = options->selectors,
                                .kernels = options->kernels,
                                .program = options->program,
                                .shrinks = !options->no_shrink,
                                .jobs = options->jobs};
        if (settings.launch.runner == NULL && settings.launch.exec == NULL) {
            settings.launch.runner = "faults";
            tw_set_string(&report->runner, settings.launch.runner);
        }
        ok = tw_run_selftest(&settings, report, &error);
    }
    return tw_reporter_end(&reporter, options, ok ? NULL : &error);
}

const tw_command tw_selftest_command = {
    .name = "selftest",
    .summary = "show that random cases catch planted faults",
    .details = "Checks kernels that each hold one known bug, with the cases that `run` draws. "
               "A fault\npasses if it is caught within --cases, and the same kernel without it is "
               "not blamed.\n",
    .options = "cases seed" TW_RUNNER_OPTIONS "jobs no-shrink" TW_REPORT_OPTIONS,
    .own_help = {{"runner",
                  "a runner with kernels NAME and their faulty twins NAME.FAULT (faults)"},
                 {"kernel", "only these faults, or the faults of these kernels"}},
    .run = selftest,
};
