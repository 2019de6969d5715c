#include "baseline.h"

#include "cases/line.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

// How far another sample of the same instructions may move the modelled cycles.
#define SAMPLING_ERROR 0.03

// A later release may print the same case in other words.
static void respell_case(json_t *row) {
    tw_case c;
    tw_error ignored;
    if (tw_parse_case(tw_json_text(row, "case"), &c, &ignored)) {
        json_object_set_new(row, "case", tw_case_json(&c));
        tw_case_free(&c);
    }
}

json_t *tw_load_baseline(const char *path, tw_error *error) {
    json_error_t problem;
    json_t *document = json_load_file(path, 0, &problem);
    if (document == NULL) {
        tw_error_set(error, "--baseline %s: %s", path, problem.text);
        return NULL;
    }
    json_t *saved = json_incref(json_object_get(document, "results"));
    json_decref(document);
    bool sound = json_array_size(saved) > 0;
    for (size_t i = 0; sound && i < json_array_size(saved); i++) {
        json_t *row = json_array_get(saved, i);
        const json_t *instructions = json_object_get(row, "instructions");
        sound = json_is_string(json_object_get(row, "case")) &&
                (json_is_null(instructions) ||
                 (json_is_number(instructions) && json_number_value(instructions) >= 0));
        respell_case(row);
    }
    if (!sound) {
        json_decref(saved);
        tw_error_set(error, "--baseline %s: expected `results` as `bench --json` writes them",
                     path);
        return NULL;
    }
    return saved;
}

static bool agree(const json_t *a, const json_t *b, const char *key) {
    return strcmp(tw_json_text(a, key), tw_json_text(b, key)) == 0;
}

// Of the rows for this case, prefers that of the same runner, then of the same CPU.
static const json_t *find_row(const json_t *result, const json_t *saved) {
    const json_t *best = NULL;
    int best_score = -1;
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *row = json_array_get(saved, i);
        const int score = 2 * agree(result, row, "runner") + agree(result, row, "cpu");
        if (score > best_score && agree(result, row, "case")) {
            best = row;
            best_score = score;
        }
    }
    return best;
}

static void warn_of_differences(const json_t *result, const json_t *row, json_t *report) {
    static const char *const conditions[][2] = {{"compiler", "compiler"},
                                                {"cpu", "CPU"},
                                                {"timed_on", "timed CPU"},
                                                {"cycle_model", "cycle model"}};
    for (size_t i = 0; i < TW_COUNT(conditions); i++) {
        const char *now = tw_json_text(result, conditions[i][0]);
        const char *then = tw_json_text(row, conditions[i][0]);
        if (now[0] != '\0' && then[0] != '\0' && strcmp(now, then) != 0) {
            tw_report_note(report, "warning: the %s differs: %s now, %s in the baseline",
                           conditions[i][1], now, then);
        }
    }
}

// NaN if the row lacks it.
static double figure(const json_t *row, const char *key) {
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

typedef struct comparison {
    const json_t *result, *row;
    double threshold;
    json_t *changes;
    tw_text complaint;
} comparison;

// A figure is slower if it is over the threshold even with `noise` taken off.
static void compare(comparison *self, const char *key, const char *name, double noise) {
    const double now = figure(self->result, key);
    const double then = figure(self->row, key);
    if (isnan(now) || isnan(then)) {
        return;
    }
    const double change = 100 * (now - then) / (then > 0 ? then : 1);
    json_object_set_new(self->changes, key, json_real(change));
    if (100 * (now - noise - then) > self->threshold * then) {
        tw_text_separate(&self->complaint, "; ");
        tw_text_add(&self->complaint, "%s rose from %.10g to %.10g (%+.1f%%)", name, then, now,
                    change);
    }
}

static void add_finding(json_t *report, const json_t *result, const json_t *row, tw_text *detail) {
    const json_t *named = json_is_string(json_object_get(result, "kernel")) ? result : row;
    json_array_append_new(tw_json_list(report, "findings"),
                          json_pack("{ss ss si s[s] ss so}", "kind", "slower", "kernel",
                                    tw_json_text(named, "kernel"), "count", 1, "cpus",
                                    tw_json_text(result, "cpu"), "case",
                                    tw_json_text(result, "case"), "detail", tw_json_take(detail)));
}

bool tw_compare_with_baseline(json_t *result, const json_t *saved, double threshold,
                              json_t *report) {
    const json_t *row = find_row(result, saved);
    if (isnan(figure(row, "instructions")) && isnan(figure(row, "seconds"))) {
        return false;
    }
    warn_of_differences(result, row, report);
    comparison self = {result, row, threshold, json_object(), {0}};
    compare(&self, "instructions", "instructions", 0);
    if (agree(result, row, "cycle_model")) {
        compare(&self, "modelled_cycles", "modelled cycles",
                SAMPLING_ERROR * figure(row, "modelled_cycles"));
    }
    if (agree(result, row, "timed_on")) {
        compare(&self, "seconds", "seconds",
                figure(result, "seconds_spread") + figure(row, "seconds_spread"));
    }
    // Another runner or CPU need not take the same cases.
    if (json_object_get(result, "skipped") != NULL && agree(result, row, "runner") &&
        agree(result, row, "cpu")) {
        tw_text_add(&self.complaint, "the baseline has a figure, but the case is now declined: %s",
                    tw_json_text(result, "skipped"));
    }
    const bool slower = self.complaint.length > 0;
    if (slower || json_object_size(self.changes) > 0) {
        json_object_set(result, "change_percent", self.changes);
    }
    json_decref(self.changes);
    if (slower) {
        add_finding(report, result, row, &self.complaint);
    }
    return slower;
}

bool tw_baseline_was_used(json_t *report, tw_error *error) {
    const json_t *results = json_object_get(report, "results");
    size_t missing = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        missing += json_object_get(result, "change_percent") == NULL &&
                   json_object_get(result, "failed") == NULL;
    }
    if (missing == json_array_size(results)) {
        return TW_FAIL(error, "--baseline has no figure to compare with any of these results");
    }
    if (missing > 0) {
        tw_report_note(report,
                       "warning: %zu of %zu results have nothing to compare with in the baseline",
                       missing, json_array_size(results));
    }
    return true;
}
