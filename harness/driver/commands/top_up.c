#include "top_up.h"

#include "base/memory.h"
#include "report/accounting.h"

#include <stdlib.h>

// A kernel is given up after so many draws, and so many more for each case that has checked it.
enum { FIRST_PATIENCE = 2000, PATIENCE_FOR_A_CASE = 500 };

// Keeps these cases apart from those that the op has had.
#define OTHER_CASES 0x9e3779b97f4a7c15U

// Kernels of one op with the same types, `where` and lengths. They share their further cases.
typedef struct group {
    const tw_session_kernel *first; // null until the group is needed
    tw_where where;
    bool can_draw;
    size_t start, count; // of its cases in this round
} group;

typedef struct top_up {
    tw_scheduler *scheduler;
    const tw_session *session;
    const tw_selection *selection;
    size_t wanted;
    tw_tally elsewhere; // of other shards' cases
    group *groups;      // indexed as the kernels, at the first of each
    bool *lacking;      // for each kernel

    const tw_op *op;
    size_t drawn; // for that op, before this round
    // Unless it is the default, only cases at this length count, and only kernels that have it.
    tw_vector_mode mode;
    tw_length length;
} top_up;

// What a kernel has had in all shards.
typedef struct progress {
    size_t offered, taken, checked;
    bool has_hung;
} progress;

static progress progress_of(const top_up *self, size_t index) {
    const tw_kernel_tally *here = &self->scheduler->tally.kernels[index];
    const tw_kernel_tally *there = &self->elsewhere.kernels[index];
    if (self->length != TW_DEFAULT_LENGTH) {
        const tw_length_tally *a = &here->at[self->mode][self->length];
        const tw_length_tally *b = &there->at[self->mode][self->length];
        return (progress){a->offered + b->offered, a->taken + b->taken, a->checked + b->checked,
                          here->has_hung || there->has_hung};
    }
    return (progress){here->offered + there->offered, here->row.cases + there->row.cases,
                      here->row.checked + there->row.checked, here->has_hung || there->has_hung};
}

static bool is_lacking(const top_up *self, size_t index) {
    const progress had = progress_of(self, index);
    const tw_session_kernel *kernel = &self->session->kernels[index];
    return kernel->op == self->op &&
           (self->length == TW_DEFAULT_LENGTH ||
            (kernel->lengths[self->mode] >> self->length & 1) != 0) &&
           self->scheduler->tally.kernels[index].row.selected && had.checked < self->wanted &&
           !had.has_hung;
}

// Goes through the lengths of each mode, and ends at the default.
static bool next_length(top_up *self) {
    self->length = (self->length + 1) % TW_LENGTH_COUNT;
    if (self->length == TW_DEFAULT_LENGTH) {
        self->mode = (self->mode + 1) % TW_VECTOR_MODES;
        self->length = self->mode != 0 ? TW_128_BITS : TW_DEFAULT_LENGTH;
    }
    return self->length != TW_DEFAULT_LENGTH;
}

// Marks those that lack cases at any length, and returns whether there are any.
static bool mark_lacking(top_up *self) {
    bool any = false;
    for (size_t i = 0; i < self->session->hello.kernel_count; i++) {
        self->lacking[i] = is_lacking(self, i);
        while (next_length(self)) {
            self->lacking[i] |= is_lacking(self, i);
        }
        any |= self->lacking[i];
    }
    return any;
}

// Runs other shards' cases, off the record, until it is known what each kernel lacks in all.
static bool count_other_shards(top_up *self, const tw_selected_op *selected, tw_error *error) {
    const tw_selectors *selectors = &self->selection->selectors;
    bool ok = true;
    for (size_t i = 0; ok && i < selectors->cases && mark_lacking(self); i++) {
        if (i % selectors->shard_count == selectors->shard - 1) {
            continue;
        }
        tw_case c;
        if (!tw_selected_case(self->selection, selected, i, &c, error)) {
            return false;
        }
        tw_trial trial = {.c = &c, .only = self->lacking};
        ok = tw_check(self->scheduler->checkers, &trial, 1, error);
        if (ok) {
            tw_tally_add(&self->elsewhere, &trial, i);
        }
        tw_trial_free(&trial);
        tw_case_free(&c);
    }
    return ok;
}

