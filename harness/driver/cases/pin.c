// Moves a case that is being drawn toward a predicate, so that few draws are thrown away.
#include "term.h"

#include <math.h>

// How many values round the first choice are tried, where several terms are about one number.
enum { MOST_TRIES = 256 };

static bool is_whole(const tw_key *key) {
    return key->field->kind == TW_FIELD_SIZE || key->field->kind == TW_FIELD_INT;
}

// A whole number that meets an inequality, not far from its bound.
static double satisfy(const tw_key *key, tw_relation relation, double bound, tw_random *random) {
    const double spread = tw_random_below(random, 8 + (uint32_t)fmin(fabs(bound) / 4, 64));
    const double top = relation == TW_LESS ? ceil(bound) - 1 : floor(bound);
    switch (relation) {
    case TW_LESS:
    case TW_AT_MOST:
        if (key->group == TW_KEYS_TENSOR && top >= 1) { // an axis of 0 would waste the case
            return top - fmod(spread, top);
        }
        return fmax(top - spread, key->field->min);
    case TW_GREATER:
        return floor(bound) + 1 + spread;
    case TW_AT_LEAST:
        return ceil(bound) + spread;
    default:
        return bound;
    }
}

static bool set_item(const tw_key *key, tw_case *c, uint32_t item, double number) {
    tw_value value = tw_key_get(key, c);
    value.items[item] = number;
    const bool fits = isfinite(number) || tw_field_is_real(key->field);
    if (!fits || isnan(number) || (is_whole(key) && number != floor(number)) ||
        (key->form == TW_KEY_QUANTIZATION && fabs(value.items[1]) > INT16_MAX) ||
        !tw_field_accepts(key->field, &value)) {
        return false;
    }
    tw_key_set(key, c, &value);
    return true;
}

// Whether every term about one item of a key holds.
static bool item_is_settled(const tw_where *where, const tw_key *key, const tw_case *c,
                            uint32_t item) {
    const tw_value value = tw_key_get(key, c);
    for (size_t i = 0; i < where->count; i++) {
        const tw_term *term = &where->terms[i];
        uint32_t first = 0;
        if (term->subject.key.field == key->field &&
            item < tw_quantity_items(&term->subject, &value, &first) && item >= first &&
            !tw_term_holds_at(term, c, item - first)) {
            return false;
        }
    }
    return true;
}

// One number of a case, and the values that are tried for it: `start`, then ever more steps to
// either side.
typedef struct search {
    const tw_key *key;
    uint32_t item;
    double start, step;
} search;

// Leaves the number as it was if no value will do. It does not take a positive number to 0.
static void settle(const tw_where *where, const tw_term *term, const search *among, tw_case *c) {
    const double drawn = tw_key_get(among->key, c).items[among->item];
    for (int tries = 0; tries < MOST_TRIES && isfinite(among->start); tries++) {
        const int steps = tries % 2 == 0 ? -tries / 2 : (tries + 1) / 2;
        const double number = among->start + steps * among->step;
        if ((number != 0 || drawn <= 0 || tries == 0) &&
            set_item(among->key, c, among->item, number) &&
            item_is_settled(where, among->key, c, among->item) &&
            (term->subject.fact == NULL || tw_term_holds(term, c))) {
            return;
        }
    }
    set_item(among->key, c, among->item, drawn);
}

// The next number with that remainder. Numbers below the divisor spread over its first multiples.
static double next_with_remainder(double number, double divisor, double remainder,
                                  tw_random *random) {
    const double further = number > 0 && number < divisor ? tw_random_below(random, 5) / 2U : 0;
    return (ceil((number - remainder) / divisor) + further) * divisor + remainder;
}

static bool has_reference(const tw_term *term) {
    bool any = false;
    for (size_t i = 0; i < term->alternative_count; i++) {
        any = any || !tw_bound_is_constant(&term->alternatives[i]);
    }
    return any;
}

static bool depends_on_facts(const tw_term *term) {
    bool any = term->divisor.quantity.fact != NULL;
    for (size_t i = 0; i < term->alternative_count; i++) {
        any = any || term->alternatives[i].quantity.fact != NULL;
    }
    return any;
}

// A key and constants, and no remainder.
static bool is_plain(const tw_term *term) {
    return !term->has_divisor && !has_reference(term);
}

