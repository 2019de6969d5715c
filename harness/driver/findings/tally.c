#include "tally.h"

#include "base/memory.h"
#include "report/report.h"
#include "session/lengths.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_REASONS = 64 };

void tw_tally_start(tw_tally *tally, const tw_session *session, const tw_known *known) {
    *tally =
        (tw_tally){.session = session,
                   .known = known,
                   .ops = tw_allocate(tw_registered_count(), sizeof(tw_op_tally)),
                   .kernels = tw_allocate(session->hello.kernel_count, sizeof(tw_kernel_tally)),
                   .entries = tw_allocate(known->count, sizeof(tw_known_tally))};
}

static void add_lean(tw_tally *tally, const tw_case *c, const tw_verdict *verdict, size_t order) {
    const char *name = tally->session->kernels[verdict->kernel].info->name;
    bool excused = false;
    for (size_t i = 0; i < tally->known->count; i++) {
        tw_known_tally *entry = &tally->entries[i];
        if (tw_known_covers(&tally->known->entries[i], name, c, TW_KIND_BIAS, 0)) {
            if (entry->leans == NULL) {
                entry->leans = tw_allocate(tally->session->hello.kernel_count, sizeof(tw_leans));
            }
            tw_leans_add(&entry->leans[verdict->kernel], c, order, &verdict->judgement);
            excused = true;
        }
    }
    if (!excused) {
        tw_leans_add(&tally->kernels[verdict->kernel].leans, c, order, &verdict->judgement);
    }
}

static bool count_excused_bias(void *entry, const tw_bias *bias, tw_error *error) {
    (void)bias, (void)error;
    ((tw_known_tally *)entry)->excused++;
    return true;
}

void tw_tally_excuse_biases(tw_tally *tally, size_t kernel) {
    for (tw_known_tally *entry = tally->entries; entry < tally->entries + tally->known->count;
         entry++) {
        if (entry->leans != NULL) {
            tw_find_biases(&entry->leans[kernel], count_excused_bias, entry, NULL);
        }
    }
}

// A failure counts toward every entry that covers it, so that none of them seems stale.
static void count_entries(tw_tally *tally, const tw_case *c, const tw_verdict *verdict) {
    const char *name = tally->session->kernels[verdict->kernel].info->name;
    for (size_t i = 0; i < tally->known->count; i++) {
        const tw_known_entry *entry = &tally->known->entries[i];
        bool covers = false;
        for (size_t each = 0; !covers && each < verdict->excused_count; each++) {
            const tw_excused *excused = &verdict->excused[each];
            covers = tw_known_covers(entry, name, c, excused->kind, excused->error);
        }
        tally->entries[i].reached += tw_known_concerns(entry, name, c);
        tally->entries[i].excused += covers;
    }
}

// After these there are no outputs to judge, so an entry that excuses one settles the case.
static bool is_settled_by_excuse(const tw_verdict *verdict) {
    return tw_verdict_excuses(verdict, TW_KIND_HANG) ||
           tw_verdict_excuses(verdict, TW_KIND_CRASH) ||
           tw_verdict_excuses(verdict, TW_KIND_ILLEGAL) ||
           tw_verdict_excuses(verdict, TW_KIND_SHAPE);
}

static void add_extent(tw_kernel_tally *kernel, const tw_case *c, const tw_verdict *verdict) {
    const size_t elements = tw_tensor_count(&c->problem.outputs[0]);
    const bool is_checked = verdict->extent.judges_any || tw_verdict_counts_as_failed(verdict) ||
                            (elements > 0 && is_settled_by_excuse(verdict));
    kernel->row.cases++;
    kernel->row.checked += is_checked;
    kernel->row.elements += verdict->judged ? elements : 0;
    kernel->row.not_judged += verdict->extent.not_judged;
    kernel->row.too_wide += verdict->extent.too_wide;
    kernel->row.stack = verdict->stack > kernel->row.stack ? verdict->stack : kernel->row.stack;
    kernel->hidden += !is_checked && !verdict->judged && elements > 0;
    kernel->has_hung |=
        tw_verdict_counts_as_failed(verdict) && strcmp(verdict->kind, TW_KIND_HANG) == 0;
}