static group *group_of(const top_up *self, size_t index) {
    const tw_session_kernel *kernel = &self->session->kernels[index];
    const tw_session_kernel *first = self->session->kernels;
    while (first->op != kernel->op || first->info->types != kernel->info->types ||
           memcmp(first->lengths, kernel->lengths, sizeof first->lengths) != 0 ||
           strcmp(first->info->where, kernel->info->where) != 0) {
        first++;
    }
    group *found = &self->groups[first - self->session->kernels];
    if (found->first == NULL) {
        found->first = first;
        tw_session_kernel narrowed = *first;
        if (self->length != TW_DEFAULT_LENGTH) {
            narrowed.lengths[self->mode] = 1U << self->length;
        }
        found->can_draw =
            tw_constrain_to_kernel(&found->where, &narrowed, &self->selection->selectors);
    }
    return found;
}

// Returns its number of cases.
static size_t plan_round(top_up *self) {
    const size_t kernels = self->session->hello.kernel_count;
    for (size_t i = 0; i < kernels; i++) {
        self->drawn += self->groups[i].count;
        self->groups[i].count = 0;
    }
    for (size_t i = 0; i < kernels; i++) {
        const progress had = progress_of(self, i);
        self->lacking[i] = is_lacking(self, i) && group_of(self, i)->can_draw &&
                           had.offered < FIRST_PATIENCE + PATIENCE_FOR_A_CASE * had.checked;
        if (self->lacking[i]) {
            // Rounds grow for a kernel that takes few cases.
            const size_t more = self->wanted - had.checked + (had.offered - had.checked) / 32;
            group *own = group_of(self, i);
            own->count = more > own->count ? more : own->count;
        }
    }
    size_t total = 0;
    for (size_t i = 0; i < kernels; i++) {
        self->groups[i].start = total;
        total += self->groups[i].count;
    }
    return total;
}

static bool make_case(const void *context, size_t index, tw_case *c, tw_error *error) {
    const top_up *self = context;
    const group *own = self->groups;
    while (index >= own->start + own->count) {
        own++;
    }
    return tw_generate(self->op, self->selection->selectors.seed ^ OTHER_CASES, self->drawn + index,
                       &own->where, c, error) ||
           TW_FAIL_IN(error, "kernel '%s'", own->first->info->name);
}

// Whether the kernel would take some case, were it not for --where. Its result is not counted.
static bool takes_other_cases(const top_up *self, const tw_session_kernel *kernel, bool *takes,
                              tw_error *error) {
    const uint64_t seed = self->selection->selectors.seed;
    tw_where where = {0};
    const tw_selectors any = {.seed = seed, .memory = self->selection->selectors.memory};
    const bool can_draw = tw_constrain_to_kernel(&where, kernel, &any);
    bool ok = true;
    for (size_t i = 0; ok && can_draw && !*takes && i < FIRST_PATIENCE; i++) {
        tw_case c;
        tw_verdict verdict;
        ok = tw_generate(kernel->op, seed, i, &where, &c, error);
        if (ok) {
            ok = tw_check_one(self->scheduler->checkers, &c, kernel->info->name, false, &verdict,
                              error);
            *takes = ok && verdict.outcome != TW_SKIPPED && tw_case_elements(&c) > 0;
            tw_case_free(&c);
        }
    }
    tw_where_free(&where);
    return ok;
}

static bool explain_shortfall(const top_up *self, size_t index, tw_error *error) {
    tw_kernel_tally *counts = &self->scheduler->tally.kernels[index];
    bool left_out = false;
    if (progress_of(self, index).taken == 0 && self->selection->selectors.where != NULL &&
        !takes_other_cases(self, &self->session->kernels[index], &left_out, error)) {
        return false;
    }
    counts->falls_short = !left_out;
    if (left_out) {
        counts->row.selected = false;
        counts->left_out = "left out by --where";
    } else if (!group_of(self, index)->can_draw) {
        counts->row.shortfall = "no case that was drawn meets its types and `where`";
    }
    return true;
}