static void pin_item(const tw_where *where, const tw_term *term, const tw_bound *alternative,
                     tw_case *c, uint32_t item, tw_random *random) {
    const tw_key *key = &term->subject.key;
    const tw_value value = tw_key_get(key, c);
    uint32_t first = 0;
    const uint32_t count = tw_quantity_items(&term->subject, &value, &first) - first;
    const double bound = tw_bound_number(alternative, c, item - first, count);
    const bool is_exact = term->relation == TW_EQUAL;
    if (is_plain(term)) {
        if (is_exact || (is_whole(key) && !tw_term_holds_at(term, c, item - first))) {
            set_item(key, c, item, satisfy(key, term->relation, bound, random));
        }
        return;
    }
    if (isnan(bound) || tw_term_holds_at(term, c, item - first)) {
        return;
    }
    search among = {key, item, value.items[item], 1};
    if (term->has_divisor && is_exact) {
        among.step = fabs(tw_bound_number(&term->divisor, c, item - first, count));
        among.start = next_with_remainder(among.start, among.step, bound, random);
    } else if (!term->has_divisor && term->relation != TW_UNEQUAL) {
        among.start = satisfy(key, term->relation, bound, random);
    }
    if (is_whole(key)) {
        settle(where, term, &among, c);
    } else if (is_exact) {
        set_item(key, c, item, bound);
    }
}

static void pin_key(const tw_where *where, const tw_term *term, tw_case *c, tw_random *random) {
    const tw_bound *alternative =
        &term->alternatives[tw_random_below(random, (uint32_t)term->alternative_count)];
    const tw_key *key = &term->subject.key;
    if (!tw_term_takes_numbers(term) && term->relation == TW_EQUAL) {
        const tw_quantity *other = &alternative->quantity;
        const bool is_constant = tw_bound_is_constant(alternative);
        const tw_value value = is_constant ? alternative->constant : tw_key_get(&other->key, c);
        const bool is_alike = !is_constant && !other->indexed && other->key.form == key->form &&
                              other->key.field->kind == key->field->kind &&
                              tw_field_accepts(key->field, &value);
        if (is_constant || is_alike) {
            tw_key_set(key, c, &value);
            return;
        }
    }
    const tw_value value = tw_key_get(key, c);
    uint32_t first = 0;
    const uint32_t end = tw_quantity_items(&term->subject, &value, &first);
    for (uint32_t item = first; item < end; item++) {
        pin_item(where, term, alternative, c, item, random);
    }
}

static double common_divisor(double a, double b) {
    while (b > 0) {
        const double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

// The number of elements is met through the innermost axis.
static void pin_elements(const tw_where *where, const tw_term *term, tw_case *c) {
    const tw_key *key = tw_find_key(tw_keys_of(c->problem.op), tw_slice_of("shape"));
    const tw_value shape = tw_key_get(key, c);
    const double divisor = fabs(tw_bound_number(&term->divisor, c, 0, 1));
    if (shape.count == 0 || !(divisor >= 1) || tw_term_holds(term, c)) {
        return;
    }
    search among = {key, shape.count - 1, shape.items[shape.count - 1], 1};
    if (term->relation == TW_EQUAL && tw_bound_number(term->alternatives, c, 0, 1) == 0) {
        double rows = 1;
        for (uint32_t axis = 0; axis < among.item; axis++) {
            rows *= shape.items[axis];
        }
        among.step = divisor / common_divisor(rows, divisor);
        among.start = ceil(among.start / among.step) * among.step;
    }
    settle(where, term, &among, c);
}

void tw_where_pin(const tw_where *where, tw_case *c, uint64_t choice, bool keeps_choices) {
    // Plain terms go first, since the others depend on the keys that those set.
    for (size_t i = 0; i < 2 * where->count; i++) {
        const tw_term *term = &where->terms[i % where->count];
        if (is_plain(term) != (i < where->count) || depends_on_facts(term)) {
            continue;
        }
        if (term->subject.fact != NULL) {
            if (term->has_divisor && term->subject.fact == tw_find_fact(tw_slice_of("elements"))) {
                pin_elements(where, term, c);
            }
            continue;
        }
        const bool stays =
            (is_plain(term) && term->relation == TW_UNEQUAL) ||
            (keeps_choices && term->subject.key.field->choices != NULL && tw_term_holds(term, c));
        if (!stays) {
            tw_random random = tw_random_stream(choice, i % where->count);
            pin_key(where, term, c, &random);
        }
    }
}
