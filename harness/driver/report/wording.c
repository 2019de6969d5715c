#include "wording.h"

#include <string.h>

enum { MOST_NAMES = 4 };

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void tw_describe_counts(tw_text *out, const tw_outcomes counts) {
    tw_text_add(out, "%zu passed, %zu failed, %zu skipped", counts[TW_PASSED], counts[TW_FAILED],
                counts[TW_SKIPPED]);
}

void tw_describe_elements(tw_text *out, const tw_op_row *op) {
    const double percent = op->elements > 0 ? 100 / (double)op->elements : 0;
    tw_text_add(out, "of %zu element%s %.1f%% saturated, %.1f%% not judged", op->elements,
                plural(op->elements), percent * (double)op->saturated,
                percent * (double)op->not_judged);
    if (op->has_too_wide) {
        tw_text_add(out, ", %.1f%% too wide", percent * (double)op->too_wide);
    }
}

size_t tw_kernel_checked(const tw_kernel_row *kernel) {
    return kernel->has_checked ? kernel->checked : kernel->cases;
}

double tw_kernel_too_wide(const tw_kernel_row *kernel) {
    return kernel->elements > 0 ? 100 * (double)kernel->too_wide / (double)kernel->elements : 0;
}

void tw_describe_lengths(tw_text *out, const tw_kernel_row *kernel, const char *not_run) {
    const char *key = NULL;
    for (size_t i = 0; i < kernel->lengths.count; i++) {
        const tw_length_row *row = kernel->lengths.items[i];
        if (not_run != NULL ? row->checked > 0 || !tw_same_string(row->not_run, not_run)
                            : row->checked == 0) {
            continue;
        }
        if (tw_same_string(key, row->key)) {
            tw_text_add(out, "|%s", row->value);
        } else {
            tw_text_add(out, "%s%s=%s", key != NULL ? " " : " at ", row->key, row->value);
        }
        key = row->key;
    }
}

void tw_describe_kernel(tw_text *out, const tw_kernel_row *kernel) {
    tw_text_add(out, "%s %zu", kernel->kernel, tw_kernel_checked(kernel));
    tw_describe_lengths(out, kernel, NULL);
    if (kernel->cases == 0 && kernel->lacked.count > 0) {
        tw_text_add(out, " (needs ");
        tw_strings_join(out, &kernel->lacked, "+");
        tw_text_add(out, ")");
    } else if (kernel->not_judged > kernel->elements / 4) {
        tw_text_add(out, " (%.1f%% too wide, %.0f%% not judged)", tw_kernel_too_wide(kernel),
                    100 * (double)kernel->not_judged / (double)kernel->elements);
    } else if (tw_kernel_too_wide(kernel) >= 0.05) {
        tw_text_add(out, " (%.1f%% too wide)", tw_kernel_too_wide(kernel));
    }
    if (kernel->stack > 0) {
        tw_text_add(out, " (stack %zu B)", kernel->stack);
    }
}

bool tw_describe_known(tw_text *out, const tw_report *report, const tw_known_row *row) {
    const bool stale = tw_known_row_is_stale(report, row);
    if (stale) {
        tw_text_add(out, "known failure on line %zu no longer matches: %s", row->line, row->entry);
    } else if (row->excused > 0) {
        tw_text_add(out, "%zu failure%s: %s", row->excused, plural(row->excused), row->reason);
    }
    return stale || row->excused > 0;
}

void tw_labelled_free(tw_labelled *list) {
    tw_strings_free(&list->labels);
    tw_strings_free(&list->texts);
}

// Frees the text.
static void add_labelled(tw_labelled *list, const char *label, tw_text *text) {
    tw_strings_add(&list->labels, label);
    tw_strings_add(&list->texts, tw_text_string(text));
    tw_text_free(text);
}

void tw_add_fact(tw_labelled *facts, const char *label, const char *text) {
    tw_text line = {0};
    for (const char *c = tw_or_empty(text); *c != '\0'; c++) {
        tw_text_add_bytes(&line, *c == '\n' ? "\\n" : c, *c == '\n' ? 2 : 1);
    }
    if (line.length > 0) {
        add_labelled(facts, label, &line);
    }
}

