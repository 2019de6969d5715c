// Adds a tally to the tables of a report.
#include "session/lengths.h"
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
    if (op->taken > 0) {
        tw_op_row row = op->row;
        row.op = name;
        row.has_too_wide = true;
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

static void describe_shortfall(tw_text *out, const tw_kernel_tally *counts) {
    const size_t declined = counts->offered - counts->row.cases;
    if (counts->row.shortfall != NULL) {
        tw_text_add(out, "%s", counts->row.shortfall);
    } else if (counts->hidden > 0) {
        tw_text_add(out, "a known failure keeps its outputs from being judged; if the runner is "
                         "from an earlier release, rebuild it");
    } else if (2 * declined <= counts->offered) {
        tw_text_add(out, "its cases are empty, or have no element that can be judged");
    } else {
        tw_text_add(out, "it declines %s: %s",
                    counts->row.cases == 0    ? "every case"
                    : counts->row.checked > 0 ? "nearly every case"
                                              : "every case that has an element to judge",
                    counts->first_refusal);
    }
}

// Why a kernel that was checked at other lengths had no case at this one; or null.
static const char *why_not_at(const tw_tally *tally, size_t index, tw_vector_mode mode,
                              tw_length length) {
    const tw_kernel_tally *counts = &tally->kernels[index];
    const tw_length_tally *at = &counts->at[mode][length];
    if (!counts->row.selected || counts->row.cases == 0) {
        return NULL;
    }
    if ((tally->session->lengths[mode] >> length & 1) == 0) {
        return tw_why_length_is_missing(tally->session, length);
    }
    return at->selected && at->offered > 0 && at->taken == 0 && !counts->has_hung
               ? "where it declines every case"
               : NULL;
}

static void add_length_rows(const tw_tally *tally, size_t index, tw_kernel_row *kernel) {
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        for (tw_length length = 0; length < TW_LENGTH_COUNT; length++) {
            const tw_length_tally *at = &tally->kernels[index].at[mode][length];
            const tw_field *field = tw_length_field(mode);
            const tw_length_row row = {field->name, field->choices[length], at->checked,
                                       at->selected, why_not_at(tally, index, mode, length)};
            if ((tally->session->kernels[index].wanted_lengths[mode] >> length & 1) != 0 &&
                (row.checked > 0 || row.selected || row.not_run != NULL)) {
                tw_join_row(&kernel->lengths.any, &tw_length_schema, &row);
            }
        }
    }
}

static void add_kernel_row(const tw_tally *tally, size_t index, bool selected,
                           const char *shortfall, tw_report *report) {
    const tw_kernel_info *info = tally->session->kernels[index].info;
    tw_kernel_row counts = tally->kernels[index].row;
    counts.kernel = info->name;
    counts.op = info->op_name;
    counts.errors.count = TW_ERROR_BINS;
    counts.has_checked = true;
    counts.selected = selected;
    counts.shortfall = shortfall;
    tw_kernel_row *row = tw_join_row(&report->kernels.any, &tw_kernel_schema, &counts);
    add_features(&row->needs, info->features);
    add_features(&row->lacked, info->features & ~tally->session->hello.features);
    if (tally->session->kernels[index].runnable) {
        add_length_rows(tally, index, row);
        tw_join_row(&row->checked_on.any, &tw_cpu_cases_schema,
                    &(tw_cpu_cases){tally->session->start.cpu, counts.checked});
    }
}

// Why the options, or the cases that were given, leave a kernel out; or null.
static const char *why_left_out(const tw_tally *tally, size_t index) {
    const tw_session_kernel *kernel = &tally->session->kernels[index];
    if (tally->is_of_run) {
        return tally->kernels[index].left_out;
    }
    if (!kernel->chosen) {
        return "left out by --kernel";
    }
    const bool has_cases = kernel->op != NULL && tally->ops[tw_op_index(kernel->op)].offered > 0;
    return !has_cases || (kernel->runnable && tally->kernels[index].offered == 0)
               ? "no case is for it"
               : NULL;
}

static void describe_lack(tw_text *out, const tw_session *session,
                          const tw_session_kernel *kernel) {
    tw_strings lacked = {0};
    add_features(&lacked, kernel->info->features & ~session->hello.features);
    tw_text_add(out, "the CPU lacks %s",
                lacked.count == 0 ? "the vector length of its `where`" : "");
    tw_strings_join(out, &lacked, "+");
    if (tw_newer_qemu_would_help(session)) {
        tw_text_add(out, ", which needs " TW_QEMU_REMEDY);
    }
    tw_strings_free(&lacked);
}

static void report_kernel(const tw_tally *tally, size_t index, tw_report *report) {
    const tw_session_kernel *kernel = &tally->session->kernels[index];
    const tw_kernel_tally *counts = &tally->kernels[index];
    const char *left_out = why_left_out(tally, index);
    const uint32_t unknown = tw_unknown_features(kernel->info);
    // Given cases need to reach every kernel only under --require-all.
    bool selected = counts->row.selected || (!tally->is_of_run && report->require_all &&
                                             left_out == NULL && kernel->runnable);
    tw_text shortfall = {0};
    tw_text not_run = {0};
    if (left_out != NULL) {
        tw_text_add(&not_run, "%s", left_out);
    } else if (kernel->op == NULL) {
        selected = true;
        tw_text_add(
            &shortfall,
            "this twincheck does not know its op, '%s'; one of your own needs --module FILE",
            kernel->info->op_name);
    } else if (unknown != 0) {
        selected = true;
        tw_text_add(&shortfall, "this twincheck does not know the CPU feature 0x%x that it needs",
                    unknown);
    } else if (!kernel->runnable) {
        describe_lack(&not_run, tally->session, kernel);
    } else if (tally->is_of_run ? counts->falls_short && counts->row.failed == 0
                                : counts->row.checked == 0) {
        describe_shortfall(selected || counts->row.cases > 0 ? &shortfall : &not_run, counts);
    }
    if (selected ||
        (kernel->chosen && kernel->op != NULL && tally->ops[tw_op_index(kernel->op)].taken > 0)) {
        add_kernel_row(tally, index, selected, shortfall.characters, report);
    }
    if (not_run.length > 0) {
        tw_join_row(
            &report->not_run.any, &tw_not_run_schema,
            &(tw_not_run_row){kernel->info->op_name, kernel->info->name, not_run.characters});
    }
    tw_text_free(&shortfall);
    tw_text_free(&not_run);
}

void tw_tally_report(const tw_tally *tally, tw_report *report) {
    const tw_session *session = tally->session;
    for (size_t i = 0; i < tw_registered_count(); i++) {
        report_op(tally, i, report);
    }
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        report_kernel(tally, i, report);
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
