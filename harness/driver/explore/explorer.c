#include "explorer.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

typedef enum method { AIM, VARY, DRAW, METHODS } method;

// Of the time. Plain draws reach what no small change does.
static const double shares[METHODS] = {[AIM] = 0.5, [VARY] = 0.35, [DRAW] = 0.15};

// Time is reckoned in small cases, and this much work takes as long as one.
enum { SMALL_CASE_WORK = 8000, MOST_WORK = 1 << 23, ATTEMPTS = 16 };

static void drop_proposed(tw_explorer *self) {
    while (self->proposed_count > 0) {
        tw_case_free(&self->proposed[--self->proposed_count].c);
    }
}

void tw_explorer_free(tw_explorer *self) {
    drop_proposed(self);
    for (size_t i = 0; i < self->kept.count; i++) {
        tw_case_free(&self->kept.items[i]->c);
        free(self->kept.items[i]);
    }
    free((void *)self->kept.items);
    free(self->leads);
    free(self->proposed);
}

// Whether one way on from a branch has never been taken.
static bool is_open(const tw_lead *lead) {
    const tw_image *image = lead->place.image;
    const size_t ways[] = {lead->place.word + 1, lead->decision.target};
    bool open = false;
    for (size_t i = 0; lead->decision.branches && i < TW_COUNT(ways); i++) {
        open |= ways[i] < image->count && image->first_cases[ways[i]] == TW_NOT_REACHED;
    }
    return open;
}

static void add_lead(tw_explorer *self, tw_lead lead) {
    lead.parent = self->kept.count - 1;
    self->leads = tw_make_room(self->leads, self->lead_count, sizeof lead);
    self->leads[self->lead_count++] = lead;
}

static bool keep(tw_explorer *self, tw_case_source *source, const void *context, size_t index,
                 tw_error *error) {
    tw_variant found = {0};
    if (!source(context, index, &found.c, error)) {
        return false;
    }
    if (source == tw_proposed_case) {
        found.pins = self->proposed[index].pins;
    }
    tw_list_add(&self->kept.any, tw_duplicate(&found, sizeof found));
    add_lead(self, (tw_lead){0});
    return true;
}

// If the last case to be kept has come to this place by a new way from a known branch, its sizes
// that equal that branch's constants are probably why.
static void pin_causes(tw_explorer *self, tw_place place) {
    tw_variant *kept = self->kept.items[self->kept.count - 1];
    for (const tw_lead *lead = self->leads; lead->parent + 1 < self->kept.count; lead++) {
        const tw_decision *decision = &lead->decision;
        const bool leads_here =
            decision->branches && lead->place.image == place.image &&
            (lead->place.word + 1 == place.word || decision->target == place.word);
        for (size_t i = 0; leads_here && i < decision->count; i++) {
            if (decision->constants[i].exact && decision->constants[i].value > 1) {
                tw_pin_sizes_of(&kept->pins, &kept->c, decision->constants[i].value);
            }
        }
    }
}

bool tw_explorer_learn(tw_explorer *self, tw_case_source *source, const void *context,
                       tw_error *error) {
    tw_arrival *arrivals = NULL;
    size_t count = 0;
    bool ok = tw_coverage_end_round(self->coverage, &arrivals, &count, error);
    for (size_t i = 0; ok && i < count; i++) {
        const tw_place place = arrivals[i].place;
        const bool is_next_case = i == 0 || arrivals[i].index != arrivals[i - 1].index;
        ok = !is_next_case || keep(self, source, context, arrivals[i].index, error);
        if (ok && (is_next_case || arrivals[i - 1].place.word + 1 != place.word)) {
            pin_causes(self, place);
        }
        tw_lead lead = {.place = place};
        if (ok &&
            tw_read_decision(place.image->words, tw_function_at(place.image, place.word)->begin,
                             place.word, &lead.decision) &&
            (lead.decision.count > 0 || is_open(&lead))) {
            add_lead(self, lead);
        }
    }
    self->instructions += source == tw_proposed_case ? count : 0;
    free(arrivals);
    return ok;
}

// Each further constant multiplies the ways to place them. A branch with both ways reached still
// counts a little, as a block may have been reached from elsewhere.
static double weight_of(const tw_lead *lead) {
    const bool open = is_open(lead);
    if (lead->decision.branches && !open) {
        return 1;
    }
    double weight = open ? 16 : 1;
    for (size_t i = 0; i < lead->decision.count; i++) {
        weight *= lead->decision.constants[i].value > 1 ? 3 : 1;
    }
    return weight;
}

