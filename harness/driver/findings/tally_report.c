// Adds a tally to the tables of a report.
#include "tally.h"

static void report_op(const tw_tally *tally, size_t index, tw_report *report) {
    const tw_op_tally *op = &tally->ops[index];
    const char *name = tw_registered_op(index)->name;
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        for (tw_outcome outcome = TW_PASSED; outcome <= TW_FAILED; outcome++) {
            tw_report_count(report, name, tw_type_names[type], tally->session->start.cpu, outcome,
                            op->outcomes[type][outcome]);
        }
    }
    if (op->checked > 0) {
        tw_op_row row = op->row;
        row.op = name;
        tw_join_row(&report->ops.any, &tw_op_schema, &row);
    }
    for (size_t i = 0; i < op->declined.count; i++) {
        tw_join_row(&report->declined.any, &tw_declined_schema, op->declined.items[i]);
    }
}

static void add_features(tw_strings *names, uint32_t features) {
    for (size_t bit = 0; tw_cpu_feature_names[bit] != NULL; bit++) {
        if ((features >> bit & 1) != 0) {
            tw_strings_add_unique(names, tw_cpu_feature_names[bit]);
        }
    }
}

static void report_kernel(const tw_tally *tally, size_t index, tw_report *report) {
    const tw_kernel_info *info = tally->session->kernels[index].info;
    tw_kernel_row counts = tally->kernels[index].row;
    counts.kernel = info->name;
    counts.op = info->op_name;
    counts.errors.count = TW_ERROR_BINS;
    tw_kernel_row *row = tw_join_row(&report->kernels.any, &tw_kernel_schema, &counts);
    add_features(&row->needs, info->features);
    add_features(&row->lacked, info->features & ~tally->session->hello.features);
}

void tw_tally_report(const tw_tally *tally, tw_report *report) {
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
        tw_known_row row = {.line = entry->line,
                            .entry = entry->text,
                            .reason = entry->reason,
                            .reached = tally->entries[i].reached,
                            .excused = tally->entries[i].excused};
        for (size_t k = 0; k < session->hello.kernel_count; k++) {
            row.has_kernel |= tw_name_matches(entry->kernels, session->kernels[k].info->name);
        }
        tw_join_row(&report->known.any, &tw_known_schema, &row);
    }
    report->has_excused = true;
    report->excused += tally->excused_cases;
}