tw_labelled tw_report_settings(const tw_report *report) {
    tw_labelled settings = {0};
    tw_text line = {0};
    tw_add_fact(&settings, "runner", report->runner);
    tw_add_fact(&settings, "seed", report->seed);
    tw_add_fact(&settings, "op", report->only_ops);
    tw_add_fact(&settings, "where", report->where);
    tw_add_fact(&settings, "kernel", report->only_kernels);
    if (report->cases > 0) {
        tw_text_add(&line, "%zu", report->cases);
        add_labelled(&settings, "cases", &line);
    }
    if (report->shard.count > 0) {
        tw_text_add(&line, "%zu/%zu", report->shard.index, report->shard.count);
        add_labelled(&settings, "shard", &line);
    }
    tw_strings_join(&line, &report->emulators, ", ");
    tw_add_fact(&settings, "emulator", tw_text_string(&line));
    tw_text_free(&line);
    tw_add_fact(&settings, "version", report->version);
    return settings;
}

// A remark for each reason, with the first few names.
static void add_not_run(tw_labelled *remarks, const tw_report *report) {
    tw_strings reasons = {0};
    for (size_t i = 0; i < report->not_run.count; i++) {
        tw_strings_add_unique(&reasons, report->not_run.items[i]->reason);
    }
    for (size_t each = 0; each < reasons.count; each++) {
        tw_text line = {0};
        size_t count = 0;
        tw_text_add(&line, "%s:", reasons.items[each]);
        for (size_t i = 0; i < report->not_run.count; i++) {
            const tw_not_run_row *row = report->not_run.items[i];
            if (strcmp(row->reason, reasons.items[each]) == 0 && ++count <= MOST_NAMES) {
                tw_text_add(&line, "%s %s", count > 1 ? "," : "", row->kernel);
            }
        }
        if (count > MOST_NAMES) {
            tw_text_add(&line, " and %zu more", count - MOST_NAMES);
        }
        add_labelled(remarks, "not run", &line);
    }
    tw_strings_free(&reasons);
}

tw_labelled tw_report_remarks(const tw_report *report) {
    tw_labelled remarks = {0};
    tw_text line = {0};
    if (report->seed != NULL) { // given cases are not meant to reach every kernel
        add_not_run(&remarks, report);
    }
    for (size_t i = 0; i < report->declined.count; i++) {
        const tw_declined_row *row = report->declined.items[i];
        tw_text_add(&line, "%zu of %s: %s", row->count, row->op, row->reason);
        add_labelled(&remarks, "declined", &line);
    }
    for (size_t i = 0; i < report->known.count; i++) {
        const tw_known_row *row = report->known.items[i];
        if (tw_describe_known(&line, report, row)) {
            add_labelled(&remarks, tw_known_row_is_stale(report, row) ? "stale" : "known", &line);
        }
    }
    for (size_t i = 0; i < report->notes.count; i++) {
        tw_text_add(&line, "%s", report->notes.items[i]);
        add_labelled(&remarks, "note", &line);
    }
    return remarks;
}

void tw_finding_extent(tw_text *out, const tw_finding *finding) {
    if (finding->planted) {
        tw_text_add(out, "caught at case %zu", finding->caught_at);
    } else {
        tw_text_add(out, "in %zu case%s", finding->count, plural(finding->count));
    }
    tw_text_add(out, "%s", finding->cpus.count > 0 ? " on " : "");
    tw_strings_join(out, &finding->cpus, ", ");
}

void tw_finding_title(tw_text *out, const tw_finding *finding) {
    tw_text_add(out, "%s: %s, ", finding->kernel, finding->kind);
    tw_finding_extent(out, finding);
}

