#include "base/memory.h"
#include "explore.h"
#include "publish.h"
#include "top_up.h"

#include <stdlib.h>

// Declined cases are made up for, up to this many times the cases asked for.
enum { MOST_DRAWS = 20 };

// A round draws some more cases of each selected op.
typedef struct round_plan {
    const tw_selection *selection;
    size_t *drawn; // before this round
    size_t *more;
} round_plan;

static bool make_case(const void *context, size_t index, tw_case *c, tw_error *error) {
    const round_plan *plan = context;
    const tw_selection *selection = plan->selection;
    size_t op = 0;
    for (; index >= plan->more[op]; op++) {
        index -= plan->more[op];
    }
    return tw_selected_case(selection, &selection->ops[op],
                            tw_shard_index(&selection->selectors, plan->drawn[op] + index), c,
                            error);
}

static size_t taken_cases(const tw_scheduler *scheduler, const tw_selected_op *selected) {
    return scheduler->tally.ops[tw_op_index(selected->op)].taken;
}

static size_t plan_round(round_plan *plan, const tw_scheduler *scheduler) {
    const tw_selection *selection = plan->selection;
    const size_t wanted = tw_shard_size(&selection->selectors);
    const size_t most = selection->selectors.shard_count > 0 ? wanted : MOST_DRAWS * wanted;
    size_t total = 0;
    for (size_t i = 0; i < selection->count; i++) {
        plan->drawn[i] += plan->more[i];
        const size_t missing = wanted - taken_cases(scheduler, &selection->ops[i]);
        plan->more[i] = missing < most - plan->drawn[i] ? missing : most - plan->drawn[i];
        total += plan->more[i];
    }
    return total;
}

static void note_shortfall(const round_plan *plan, size_t op, const tw_scheduler *scheduler) {
    const tw_selectors *selectors = &plan->selection->selectors;
    const tw_selected_op *selected = &plan->selection->ops[op];
    const size_t taken = taken_cases(scheduler, selected);
    if (selectors->shard_count == 0 && taken < selectors->cases) {
        tw_report_note(scheduler->findings->report,
                       "shortfall: kernels took %zu of the %zu %s cases wanted on %s, in %zu draws",
                       taken, selectors->cases, selected->op->name,
                       scheduler->tally.session->start.cpu, plan->drawn[op]);
    }
}

static bool check_selection(tw_scheduler *scheduler, const tw_selection *selection,
                            tw_error *error) {
    round_plan plan = {selection, tw_allocate(selection->count, sizeof(size_t)),
                       tw_allocate(selection->count, sizeof(size_t))};
    bool ok = true;
    for (size_t count = 0; ok && (count = plan_round(&plan, scheduler)) > 0;) {
        ok = tw_scheduler_check(scheduler, make_case, &plan, count, error);
    }
    for (size_t i = 0; ok && i < selection->count; i++) {
        note_shortfall(&plan, i, scheduler);
    }
    ok = ok && tw_top_up(scheduler, selection, error);
    for (size_t i = 0; i < selection->count; i++) {
        if (taken_cases(scheduler, &selection->ops[i]) > 0) {
            tw_tally_report_never_drawn(&scheduler->tally, selection->ops[i].op,
                                        scheduler->findings->report);
        }
    }
    free(plan.drawn);
    free(plan.more);
    return ok && tw_scheduler_judge_bias(scheduler, error);
}

static bool run_on_cpu(tw_reporter *reporter, const tw_options *options, size_t cpu,
                       tw_error *error) {
    const tw_launch launch = tw_reporter_launch(reporter, options, cpu);
    tw_scheduler scheduler;
    tw_selection selection = {0};
    tw_explorer *explorer = tw_explorer_for(options, launch.coverage);
    bool ok = tw_scheduler_open(&scheduler, &launch, options->kernels, options->jobs,
                                &reporter->findings, error) &&
              tw_patterns_match_session(options->kernels, scheduler.tally.session, error) &&
              tw_select(&selection, &options->selectors, &scheduler.checkers[0].session, error);
    scheduler.explorer = explorer;
    // Bias is judged first: the cases that exploring adds are too much alike for statistics.
    ok = ok && check_selection(&scheduler, &selection, error) &&
         (explorer == NULL || tw_explore(&scheduler, &selection, options, error));
    tw_end_exploration(explorer, reporter->findings.report);
    tw_scheduler_close(&scheduler);
    tw_selection_free(&selection);
    return ok;
}

// What `merge` needs to tell whether reports are shards of one run.
static void describe_run(tw_report *report, const tw_options *options) {
    const tw_selectors *selectors = &options->selectors;
    tw_report_set_seed(report, selectors->seed);
    report->cases = selectors->cases;
    tw_set_string(&report->only_ops, selectors->ops);
    tw_set_string(&report->where, selectors->where);
    tw_set_string(&report->only_kernels, options->kernels);
    report->shard = (tw_shard){selectors->shard, selectors->shard_count};
}

static tw_exit run(const tw_options *options) {
    tw_reporter reporter;
    tw_error error;
    bool ok = tw_reporter_begin(&reporter, "run", options, &error);
    describe_run(reporter.findings.report, options);
    for (size_t cpu = 0; ok && cpu < tw_launch_count(options); cpu++) {
        ok = run_on_cpu(&reporter, options, cpu, &error);
    }
    return tw_reporter_end(&reporter, options, ok ? NULL : &error);
}

const tw_command tw_run_command = {
    .name = "run",
    .summary = "check kernels against the reference on random cases",
    .details = "Every kernel that the CPU can run is checked; the default CPU is QEMU's `max`, or "
               "an Arm\nhost itself. Each failure is shrunk, and failures are grouped by cause.\n",
    .options = TW_SELECTOR_OPTIONS TW_RUNNER_OPTIONS
    "jobs require-all coverage explore explore-cases" TW_FINDING_OPTIONS TW_REPORT_OPTIONS
    "lcov keep",
    .run = run,
};