static void forget_groups(top_up *self) {
    for (size_t i = 0; i < self->session->hello.kernel_count; i++) {
        tw_where_free(&self->groups[i].where);
        self->groups[i] = (group){0};
    }
}

static bool check_rounds(top_up *self, tw_error *error) {
    bool ok = true;
    forget_groups(self);
    for (size_t count = 0; ok && (count = plan_round(self)) > 0;) {
        ok = tw_scheduler_check(self->scheduler, make_case, self, count, error);
    }
    return ok;
}

// A length that --where rules out gets no case, and needs none.
static bool check_each_length(top_up *self, tw_error *error) {
    bool ok = true;
    while (ok && next_length(self)) {
        ok = check_rounds(self, error);
        for (size_t i = 0; i < self->session->hello.kernel_count; i++) {
            tw_kernel_tally *counts = &self->scheduler->tally.kernels[i];
            counts->at[self->mode][self->length].selected |=
                self->session->kernels[i].op == self->op && counts->row.selected &&
                (self->session->kernels[i].lengths[self->mode] >> self->length & 1) != 0 &&
                progress_of(self, i).offered > 0;
        }
    }
    return ok;
}

static bool top_up_op(top_up *self, const tw_op *op, tw_error *error) {
    const tw_selection *selection = self->selection;
    self->op = op;
    self->drawn = 0;
    bool ok = true;
    for (size_t i = 0; selection->selectors.shard_count > 0 && i < selection->count; i++) {
        if (selection->ops[i].op == op) {
            ok = count_other_shards(self, &selection->ops[i], error);
        }
    }
    ok = ok && check_each_length(self, error) && check_rounds(self, error);
    for (size_t i = 0; ok && i < self->session->hello.kernel_count; i++) {
        ok = !is_lacking(self, i) || explain_shortfall(self, i, error);
    }
    return ok;
}

// The shards take turns at the ops.
static bool answers_for(const tw_selectors *selectors, const tw_op *op) {
    return selectors->shard_count == 0 ||
           tw_op_index(op) % selectors->shard_count == selectors->shard - 1;
}

static bool select_kernels(tw_tally *tally, const tw_selectors *selectors, tw_error *error) {
    const char *ops = selectors->ops;
    bool *named = tw_allocate(tw_registered_count(), sizeof *named);
    const bool ok = ops == NULL || tw_parse_op_list(ops, named, error);
    for (size_t i = 0; ok && i < tally->session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &tally->session->kernels[i];
        tw_kernel_tally *counts = &tally->kernels[i];
        const bool has_op = ops == NULL || (kernel->op != NULL && named[tw_op_index(kernel->op)]);
        counts->left_out = !kernel->chosen ? "left out by --kernel"
                           : !has_op       ? "left out by --op"
                                           : NULL;
        counts->row.selected =
            counts->left_out == NULL && kernel->runnable && answers_for(selectors, kernel->op);
    }
    tally->is_of_run = true;
    free(named);
    return ok;
}

bool tw_top_up(tw_scheduler *scheduler, const tw_selection *selection, tw_error *error) {
    const tw_session *session = scheduler->tally.session;
    const size_t kernels = session->hello.kernel_count;
    top_up self = {.scheduler = scheduler,
                   .session = session,
                   .selection = selection,
                   .wanted = tw_cases_for_each_kernel(selection->selectors.cases),
                   .groups = tw_allocate(kernels, sizeof(group)),
                   .lacking = tw_allocate(kernels, sizeof(bool))};
    tw_tally_start(&self.elsewhere, session, scheduler->tally.known);
    bool ok = select_kernels(&scheduler->tally, &selection->selectors, error);
    scheduler->only = self.lacking;
    for (size_t i = 0; ok && i < tw_registered_count(); i++) {
        ok = top_up_op(&self, tw_registered_op(i), error);
    }
    scheduler->only = NULL;
    forget_groups(&self);
    tw_tally_free(&self.elsewhere);
    free(self.groups);
    free(self.lacking);
    return ok;
}
