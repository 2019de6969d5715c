#include "base/memory.h"
#include "bisect.h"
#include "commands/publish.h"
#include "commands/vectors/files.h"
#include "commands/vectors/folder.h"

#include <stdlib.h>

static bool check_usage(const tw_options *options, tw_error *error) {
    const bool has_runner = options->runners.count > 0 || options->exec != NULL;
    if (options->good == NULL || options->bad == NULL) {
        return TW_FAIL(error, "bisect needs --good REV and --bad REV");
    }
    if (has_runner != (options->build != NULL)) {
        return TW_FAIL(error, "--build COMMAND goes with the --runner PATH that it makes, or with "
                              "--exec; give both, or neither for twincheck's own kernels");
    }
    if (options->arguments.count > 1) {
        return TW_FAIL(error, "bisect takes one case; put a case line in quotes");
    }
    if (options->arguments.count > 0 && options->has_selectors) {
        return TW_FAIL(error, "--op, --where, --cases and --seed are for finding a case, and one "
                              "is given");
    }
    return options->cpus.count <= 1 || TW_FAIL(error, "bisect takes one --cpu");
}

// Gives the folder's absolute path too, if it is one.
static bool read_case(const char *argument, tw_vector *vector, char **folder, tw_error *error) {
    if (tw_is_folder(argument)) {
        *folder = realpath(argument, NULL);
        const bool ok = tw_vector_read(argument, vector, error);
        // Its contract is that of the stored outputs, as in `verify`.
        vector->c.contract = (tw_contract){0};
        vector->c.overrides = 0;
        return ok;
    }
    tw_case_list list = {0};
    const bool ok = tw_case_list_add(&list, argument, error) &&
                    (list.count == 1 || TW_FAIL(error, "%s has %zu cases, and bisect takes one",
                                                argument, list.count)) &&
                    tw_parse_case(list.lines[0], &vector->c, error);
    tw_case_list_free(&list);
    return ok;
}

static tw_exit run_and_report(const tw_bisect *plan, const tw_options *options) {
    tw_error error;
    tw_bisect_outcome *outcome = tw_allocate(1, sizeof *outcome);
    tw_report *report = tw_report_new("bisect");
    report->has_totals = false;
    report->more = outcome;
    report->more_schema = &tw_bisect_outcome_schema;
    tw_exit status = TW_EXIT_FAILED;
    if (!tw_run_bisect(plan, outcome, report, &error)) {
        tw_report_break(report, error.message);
        status = tw_complain(&error);
    } else if (outcome->first_bad_commit != NULL) {
        status = TW_EXIT_PASSED;
    }
    if (!tw_write_report(report, options, TW_JSON, &error)) {
        status = tw_complain(&error);
    }
    tw_write_bisect_outcome(outcome, report, tw_text_stream(options));
    tw_report_free(report);
    tw_record_free(&tw_bisect_outcome_schema, outcome);
    return status;
}

static tw_exit bisect(const tw_options *options) {
    tw_error error;
    tw_known known = {0};
    tw_vector vector = {0};
    char *folder = NULL;
    const bool has_case = options->arguments.count > 0;
    const bool ok = check_usage(options, &error) && tw_probe_outputs(options, &error) &&
                    (options->known == NULL || tw_known_read(&known, options->known, &error)) &&
                    (!has_case || read_case(options->arguments.items[0], &vector, &folder, &error));
    const tw_bisect plan = {.good = options->good,
                            .bad = options->bad,
                            .build = options->build,
                            .launch = tw_launch_for(options, 0),
                            .kernels = options->kernels,
                            .program = options->program,
                            .c = has_case ? &vector.c : NULL,
                            .vector = folder,
                            .slower = options->slower,
                            .selectors = &options->selectors,
                            .known = &known,
                            .jobs = options->jobs};
    const tw_exit status = ok ? run_and_report(&plan, options) : tw_complain(&error);
    tw_vector_free(&vector);
    tw_known_free(&known);
    free(folder);
    return status;
}

const tw_command tw_bisect_command = {
    .name = "bisect",
    .arguments = "--good REV --bad REV ['CASE LINE' | VECTOR]",
    .summary = "find the commit that broke a case, or slowed it down",
    .details =
        "It works in a scratch clone of the current folder's repository, and rebuilds only "
        "the\nrunner. Without a case it looks for one at --bad. Exit status: 0 found; 1 "
        "skipped\ncommits leave a range; 2 the ends are not as claimed, or any other error.\n",
    .options = "good bad slower build op where cases seed" TW_RUNNER_OPTIONS "jobs known json",
    .own_help = {{"runner", "the runner that --build makes (twincheck's own)"}},
    .run = bisect,
};