static void add_refusal(tw_kernel_tally *kernel, const tw_verdict *verdict, size_t order) {
    if (kernel->offered == kernel->row.cases || order < kernel->refusal_order) {
        kernel->refusal_order = order;
        memcpy(kernel->first_refusal, verdict->detail, sizeof kernel->first_refusal);
    }
}

// Returns whether a known failure excuses the verdict.
static bool add_verdict(tw_tally *tally, const tw_case *c, tw_verdict *verdict, size_t order) {
    tw_kernel_tally *kernel = &tally->kernels[verdict->kernel];
    const tw_judgement *judgement = &verdict->judgement;
    add_extent(kernel, c, verdict);
    if (verdict->judged) {
        const size_t bin = judgement->wrong > 0 ? 10 : (size_t)fmin(10 * judgement->worst, 9);
        kernel->row.errors.items[bin]++;
    }
    if (verdict->judged && judgement->wrong == 0) {
        add_lean(tally, c, verdict, order);
    }
    count_entries(tally, c, verdict);
    if (verdict->all_excused) {
        verdict->outcome = TW_SKIPPED;
    }
    if (verdict->outcome == TW_PASSED && verdict->extent.has_elements &&
        !verdict->extent.judges_any) {
        verdict->outcome = TW_SKIPPED;
        snprintf(verdict->detail, sizeof verdict->detail, "none of its elements can be judged");
    }
    kernel->row.failed += verdict->outcome == TW_FAILED;
    return verdict->all_excused;
}

static void add_lengths(tw_tally *tally, const tw_case *c, size_t kernel, bool taken,
                        bool checked) {
    tw_length lengths[] = {c->placement.lengths[TW_SVE], c->placement.lengths[TW_STREAMING]};
    tw_fit_lengths(&tally->session->kernels[kernel], lengths);
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        tw_length_tally *counts = &tally->kernels[kernel].at[mode][lengths[mode]];
        counts->offered++;
        counts->taken += taken;
        counts->checked += checked;
    }
}

static bool is_watched(const tw_key *key) {
    return key->group == TW_KEYS_OP ||
           (key->group == TW_KEYS_TENSOR && tw_field_choices(key->field) != NULL);
}

static void note_drawn(tw_op_tally *op, const tw_case *c) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    for (size_t i = 0; i < keys->count; i++) {
        const tw_key *key = &keys->keys[i];
        if (is_watched(key) && tw_field_choices(key->field) != NULL) {
            op->drawn[i] |= 1U << (uint32_t)tw_key_get(key, c).items[0];
        } else if (is_watched(key) && op->drawn[i] == 0) {
            op->drawn[i] = !tw_key_is_implied(key, c);
        }
    }
}

static void note_declined(tw_op_tally *op, const tw_trial *trial) {
    // The last kernel is the most general, so its reason says the most. One that ran says more.
    tw_declined_row row = {.op = trial->c->problem.op->name,
                           .reason = "no kernel for this op, type and constraint",
                           .count = 1};
    for (size_t i = 0; i < trial->verdict_count; i++) {
        row.reason = trial->verdicts[i].detail;
        if (trial->verdicts[i].judged) {
            break;
        }
    }
    if (op->declined.count >= MOST_REASONS &&
        tw_find_row(&op->declined.any, &tw_declined_schema, &row) == NULL) {
        row.reason = "other reasons";
    }
    tw_join_row(&op->declined.any, &tw_declined_schema, &row);
}

