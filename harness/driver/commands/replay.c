#include "cases/line.h"
#include "publish.h"
#include "scheduler.h"

static bool make_case(const void *context, size_t index, tw_case *c, tw_error *error) {
    const tw_case_list *list = context;
    return tw_parse_case(list->lines[index], c, error);
}

static tw_exit replay(const tw_options *options) {
    tw_reporter reporter;
    tw_case_list list = {0};
    tw_error error;
    bool ok = tw_reporter_begin(&reporter, "replay", options, &error);
    for (size_t i = 0; ok && i < options->arguments.count; i++) {
        ok = tw_case_list_add(&list, options->arguments.items[i], &error) ||
             (i == 0 && options->arguments.count > 1 &&
              tw_op_named(options->arguments.items[0]) != NULL &&
              TW_FAIL(&error, "put the case line in quotes, so that it is one argument"));
    }
    ok = ok &&
         (list.count > 0 || TW_FAIL(&error, "replay needs a case line, or a file that has one"));
    for (size_t cpu = 0; ok && cpu < tw_launch_count(options); cpu++) {
        const tw_launch launch = tw_reporter_launch(&reporter, options, cpu);
        tw_scheduler scheduler;
        ok = tw_scheduler_open(&scheduler, &launch, options->kernels, options->jobs,
                               &reporter.findings, &error) &&
             tw_patterns_match_session(options->kernels, scheduler.tally.session, &error) &&
             tw_scheduler_check(&scheduler, make_case, &list, list.count, &error);
        tw_scheduler_close(&scheduler);
    }
    tw_case_list_free(&list);
    return tw_reporter_end(&reporter, options, ok ? NULL : &error);
}

const tw_command tw_replay_command = {
    .name = "replay",
    .arguments = "'CASE LINE' | FILE | -",
    .summary = "check kernels on given cases",
    .details = "A file has a case line on each line. `twincheck list --op OP` shows an op's keys.\n"
               "Example: twincheck replay 'floor type=f32 shape=4 in=-0.5,2.5,3e9,nan'\n",
    .options =
        TW_RUNNER_OPTIONS "jobs require-all coverage" TW_FINDING_OPTIONS TW_REPORT_OPTIONS "lcov",
    .run = replay,
};
