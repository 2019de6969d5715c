#include "baseline.h"

#include "cases/line.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// How far another sample of the same instructions may move the modelled cycles.
#define SAMPLING_ERROR 0.03

// A later release may print the same case in other words.
static void respell_case(tw_bench_result *row) {
    tw_case c;
    tw_error ignored;
    if (tw_parse_case(row->line, &c, &ignored)) {
        free((void *)row->line);
        row->line = tw_case_line(&c);
        tw_case_free(&c);
    }
}

tw_bench_results *tw_load_baseline(const char *path, tw_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (stream == NULL) {
        tw_error_set(error, "--baseline %s: %s", path, strerror(errno));
        return NULL;
    }
    bool sound = false;
    int line = 0;
    tw_bench_results *saved =
        tw_read_record(&tw_bench_results_schema, stream, &sound, &line, error);
    fclose(stream);
    if (sound && saved->results.count > 0) {
        for (size_t i = 0; i < saved->results.count; i++) {
            respell_case(saved->results.items[i]);
        }
        return saved;
    }
    if (sound) {
        tw_error_set(error, "found none");
    }
    if (saved == NULL && line > 0) {
        tw_error_prefix(error, "--baseline %s:%d: not JSON", path, line);
    } else {
        tw_error_prefix(error, "--baseline %s%s", path,
                        saved != NULL ? ": expected `results` as `bench --json` writes them" : "");
    }
    tw_record_free(&tw_bench_results_schema, saved);
    return NULL;
}

// Of the rows for this case, prefers that of the same runner, then of the same CPU.
static const tw_bench_result *find_row(const tw_bench_result *result,
                                       const tw_bench_results *saved) {
    const tw_bench_result *best = NULL;
    int best_score = -1;
    for (size_t i = 0; i < saved->results.count; i++) {
        const tw_bench_result *row = saved->results.items[i];
        const int score =
            2 * tw_same_string(result->runner, row->runner) + tw_same_string(result->cpu, row->cpu);
        if (score > best_score && strcmp(result->line, row->line) == 0) {
            best = row;
            best_score = score;
        }
    }
    return best;
}

static void warn_if_different(tw_report *report, const char *what, const char *now,
                              const char *then) {
    if (tw_or_empty(now)[0] != '\0' && tw_or_empty(then)[0] != '\0' && !tw_same_string(now, then)) {
        tw_report_note(report, "warning: the %s differs: %s now, %s in the baseline", what, now,
                       then);
    }
}

typedef struct comparison {
    double threshold;
    bool compared;
    tw_text complaint;
} comparison;

// The change in percent. A figure is slower if it is over the threshold even with `noise` taken
// off.
static double compare(comparison *self, const char *name, double now, double then, double noise) {
    if (isnan(now) || isnan(then)) {
        return NAN;
    }
    const double change = 100 * (now - then) / (then > 0 ? then : 1);
    self->compared = true;
    if (100 * (now - noise - then) > self->threshold * then) {
        tw_text_separate(&self->complaint, "; ");
        tw_text_add(&self->complaint, "%s rose from %.10g to %.10g (%+.1f%%)", name, then, now,
                    change);
    }
    return change;
}

bool tw_compare_with_baseline(tw_bench_result *result, const tw_bench_results *saved,
                              double threshold, tw_report *report) {
    const tw_bench_result *row = find_row(result, saved);
    if (row == NULL || (isnan(row->instructions) && isnan(row->seconds))) {
        return false;
    }
    warn_if_different(report, "compiler", result->compiler, row->compiler);
    warn_if_different(report, "CPU", result->cpu, row->cpu);
    warn_if_different(report, "timed CPU", result->timed_on, row->timed_on);
    warn_if_different(report, "cycle model", result->cycle_model, row->cycle_model);
    comparison self = {.threshold = threshold};
    tw_bench_change *change = &result->change_percent;
    change->instructions =
        compare(&self, "instructions", result->instructions, row->instructions, 0);
    if (tw_same_string(result->cycle_model, row->cycle_model)) {
        change->modelled_cycles =
            compare(&self, "modelled cycles", result->modelled_cycles, row->modelled_cycles,
                    SAMPLING_ERROR * row->modelled_cycles);
    }
    if (tw_same_string(result->timed_on, row->timed_on)) {
        change->seconds = compare(&self, "seconds", result->seconds, row->seconds,
                                  result->seconds_spread + row->seconds_spread);
    }
    // Another runner or CPU need not take the same cases.
    if (result->skipped != NULL && tw_same_string(result->runner, row->runner) &&
        tw_same_string(result->cpu, row->cpu)) {
        tw_text_add(&self.complaint, "the baseline has a figure, but the case is now declined: %s",
                    result->skipped);
    }
    const bool slower = self.complaint.length > 0;
    result->compared = self.compared || slower;
    if (slower) {
        tw_finding *finding = tw_report_add_finding(
            report, &(tw_finding){.kind = "slower",
                                  .kernel = result->kernel != NULL ? result->kernel
                                                                   : tw_or_empty(row->kernel),
                                  .count = 1,
                                  .line = result->line,
                                  .detail = tw_text_string(&self.complaint)});
        tw_strings_add(&finding->cpus, result->cpu);
    }
    tw_text_free(&self.complaint);
    return slower;
}

bool tw_baseline_was_used(const tw_bench_results *now, tw_report *report, tw_error *error) {
    size_t missing = 0;
    for (size_t i = 0; i < now->results.count; i++) {
        missing += !now->results.items[i]->compared && now->results.items[i]->failed == NULL;
    }
    if (missing == now->results.count) {
        return TW_FAIL(error, "--baseline has no figure to compare with any of these results");
    }
    if (missing > 0) {
        tw_report_note(report,
                       "warning: %zu of %zu results have nothing to compare with in the baseline",
                       missing, now->results.count);
    }
    return true;
}