// Kernels' contracts differ, and the op counts what the loosest of them leaves.
static void add_elements(tw_op_row *row, const tw_trial *trial) {
    tw_extent most = {0};
    for (size_t i = 0; i < trial->verdict_count; i++) {
        const tw_extent *own = &trial->verdicts[i].extent;
        most.not_judged = own->not_judged > most.not_judged ? own->not_judged : most.not_judged;
        most.too_wide = own->too_wide > most.too_wide ? own->too_wide : most.too_wide;
    }
    row->elements += tw_tensor_count(&trial->c->problem.outputs[0]);
    row->saturated += trial->saturated;
    row->not_judged += most.not_judged;
    row->too_wide += most.too_wide;
}

void tw_tally_add(tw_tally *tally, tw_trial *trial, size_t order) {
    const tw_problem *problem = &trial->c->problem;
    tw_op_tally *op = &tally->ops[tw_op_index(problem->op)];
    const bool taken = tw_trial_outcome(trial) != TW_SKIPPED;
    bool excused = false;
    for (tw_verdict *verdict = trial->verdicts; verdict < trial->verdicts + trial->verdict_count;
         verdict++) {
        tw_kernel_tally *kernel = &tally->kernels[verdict->kernel];
        const size_t checked = kernel->row.checked;
        const bool is_taken = verdict->outcome != TW_SKIPPED;
        if (is_taken) {
            excused |= add_verdict(tally, trial->c, verdict, order);
        } else {
            add_refusal(kernel, verdict, order);
        }
        kernel->offered++;
        add_lengths(tally, trial->c, verdict->kernel, is_taken, kernel->row.checked > checked);
    }
    if (!taken && trial->only != NULL) {
        return;
    }
    tw_outcome outcome = tw_trial_outcome(trial);
    if (excused && outcome != TW_FAILED) {
        outcome = TW_SKIPPED;
        tally->excused_cases++;
    }
    op->offered++;
    op->outcomes[tw_problem_subject(problem)->type][outcome]++;
    if (taken) {
        op->taken++;
        add_elements(&op->row, trial);
    }
    if (outcome == TW_SKIPPED && !excused) {
        note_declined(op, trial);
    } else {
        note_drawn(op, trial->c);
    }
}

void tw_tally_report_never_drawn(const tw_tally *tally, const tw_op *op, tw_report *report) {
    const uint32_t *drawn = tally->ops[tw_op_index(op)].drawn;
    tw_op_row row = {.op = op->name, .was_drawn = true};
    const tw_keys *keys = tw_keys_of(op);
    for (size_t i = 0; i < keys->count; i++) {
        const tw_key *key = &keys->keys[i];
        const char *const *choices = tw_field_choices(key->field);
        for (size_t c = 0; is_watched(key) && choices != NULL && choices[c] != NULL; c++) {
            if (tw_field_allows(key->field, c) && (drawn[i] >> c & 1) == 0) {
                tw_text term = {0};
                tw_text_add(&term, "%s=%s", key->field->name, choices[c]);
                tw_list_add(&row.never_drawn.any, tw_text_take(&term));
            }
        }
        if (is_watched(key) && choices == NULL && drawn[i] == 0) {
            tw_strings_add(&row.never_drawn, key->field->name);
        }
    }
    tw_join_row(&report->ops.any, &tw_op_schema, &row);
    tw_strings_free(&row.never_drawn);
}

void tw_tally_free(tw_tally *tally) {
    for (size_t i = 0; tally->ops != NULL && i < tw_registered_count(); i++) {
        tw_free_rows(&tally->ops[i].declined.any, &tw_declined_schema);
    }
    for (size_t i = 0; tally->kernels != NULL && i < tally->session->hello.kernel_count; i++) {
        tw_leans_free(&tally->kernels[i].leans);
    }
    for (size_t i = 0; tally->entries != NULL && i < tally->known->count; i++) {
        tw_leans *leans = tally->entries[i].leans;
        for (size_t k = 0; leans != NULL && k < tally->session->hello.kernel_count; k++) {
            tw_leans_free(&leans[k]);
        }
        free(leans);
    }
    free(tally->ops);
    free(tally->kernels);
    free(tally->entries);
    *tally = (tw_tally){0};
}
