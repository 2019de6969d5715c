#include "cause.h"

#include "cases/choose.h"

#include <stdlib.h>

// Each comparison costs two cases, and perhaps two new runners.
enum { MOST_COMPARISONS = 8 };

static bool has(const tw_cause *cause, const char *fact) {
    return tw_terms_name(cause->finding->cause, fact, NULL);
}

// In how many directions one kernel must fail the other's case, beyond having the same clue.
typedef enum proof { NO_PROOF, EITHER_WAY, BOTH_WAYS } proof;

// A library mishandles these inputs in code that many kernels share, or by one oversight in all.
static bool add_extreme_input(tw_text *clue, const tw_cause *cause) {
    const char *kind = cause->finding->kind;
    if (has(cause, "empty_window")) {
        tw_text_add(clue, "%s empty_window", cause->finding->op);
    } else if (has(cause, "has_nan")) {
        tw_text_add(clue, "%s has_nan", kind);
    } else if (has(cause, "has_subnormal")) {
        tw_text_add(clue, "%s has_subnormal", kind);
    } else if (has(cause, "has_inf")) {
        tw_text_add(clue, "%s %s has_inf", cause->finding->op, kind);
    } else if (has(cause, "requantized") && has(cause, "gain")) {
        const double gain = tw_find_fact(tw_slice_of("gain"))->of(&cause->smallest);
        tw_text_add(clue, "%s %s gain", kind, gain > 1 ? "huge" : "tiny");
    }
    return clue->length > 0;
}

// Whether a key only says which kernel a case is for.
static bool selects_kernel(const tw_cause *cause, const tw_key *key) {
    return key->field->types != 0 || tw_terms_name(cause->domain, key->field->name, NULL);
}

static bool is_rounding(const tw_cause *cause) {
    return strcmp(cause->finding->kind, TW_KIND_ROUNDING) == 0;
}

// Shrinking can leave these behind, but they say little about a failure that is not one of values.
static bool is_incidental(const tw_cause *cause, tw_slice term) {
    return !is_rounding(cause) && strcmp(cause->finding->kind, TW_KIND_VALUE) != 0 &&
           (tw_slice_is(term, "requantized=yes") || tw_slice_is(term, "has_zero_row=yes") ||
            tw_slice_is(term, "warmup=yes"));
}

// The terms that tell failing cases from the kernel's others. A bug that needs an option, such as
// padding, may show as any kind of failure. Failing that, the kind is all that there is to go by.
static proof add_conditions(tw_text *clue, const tw_cause *cause) {
    const tw_keys *keys = tw_keys_of(cause->smallest.problem.op);
    bool needs_option = false;
    proof needed = BOTH_WAYS;
    tw_text_add(clue, "%s", cause->finding->op);
    tw_slice rest = tw_slice_of(cause->finding->cause);
    for (tw_slice term; tw_slice_next(&rest, " ", &term);) {
        const tw_key *key = tw_find_key(keys, (tw_slice){term.start, strcspn(term.start, "!=")});
        if ((key == NULL || !selects_kernel(cause, key)) && !is_incidental(cause, term)) {
            tw_text_add(clue, " %.*s", (int)term.length, term.start);
            needs_option |= key != NULL;
            needed = EITHER_WAY;
        }
    }
    if (!needs_option || is_rounding(cause)) {
        tw_text_add(clue, " %s", cause->finding->kind);
    }
    return needed;
}

// Whether one's kernel fails the other's case, given the types and modes that this kernel takes.
static bool fails_case_of(tw_checker *checker, const tw_cause *one, const tw_cause *other,
                          bool *broken, tw_error *error) {
    const tw_keys *keys = tw_keys_of(one->smallest.problem.op);
    tw_case c = tw_case_copy(&other->smallest);
    bool valid = true;
    for (const tw_key *key = keys->keys; valid && key < keys->keys + keys->count; key++) {
        if (key->form == TW_KEY_FIELD && tw_field_choices(key->field) != NULL &&
            selects_kernel(one, key) && tw_key_applies(key, &c)) {
            const double choice = tw_key_get(key, &one->smallest).items[0];
            valid =
                choice == tw_key_get(key, &c).items[0] || tw_case_choose(&c, key, (size_t)choice);
        }
    }
    tw_verdict verdict = {0};
    *broken = valid && !tw_check_one(checker, &c, one->finding->kernel, false, &verdict, error);
    tw_case_free(&c);
    return valid && !*broken && tw_verdict_counts_as_failed(&verdict);
}

// A change of type moves a case off the tie or the sign that it needs, so no trial can join these.
static bool round_alike_but_for_type(const tw_cause *one, const tw_cause *other) {
    const char *rest = strchr(one->finding->cause, ' ');
    return is_rounding(one) && has(one, "type") && has(other, "type") && rest != NULL &&
           tw_same_string(rest, strchr(other->finding->cause, ' '));
}

static bool is_proved(tw_checker *checker, const tw_cause *one, const tw_cause *other, proof needed,
                      bool *broken, tw_error *error) {
    if (needed == NO_PROOF || round_alike_but_for_type(one, other)) {
        return true;
    }
    const bool one_way = fails_case_of(checker, one, other, broken, error);
    if (*broken || one_way == (needed == EITHER_WAY)) {
        return one_way;
    }
    return fails_case_of(checker, other, one, broken, error);
}

static const char *domain_of(const tw_session *session, const char *kernel) {
    for (size_t i = 0; i < session->hello.kernel_count; i++) {
        if (strcmp(session->hello.kernels[i].name, kernel) == 0) {
            return session->hello.kernels[i].where;
        }
    }
    return NULL;
}

// The first of a group names it, so that shards mostly agree.
static void join(tw_finding *first, tw_finding *finding) {
    if (first->group == NULL) {
        tw_text name = {0};
        tw_text_add(&name, "%s %s %s", first->kernel, first->kind, first->cause);
        first->group = tw_text_take(&name);
    }
    tw_set_string(&finding->group, first->group);
}

bool tw_group_cause(tw_checker *checker, tw_cause *cause, const tw_cause *earlier, size_t count,
                    tw_error *error) {
    tw_set_string(&cause->domain, domain_of(&checker->session, cause->finding->kernel));
    tw_text clue = {0};
    const proof needed = add_extreme_input(&clue, cause) ? NO_PROOF : add_conditions(&clue, cause);
    cause->clue = tw_text_take(&clue);
    bool broken = false;
    size_t compared = 0;
    for (const tw_cause *other = earlier; other < earlier + count && !broken; other++) {
        if (!tw_same_string(cause->clue, other->clue) || ++compared > MOST_COMPARISONS) {
            continue;
        }
        if (is_proved(checker, cause, other, needed, &broken, error)) {
            join(other->finding, cause->finding);
            break;
        }
    }
    return !broken;
}

void tw_cause_free(tw_cause *cause) {
    tw_case_free(&cause->smallest);
    tw_where_free(&cause->where);
    free(cause->clue);
    tw_set_string(&cause->domain, NULL);
}
