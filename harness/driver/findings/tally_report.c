// Adds a tally to the tables of a report.
#include "tally.h"

static void report_op(const tw_tally *tally, size_t index, json_t *report) {
    const tw_op_tally *op = &tally->ops[index];
    const char *name = tw_registered_op(index)->name;
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        for (tw_outcome outcome = TW_PASSED; outcome <= TW_FAILED; outcome++) {
            tw_report_count(report, name, type, tally->session->start.cpu, outcome,
                            op->outcomes[type][outcome]);
        }
    }
    if (op->checked > 0) {
        json_t *row = tw_report_row(report, "ops", json_pack("{ss}", "op", name));
        tw_json_add_count(row, "elements", op->elements);
        tw_json_add_count(row, "saturated", op->saturated);
        tw_json_add_count(row, "not_judged", op->not_judged);
    }
    const char *reason = NULL;
    json_t *count = NULL;
    json_object_foreach(op->declined, reason, count) {
        json_t *row =
            tw_report_row(report, "declined", json_pack("{ss ss}", "op", name, "reason", reason));
        tw_json_add_count(row, "count", (size_t)json_integer_value(count));
    }
}

static void report_kernel(const tw_tally *tally, size_t index, json_t *report) {
    const tw_session_kernel *kernel = &tally->session->kernels[index];
    const tw_kernel_tally *counts = &tally->kernels[index];
    json_t *row = tw_report_row(
        report, "kernels",
        json_pack("{so ss}", "kernel", tw_json_string(kernel->info->name), "op", kernel->op->name));
    tw_json_add_count(row, "cases", counts->cases);
    tw_json_add_count(row, "failed", counts->failed);
    json_t *needs = tw_json_list(row, "needs");
    for (size_t bit = 0; tw_cpu_feature_names[bit] != NULL; bit++) {
        if ((kernel->info->features >> bit & 1) != 0) {
            tw_json_add_unique(needs, tw_cpu_feature_names[bit]);
        }
        if (((kernel->info->features & ~tally->session->hello.features) >> bit & 1) != 0) {
            tw_json_add_unique(tw_json_list(row, "lacked"), tw_cpu_feature_names[bit]);
        }
    }
    json_t *errors = tw_json_list(row, "errors");
    for (size_t bin = 0; bin < TW_ERROR_BINS; bin++) {
        const size_t before = (size_t)json_integer_value(json_array_get(errors, bin));
        json_array_remove(errors, bin);
        json_array_insert_new(errors, bin, tw_json_size(before + counts->errors[bin]));
    }
}

void tw_tally_report(const tw_tally *tally, json_t *report) {
    const tw_session *session = tally->session;
    for (size_t i = 0; i < tw_registered_count(); i++) {
        report_op(tally, i, report);
    }
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        const bool lacks_features = (kernel->info->features & ~session->hello.features) != 0;
        if (kernel->op != NULL && tally->ops[tw_op_index(kernel->op)].checked > 0 &&
            (kernel->runnable || lacks_features)) {
            report_kernel(tally, i, report);
        }
    }
    for (size_t i = 0; i < tally->known->count; i++) {
        const tw_known_entry *entry = &tally->known->entries[i];
        json_t *row = tw_report_row(report, "known",
                                    json_pack("{so so so}", "line", tw_json_size(entry->line),
                                              "entry", tw_json_string(entry->text), "reason",
                                              tw_json_string(entry->reason)));
        bool has_kernel = false;
        for (size_t k = 0; k < session->hello.kernel_count; k++) {
            has_kernel =
                has_kernel || tw_name_matches(entry->kernels, session->kernels[k].info->name);
        }
        json_object_set_new(row, "has_kernel", json_boolean(has_kernel));
        tw_json_add_count(row, "reached", tally->entries[i].reached);
        tw_json_add_count(row, "excused", tally->entries[i].excused);
    }
    tw_json_add_count(report, "excused", tally->excused_cases);
}
