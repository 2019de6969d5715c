#include "wording.h"

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void tw_describe_counts(tw_text *out, const json_t *counts) {
    tw_text_add(out, "%zu passed, %zu failed, %zu skipped", tw_json_count(counts, "passed"),
                tw_json_count(counts, "failed"), tw_json_count(counts, "skipped"));
}

void tw_describe_elements(tw_text *out, const json_t *op) {
    const size_t elements = tw_json_count(op, "elements");
    const double percent = elements > 0 ? 100 / (double)elements : 0;
    tw_text_add(out, "of %zu element%s %.1f%% saturated, %.1f%% not judged", elements,
                plural(elements), percent * (double)tw_json_count(op, "saturated"),
                percent * (double)tw_json_count(op, "not_judged"));
}

bool tw_describe_known(tw_text *out, const json_t *report, const json_t *row) {
    const size_t excused = tw_json_count(row, "excused");
    const bool stale = tw_known_row_is_stale(report, row);
    if (stale) {
        tw_text_add(out, "known failure on line %zu no longer matches: %s",
                    tw_json_count(row, "line"), tw_json_text(row, "entry"));
    } else if (excused > 0) {
        tw_text_add(out, "%zu failure%s: %s", excused, plural(excused),
                    tw_json_text(row, "reason"));
    }
    return stale || excused > 0;
}

// Leaves an empty text out. Text from a runner or a file cannot start a line of its own.
static void add_fact(json_t *facts, const char *label, const char *text) {
    tw_text line = {0};
    for (const char *c = text; *c != '\0'; c++) {
        tw_text_add_bytes(&line, *c == '\n' ? "\\n" : c, *c == '\n' ? 2 : 1);
    }
    if (line.length > 0) {
        json_object_set_new(facts, label, tw_json_take(&line));
    }
}

json_t *tw_report_settings(const json_t *report) {
    static const char *const labels[][2] = {{"runner", "runner"},
                                            {"seed", "seed"},
                                            {"only_ops", "op"},
                                            {"where", "where"},
                                            {"only_kernels", "kernel"}};
    json_t *settings = json_object();
    for (size_t i = 0; i < TW_COUNT(labels); i++) {
        add_fact(settings, labels[i][1], tw_json_text(report, labels[i][0]));
    }
    if (json_object_get(report, "cases") != NULL) {
        json_object_set_new(settings, "cases", json_sprintf("%zu", tw_json_count(report, "cases")));
    }
    const json_t *shard = json_object_get(report, "shard");
    if (shard != NULL) {
        json_object_set_new(
            settings, "shard",
            json_sprintf("%zu/%zu", tw_json_count(shard, "index"), tw_json_count(shard, "count")));
    }
    add_fact(settings, "version", tw_json_text(report, "version"));
    return settings;
}

static void add_remark(json_t *remarks, const char *label, tw_text *text) {
    json_array_append_new(remarks,
                          json_pack("{ss so}", "label", label, "text", tw_json_take(text)));
}

json_t *tw_report_remarks(const json_t *report) {
    json_t *remarks = json_array();
    tw_text line = {0};
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "declined"), i, row) {
        tw_text_add(&line, "%zu of %s: %s", tw_json_count(row, "count"), tw_json_text(row, "op"),
                    tw_json_text(row, "reason"));
        add_remark(remarks, "declined", &line);
    }
    json_array_foreach(json_object_get(report, "known"), i, row) {
        if (tw_describe_known(&line, report, row)) {
            add_remark(remarks, tw_known_row_is_stale(report, row) ? "stale" : "known", &line);
        }
    }
    json_array_foreach(json_object_get(report, "notes"), i, row) {
        tw_text_add(&line, "%s", json_is_string(row) ? json_string_value(row) : "");
        add_remark(remarks, "note", &line);
    }
    return remarks;
}

void tw_finding_extent(tw_text *out, const json_t *finding) {
    const size_t count = tw_json_count(finding, "count");
    const json_t *cpus = json_object_get(finding, "cpus");
    if (tw_finding_is_planted(finding)) {
        tw_text_add(out, "caught at case %zu", tw_json_count(finding, "caught_at"));
    } else {
        tw_text_add(out, "in %zu case%s", count, plural(count));
    }
    tw_text_add(out, "%s", json_array_size(cpus) > 0 ? " on " : "");
    tw_json_join(out, cpus, ", ");
}

void tw_finding_title(tw_text *out, const json_t *finding) {
    tw_text_add(out, "%s: %s, ", tw_json_text(finding, "kernel"), tw_json_text(finding, "kind"));
    tw_finding_extent(out, finding);
}

static void add_element(json_t *facts, const json_t *element) {
    tw_text line = {0};
    tw_text_add(&line, "output%zu[", tw_json_count(element, "output"));
    tw_json_join(&line, json_object_get(element, "position"), ",");
    tw_text_add(&line, "] is %s; exact %s; acceptable %s", tw_json_text(element, "got"),
                tw_json_text(element, "exact"), tw_json_text(element, "acceptable"));
    add_fact(facts, "wrong", tw_text_string(&line));
    tw_text_clear(&line);
    tw_json_join(&line, json_object_get(element, "inputs"), "; ");
    add_fact(facts, "from", tw_text_string(&line));
    tw_text_free(&line);
}

// Which way misses go, if nine in ten agree.
static const char *describe_lean(const json_t *lean) {
    const size_t down[] = {tw_json_count(lean, "negative_low"),
                           tw_json_count(lean, "positive_low")};
    const size_t up[] = {tw_json_count(lean, "negative_high"),
                         tw_json_count(lean, "positive_high")};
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

json_t *tw_finding_facts(const json_t *finding) {
    json_t *facts = json_object();
    add_fact(facts, "vector", tw_json_text(finding, "vector"));
    add_fact(facts, "what", tw_json_text(finding, "detail"));
    if (json_object_get(finding, "element") != NULL) {
        add_element(facts, json_object_get(finding, "element"));
    }
    tw_text line = {0};
    if (json_object_get(finding, "pattern") != NULL) {
        tw_text_add(&line, "%s%s", json_object_get(finding, "replay") != NULL ? "as found, " : "",
                    tw_json_text(finding, "pattern"));
    }
    const json_t *loose = json_object_get(finding, "loose_passes");
    if (loose != NULL) {
        tw_text_separate(&line, "; ");
        tw_text_add(&line, "tolerance=loose would %s", json_is_true(loose) ? "pass" : "fail too");
    }
    const char *lean = describe_lean(json_object_get(finding, "lean"));
    if (lean != NULL) {
        tw_text_add(&line, "; rounding is one-sided, %s", lean);
    }
    add_fact(facts, "pattern", tw_text_string(&line));
    tw_text_free(&line);
    if (json_is_false(json_object_get(finding, "reproduces"))) {
        add_fact(facts, "note", "it passes alone, so it depends on earlier cases or on timing");
    }
    const bool replays = json_object_get(finding, "replay") != NULL;
    add_fact(facts, replays ? "replay" : "case",
             tw_json_text(finding, replays ? "replay" : "case"));
    add_fact(facts, "excuse", tw_json_text(finding, "known_entry"));
    return facts;
}

void tw_finding_body(tw_text *out, const json_t *finding) {
    json_t *facts = tw_finding_facts(finding);
    const char *label = NULL;
    const json_t *text = NULL;
    json_object_foreach(facts, label, text) {
        tw_text_add(out, "%-8s %s\n", label, json_string_value(text));
    }
    json_decref(facts);
}
