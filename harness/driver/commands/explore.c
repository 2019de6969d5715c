#include "explore.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/smaller.h"
#include "cases/line.h"
#include "report/terminal.h"

#include <math.h>
#include <stdlib.h>

// A round is short, since the next one builds on it. Counted ones must not depend on the jobs.
enum { ROUND_CASES_PER_JOB = 96, COUNTED_ROUND_CASES = 192 };

typedef struct bounds {
    const tw_selection *selection;
    const tw_session *session;
} bounds;

static bool draw(const void *context, const tw_op *op, size_t index, tw_case *c) {
    const tw_selection *selection = ((const bounds *)context)->selection;
    size_t chosen = op == NULL ? index % selection->count : 0;
    while (op != NULL && selection->ops[chosen].op != op) {
        chosen++;
    }
    tw_error ignored;
    return tw_selected_case(selection, &selection->ops[chosen], index / selection->count, c,
                            &ignored);
}

static bool admits(const void *context, const tw_case *c) {
    const bounds *self = context;
    bool is_selected = false;
    for (size_t i = 0; i < self->selection->count; i++) {
        const tw_selected_op *selected = &self->selection->ops[i];
        for (size_t each = 0; selected->op == c->problem.op && each < selected->constraint_count;
             each++) {
            is_selected = is_selected || tw_where_matches(&selected->constraints[each], c);
        }
    }
    bool is_taken = false;
    for (size_t i = 0; is_selected && !is_taken && i < self->session->hello.kernel_count; i++) {
        is_taken = tw_kernel_admits(&self->session->kernels[i], c);
    }
    return is_taken;
}

tw_explorer *tw_explorer_for(const tw_options *options, tw_coverage *coverage) {
    if (!tw_explores(options)) {
        return NULL;
    }
    tw_coverage_start_over(coverage);
    const tw_explorer explorer = {
        .coverage = coverage,
        .random = tw_random_stream(options->selectors.seed, options->selectors.shard)};
    return tw_duplicate(&explorer, sizeof explorer);
}

bool tw_explore(tw_scheduler *scheduler, const tw_selection *selection, const tw_options *options,
                tw_error *error) {
    const tw_session *session = scheduler->tally.session;
    const tw_territory territory = {draw, admits, &(bounds){selection, session}};
    const bool is_counted = options->explore_cases > 0;
    // In cases or in seconds.
    const double budget = is_counted ? (double)options->explore_cases
                                     : options->explore / (double)tw_launch_count(options);
    const double start = tw_now();
    scheduler->hides_progress = true;
    for (double used = 0; selection->count > 0 && used < budget;) {
        tw_show_progress(session->start.cpu, (size_t)used, (size_t)ceil(budget));
        const size_t wanted = is_counted ? tw_smaller((size_t)(budget - used), COUNTED_ROUND_CASES)
                                         : ROUND_CASES_PER_JOB * scheduler->jobs;
        const size_t count = tw_explorer_propose(scheduler->explorer, &territory, wanted);
        if (count == 0) {
            break;
        }
        if (!tw_scheduler_check(scheduler, tw_proposed_case, scheduler->explorer, count, error)) {
            return false;
        }
        scheduler->findings->report->explored.cases += count;
        used = is_counted ? used + (double)count : tw_now() - start;
    }
    tw_clear_progress();
    return true;
}

void tw_end_exploration(tw_explorer *explorer, tw_report *report) {
    if (explorer == NULL) {
        return;
    }
    report->has_explored = true;
    report->explored.instructions += explorer->instructions;
    for (size_t i = 0; i < explorer->kept.count; i++) {
        char *line = tw_case_line(&explorer->kept.items[i]->c);
        tw_strings_add_unique(&report->explored.kept, line);
        free(line);
    }
    tw_explorer_free(explorer);
    free(explorer);
}
