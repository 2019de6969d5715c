#include "report.h"

#include "cases/registry.h"

#include <stdarg.h>
#include <string.h>

json_t *tw_report_new(const char *command) {
    return json_pack("{ss ss si ss si si si sb s[]}", "product", "twincheck", "version", TW_VERSION,
                     "format", TW_REPORT_FORMAT, "command", command, "passed", 0, "failed", 0,
                     "skipped", 0, "complete", true, "findings");
}

static bool has_members(const json_t *row, json_t *key) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(key, name, value) {
        if (!json_equal(json_object_get(row, name), value)) {
            return false;
        }
    }
    return true;
}

json_t *tw_report_find(const json_t *report, const char *table, json_t *key) {
    const json_t *rows = json_object_get(report, table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (has_members(json_array_get(rows, i), key)) {
            return json_array_get(rows, i);
        }
    }
    return NULL;
}

json_t *tw_report_row(json_t *report, const char *table, json_t *key) {
    json_t *row = tw_report_find(report, table, key);
    if (row != NULL) {
        json_decref(key);
        return row;
    }
    json_array_append_new(tw_json_list(report, table), key);
    return key;
}

const char *tw_outcome_name(tw_outcome outcome) {
    return outcome == TW_PASSED ? "passed" : outcome == TW_FAILED ? "failed" : "skipped";
}

void tw_report_count(json_t *report, const char *op, tw_type type, const char *cpu,
                     tw_outcome outcome, size_t cases) {
    if (cases == 0) {
        return;
    }
    json_t *row = tw_report_row(
        report, "grid",
        json_pack("{ss ss so}", "op", op, "type", tw_type_names[type], "cpu", tw_json_string(cpu)));
    for (tw_outcome each = TW_PASSED; each <= TW_FAILED; each++) {
        tw_json_add_count(row, tw_outcome_name(each), each == outcome ? cases : 0);
    }
    tw_json_add_count(report, tw_outcome_name(outcome), cases);
}

void tw_report_note(json_t *report, const char *format, ...) {
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    tw_json_add_unique(tw_json_list(report, "notes"), note);
}

void tw_report_break(json_t *report, const char *message) {
    json_object_set_new(report, "complete", json_false());
    tw_json_add_unique(tw_json_list(report, "errors"), message);
}

void tw_report_never_drawn(json_t *report, const char *op, json_t *missing) {
    json_t *row = tw_report_row(report, "ops", json_pack("{ss}", "op", op));
    const json_t *before = json_object_get(row, "never_drawn");
    if (before != NULL) {
        tw_json_keep_common(missing, before);
    }
    json_object_set_new(row, "never_drawn", missing);
}

bool tw_finding_is_planted(const json_t *finding) {
    return json_is_true(json_object_get(finding, "planted"));
}

bool tw_known_row_is_stale(const json_t *report, const json_t *row) {
    // Part of a run may well miss a rare failure.
    const bool whole = json_is_true(json_object_get(report, "complete")) &&
                       json_object_get(report, "shard") == NULL;
    return whole && tw_json_count(row, "excused") == 0 &&
           (tw_json_count(row, "reached") > 0 || json_is_false(json_object_get(row, "has_kernel")));
}

// Ops and types go in the order of their lists, and others last.
static size_t rank_of(const json_t *row) {
    size_t op = 0;
    while (op < tw_registered_count() &&
           strcmp(tw_registered_op(op)->name, tw_json_text(row, "op")) != 0) {
        op++;
    }
    size_t type = 0;
    while (type < TW_TYPE_COUNT && strcmp(tw_type_names[type], tw_json_text(row, "type")) != 0) {
        type++;
    }
    return op * (TW_TYPE_COUNT + 1) + type;
}

static bool comes_before(const json_t *a, const json_t *b) {
    if (rank_of(a) != rank_of(b)) {
        return rank_of(a) < rank_of(b);
    }
    const int by_cpu = strcmp(tw_json_text(a, "cpu"), tw_json_text(b, "cpu"));
    return by_cpu != 0 ? by_cpu < 0
                       : strcmp(tw_json_text(a, "reason"), tw_json_text(b, "reason")) < 0;
}

void tw_report_sort(json_t *report) {
    static const char *const tables[] = {"grid", "ops", "kernels", "declined"};
    for (size_t i = 0; i < TW_COUNT(tables); i++) {
        tw_json_sort(json_object_get(report, tables[i]), comes_before);
    }
}

tw_exit tw_report_status(const json_t *report) {
    const size_t failed = tw_json_count(report, "failed");
    const size_t checked =
        tw_json_count(report, "passed") + failed + tw_json_count(report, "excused");
    if (!json_is_true(json_object_get(report, "complete")) || checked == 0) {
        return TW_EXIT_BROKEN;
    }
    const json_t *known = json_object_get(report, "known");
    for (size_t i = 0; i < json_array_size(known); i++) {
        if (json_is_true(json_object_get(report, "strict_known")) &&
            tw_known_row_is_stale(report, json_array_get(known, i))) {
            return TW_EXIT_FAILED;
        }
    }
    return failed > 0 ? TW_EXIT_FAILED : TW_EXIT_PASSED;
}