// The one that has had least of its due, so that a new one gets all the time until it catches up.
static tw_lead *choose_lead(tw_explorer *self, method how, const double *weights) {
    tw_lead *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; how != DRAW && i < self->lead_count; i++) {
        const double had = (self->leads[i].spent + 1) / weights[i];
        if ((self->leads[i].decision.count > 0) == (how == AIM) && had <= least) {
            best = &self->leads[i];
            least = had;
        }
    }
    return best;
}

// Null if a few tries find none.
static const tw_variant *any_kept(tw_explorer *self, const tw_op *op) {
    for (size_t tries = 0; tries < 4 * ATTEMPTS; tries++) {
        const tw_variant *kept =
            self->kept.items[tw_random_below(&self->random, (uint32_t)self->kept.count)];
        if (kept->c.problem.op == op) {
            return kept;
        }
    }
    return NULL;
}

static bool draw(tw_explorer *self, const tw_territory *territory, const tw_op *op, tw_case *c) {
    return territory->draw(territory->context, op, tw_random_bits(&self->random) >> 16, c);
}

static bool attempt(tw_explorer *self, const tw_territory *territory, const tw_lead *lead,
                    tw_variant *child) {
    if (lead == NULL) {
        *child = (tw_variant){0};
        return draw(self, territory, NULL, &child->c);
    }
    const tw_variant *parent = self->kept.items[lead->parent];
    const tw_op *op = parent->c.problem.op;
    const tw_variant *other = tw_random_below(&self->random, 4) == 0 ? any_kept(self, op) : NULL;
    if (lead->decision.count > 0) { // the first case to come by is not always fit to go on
        return tw_aim(other != NULL ? other : parent, &lead->decision, &self->random, child);
    }
    if (other != NULL) {
        return tw_vary(parent, &other->c, &self->random, child);
    }
    tw_case donor;
    if (!draw(self, territory, op, &donor)) {
        return false;
    }
    const bool ok = tw_vary(parent, &donor, &self->random, child);
    tw_case_free(&donor);
    return ok;
}

static double work_of(const tw_case *c) {
    return tw_case_work(c) + (double)tw_case_elements(c);
}

// Constants may call for a large case. Otherwise one with ten times the work is ten times rarer,
// or a few large ones would take all the time.
static double most_work(tw_explorer *self, const tw_lead *lead) {
    const double usual = work_of(&self->kept.items[lead->parent]->c) + SMALL_CASE_WORK;
    const double factor = 1024.0 / (1 + tw_random_below(&self->random, 1024));
    return lead->decision.count > 0 ? MOST_WORK : fmin(usual * factor, MOST_WORK);
}

// Returns the time that it takes, with or without a case.
static double propose_one(tw_explorer *self, const tw_territory *territory, const tw_lead *lead) {
    tw_variant *child = &self->proposed[self->proposed_count];
    const double most = lead != NULL ? most_work(self, lead) : INFINITY;
    for (size_t tries = 0; tries < ATTEMPTS; tries++) {
        if (!attempt(self, territory, lead, child)) {
            continue;
        }
        const double work = work_of(&child->c);
        if (work <= most && territory->admits(territory->context, &child->c)) {
            self->proposed_count++;
            return 1 + work / SMALL_CASE_WORK;
        }
        tw_case_free(&child->c);
    }
    return ATTEMPTS;
}

size_t tw_explorer_propose(tw_explorer *self, const tw_territory *territory, size_t count) {
    drop_proposed(self);
    self->proposed = tw_resize(self->proposed, count, sizeof *self->proposed);
    double *weights = tw_allocate(self->lead_count, sizeof *weights);
    for (size_t i = 0; i < self->lead_count; i++) {
        weights[i] = weight_of(&self->leads[i]);
    }
    for (size_t tries = 0; self->proposed_count < count && tries < 4 * count; tries++) {
        method how = AIM;
        for (method other = VARY; other < METHODS; other++) {
            how = self->spent[other] / shares[other] < self->spent[how] / shares[how] ? other : how;
        }
        tw_lead *lead = choose_lead(self, how, weights);
        const double time = propose_one(self, territory, lead);
        self->spent[how] += time;
        if (lead != NULL) {
            lead->spent += time;
        }
    }
    free(weights);
    return self->proposed_count;
}

bool tw_proposed_case(const void *context, size_t index, tw_case *c, tw_error *error) {
    (void)error;
    *c = tw_case_copy(&((const tw_explorer *)context)->proposed[index].c);
    return true;
}
