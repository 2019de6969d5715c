#include "bias.h"

#include "base/memory.h"
#include "choices.h"

#include <math.h>
#include <stdlib.h>

// A lean is looked for in all of a kernel's cases, and in those with up to so many choices fixed.
enum { MOST_FIXED_CHOICES = 3 };

// What it takes to be beyond doubt. A kernel has thousands of subsets, and one whole.
typedef struct standard {
    size_t cases;
    double standard_errors;
} standard;
static const standard for_the_whole = {10, 4};
static const standard for_a_subset = {20, 6};

static const struct part {
    size_t fewest_elements; // for a case to have a lean there
    const char *place;
} parts[TW_LEAN_PARTS] = {
    [TW_LEAN_ALL] = {8, ""},
    [TW_LEAN_BODY] = {8, ", in whole vectors"},
    [TW_LEAN_TAIL] = {1, ", in the tail"},
};

// Of the cases' mean leans, in thousandths of a step.
typedef struct moments {
    size_t cases;
    int64_t sum, sum_of_squares;
} moments;

typedef struct example {
    size_t order;
    tw_case c;
} example;

// The cases that agree in every choice.
typedef struct tw_lean_class {
    const tw_op *op;
    uint32_t choices[TW_MAX_KEYS];
    size_t cases[TW_LEAN_PARTS];            // that have a lean there, for either sign
    moments leans[TW_LEAN_PARTS][2];        // by part and sign
    example *examples[TW_LEAN_PARTS][2][2]; // and the earliest that leans down, and up
} lean_class;

static lean_class *class_of(tw_leans *leans, const tw_case *c) {
    tw_choices choices;
    tw_list_choices(c->problem.op, &choices);
    lean_class own = {.op = c->problem.op};
    for (size_t i = 0; i < choices.count; i++) {
        own.choices[i] = tw_choice_in(&choices.items[i], c);
    }
    for (size_t i = 0; i < leans->count; i++) {
        if (memcmp(leans->classes[i].choices, own.choices, sizeof own.choices) == 0) {
            return &leans->classes[i];
        }
    }
    leans->classes = tw_resize(leans->classes, leans->count + 1, sizeof own);
    leans->classes[leans->count] = own;
    return &leans->classes[leans->count++];
}

static void free_example(example *kept) {
    if (kept != NULL) {
        tw_case_free(&kept->c);
        free(kept);
    }
}

void tw_leans_add(tw_leans *leans, const tw_case *c, size_t order, const tw_judgement *judgement) {
    lean_class *class = NULL;
    bool counted[TW_LEAN_PARTS] = {false};
    for (size_t each = 0; each < 2 * (size_t)TW_LEAN_PARTS; each++) {
        const size_t part = each / 2;
        const size_t sign = each % 2;
        const size_t elements = judgement->lean[part].elements[sign];
        if (elements < parts[part].fewest_elements) {
            continue;
        }
        const int64_t lean = 1000 * judgement->lean[part].steps[sign] / (int64_t)elements;
        class = class != NULL ? class : class_of(leans, c);
        class->cases[part] += !counted[part];
        counted[part] = true;
        class->leans[part][sign].cases++;
        class->leans[part][sign].sum += lean;
        class->leans[part][sign].sum_of_squares += lean * lean;
        example **kept = &class->examples[part][sign][lean > 0];
        if ((double)llabs(lean) > 1000 * TW_BIAS_LIMIT &&
            (*kept == NULL || order < (*kept)->order)) {
            free_example(*kept);
            *kept = tw_duplicate(&(example){order, tw_case_copy(c)}, sizeof(example));
        }
    }
}

void tw_leans_free(tw_leans *leans) {
    for (size_t i = 0; i < leans->count; i++) {
        for (size_t each = 0; each < 4 * (size_t)TW_LEAN_PARTS; each++) {
            free_example(leans->classes[i].examples[each / 4][each / 2 % 2][each % 2]);
        }
    }
    free(leans->classes);
}

// The classes that have one of these bits in each choice.
typedef struct subset {
    uint32_t allowed[TW_MAX_KEYS];
} subset;

typedef struct search {
    const lean_class **classes; // those that no bias explains yet
    size_t count;
    tw_choices choices;
    tw_lean_part part;
    // The subset that explains the most so far, if `weight` is not 0.
    subset best;
    size_t sign;
    double weight;
} search;

static bool holds(const search *self, const subset *set, const lean_class *class) {
    bool all = true;
    for (size_t i = 0; all && i < self->choices.count; i++) {
        all = (set->allowed[i] & class->choices[i]) != 0;
    }
    return all;
}

static moments total_of(const search *self, const subset *set, size_t sign) {
    moments total = {0};
    for (size_t i = 0; i < self->count; i++) {
        const moments *more = &self->classes[i]->leans[self->part][sign];
        if (more->cases > 0 && holds(self, set, self->classes[i])) {
            total = (moments){total.cases + more->cases, total.sum + more->sum,
                              total.sum_of_squares + more->sum_of_squares};
        }
    }
    return total;
}

static uint32_t bits_seen(const search *self, const subset *set, size_t choice) {
    uint32_t bits = 0;
    for (size_t i = 0; i < self->count; i++) {
        bits |= holds(self, set, self->classes[i]) ? self->classes[i]->choices[choice] : 0;
    }
    return bits;
}