static void add_element(tw_labelled *facts, const tw_element *element) {
    tw_text line = {0};
    tw_text_add(&line, "output%zu[", element->output);
    for (size_t axis = 0; axis < element->position.count; axis++) {
        tw_text_add(&line, "%s%zu", axis > 0 ? "," : "", element->position.items[axis]);
    }
    tw_text_add(&line, "] is %s; exact %s; acceptable %s", element->got, element->exact,
                element->acceptable);
    tw_add_fact(facts, "wrong", tw_text_string(&line));
    tw_text_clear(&line);
    tw_strings_join(&line, &element->inputs, "; ");
    tw_add_fact(facts, "from", tw_text_string(&line));
    tw_text_free(&line);
}

// Which way misses go, if nine in ten agree.
static const char *describe_lean(const tw_steps *lean) {
    const size_t down[] = {lean->negative_low, lean->positive_low};
    const size_t up[] = {lean->negative_high, lean->positive_high};
    const size_t all = down[0] + down[1] + up[0] + up[1];
    const size_t counts[] = {down[0] + down[1], up[0] + up[1], up[0] + down[1], down[0] + up[1]};
    static const char *const ways[] = {"downward", "upward", "toward zero", "away from zero"};
    for (size_t i = 0; all >= 8 && i < TW_COUNT(ways); i++) {
        if (10 * counts[i] >= 9 * all) {
            return ways[i];
        }
    }
    return NULL;
}

// Upward or away from zero, by the tie rule of the second rounding.
static bool leans_as_rounding_twice(const tw_steps *lean) {
    return describe_lean(lean) != NULL && lean->positive_high > 0 && lean->positive_low == 0;
}

static void add_notes(tw_labelled *facts, const tw_finding *finding) {
    if (finding->after_other_kernel) {
        tw_add_fact(facts, "note",
                    "it passes alone, and fails after another kernel in the same process");
    } else if (finding->after.count > 0) {
        tw_add_fact(facts, "note",
                    finding->after.count == 1
                        ? "it passes alone, and fails after an earlier case in the same process"
                        : "it passes alone, and fails after earlier cases in the same process");
    } else if (finding->retried && !finding->reproduces) {
        tw_add_fact(facts, "note", "it passes alone, so it depends on earlier cases or on timing");
    }
    if (finding->stopped_early) {
        tw_add_fact(facts, "note",
                    "shrinking stopped early; a longer --shrink-time may go further");
    }
}

tw_labelled tw_finding_facts(const tw_finding *finding) {
    tw_labelled facts = {0};
    const bool replays = finding->replay != NULL;
    tw_add_fact(&facts, "vector", finding->vector);
    tw_add_fact(&facts, "what", finding->detail);
    if (finding->element.got != NULL) {
        add_element(&facts, &finding->element);
    }
    tw_text line = {0};
    if (finding->pattern != NULL) {
        tw_text_add(&line, "%s%s", replays ? "as found, " : "", finding->pattern);
    }
    if (finding->is_quantized) {
        tw_text_separate(&line, "; ");
        tw_text_add(&line, "tolerance=loose would %s", finding->loose_passes ? "pass" : "fail too");
    }
    const char *lean = describe_lean(&finding->lean);
    if (lean != NULL) {
        tw_text_add(&line, "; rounding is one-sided, %s", lean);
    }
    tw_add_fact(&facts, "pattern", tw_text_string(&line));
    tw_text_free(&line);
    if (finding->loose_passes && leans_as_rounding_twice(&finding->lean)) {
        tw_add_fact(&facts, "note",
                    "rounding twice leans this way; tolerance=q31 allows just that");
    }
    add_notes(&facts, finding);
    tw_add_fact(&facts, replays ? "replay" : "case", replays ? finding->replay : finding->line);
    tw_add_fact(&facts, "excuse", finding->known_entry);
    return facts;
}

void tw_describe_facts(tw_text *out, tw_labelled facts) {
    for (size_t i = 0; i < facts.labels.count; i++) {
        tw_text_add(out, "%-8s %s\n", facts.labels.items[i], facts.texts.items[i]);
    }
    tw_labelled_free(&facts);
}