static double mean_of(moments total) {
    return total.cases > 0 ? (double)total.sum / (double)total.cases / 1000 : 0;
}

static bool is_beyond_doubt(moments total, standard needed) {
    if (total.cases < needed.cases) {
        return false;
    }
    const double cases = (double)total.cases;
    const double mean = mean_of(total);
    const double variance = fmax((double)total.sum_of_squares / cases / 1e6 - mean * mean, 0);
    return fabs(mean) - needed.standard_errors * sqrt(variance / cases) > TW_BIAS_LIMIT;
}

// Weighs a subset, then those that also fix a choice from `first` on.
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_FIXED_CHOICES deep
static void explore(search *self, const subset *set, size_t first, size_t fixed) {
    const bool is_whole = fixed == 0 && self->part == TW_LEAN_ALL;
    bool can_split = false;
    for (size_t sign = 0; sign < 2; sign++) {
        const moments total = total_of(self, set, sign);
        // A further term must earn its place.
        const double weight = fabs(mean_of(total) * (double)total.sum) / (1 + 0.2 * (double)fixed);
        if (is_beyond_doubt(total, is_whole ? for_the_whole : for_a_subset) &&
            weight > self->weight) {
            self->best = *set;
            self->sign = sign;
            self->weight = weight;
        }
        can_split = can_split || (total.cases > for_a_subset.cases && total.sum_of_squares > 0);
    }
    for (size_t i = first; can_split && fixed < MOST_FIXED_CHOICES && i < self->choices.count;
         i++) {
        const uint32_t seen = bits_seen(self, set, i);
        for (uint32_t rest = (seen & (seen - 1)) != 0 ? seen : 0; rest != 0; rest &= rest - 1) {
            subset narrower = *set;
            narrower.allowed[i] = rest & -rest;
            explore(self, &narrower, i + 1, fixed + 1);
        }
    }
}

// Leaves out the values that plainly have no share in the lean, as when two of three types lean.
static void narrow(search *self) {
    for (size_t i = 0; i < self->choices.count; i++) {
        const uint32_t seen = bits_seen(self, &self->best, i);
        uint32_t leaning = seen;
        for (uint32_t rest = seen; rest != 0; rest &= rest - 1) {
            subset one = self->best;
            one.allowed[i] = rest & -rest;
            const moments total = total_of(self, &one, self->sign);
            if (total.cases >= for_the_whole.cases && fabs(mean_of(total)) < TW_BIAS_LIMIT / 2) {
                leaning &= ~one.allowed[i];
            }
        }
        self->best.allowed[i] = leaning != seen ? leaning : self->best.allowed[i];
    }
}

static bool find_subset(search *self) {
    subset whole;
    memset(&whole, 0xff, sizeof whole);
    self->weight = 0;
    for (tw_lean_part part = 0; self->weight == 0 && part < TW_LEAN_PARTS; part++) {
        self->part = part;
        explore(self, &whole, 0, 0);
    }
    return self->weight > 0;
}

// Takes the best subset's classes out of the search. The bias gets their earliest example, and
// their cases of both signs: shards may differ in which sign leans more, and must add up.
static tw_bias take_classes(search *self, bool up) {
    const example *earliest = NULL;
    size_t cases = 0;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        const lean_class *class = self->classes[i];
        if (!holds(self, &self->best, class)) {
            self->classes[kept++] = class;
            continue;
        }
        const example *own = class->examples[self->part][self->sign][up];
        earliest =
            own != NULL && (earliest == NULL || own->order < earliest->order) ? own : earliest;
        cases += class->cases[self->part];
    }
    self->count = kept;
    return (tw_bias){.example = &earliest->c, .cases = cases};
}

static bool hand_over(search *self, tw_bias_handler *handler, void *context, tw_error *error) {
    narrow(self);
    const moments totals[] = {total_of(self, &self->best, 0), total_of(self, &self->best, 1)};
    // A mean beyond the limit has a case beyond it.
    tw_bias bias = take_classes(self, totals[self->sign].sum > 0);
    snprintf(bias.detail, sizeof bias.detail,
             "rounding leans by %+.2f steps on negative results and %+.2f on positive ones%s",
             mean_of(totals[0]), mean_of(totals[1]), parts[self->part].place);
    tw_text cause = {0};
    for (size_t i = 0; i < self->choices.count; i++) {
        if (self->best.allowed[i] != UINT32_MAX) {
            tw_add_choice_term(&cause, &self->choices.items[i], self->best.allowed[i],
                               bias.example);
        }
    }
    bias.cause = tw_text_string(&cause);
    const bool ok = handler(context, &bias, error);
    tw_text_free(&cause);
    return ok;
}

bool tw_find_biases(const tw_leans *leans, tw_bias_handler *handler, void *context,
                    tw_error *error) {
    if (leans->count == 0) {
        return true;
    }
    search self = {.classes = tw_allocate(leans->count, sizeof(lean_class *)),
                   .count = leans->count};
    for (size_t i = 0; i < leans->count; i++) {
        self.classes[i] = &leans->classes[i];
    }
    tw_list_choices(leans->classes[0].op, &self.choices);
    bool ok = true;
    while (ok && find_subset(&self)) {
        ok = hand_over(&self, handler, context, error);
    }
    free((void *)self.classes);
    return ok;
}
