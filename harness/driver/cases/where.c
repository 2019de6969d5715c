#include "term.h"

#include <math.h>

static bool compare(double item, tw_relation relation, double bound) {
    switch (relation) {
    case TW_LESS:
        return item < bound;
    case TW_AT_MOST:
        return item <= bound;
    case TW_GREATER:
        return item > bound;
    case TW_AT_LEAST:
        return item >= bound;
    default:
        return item == bound;
    }
}

uint32_t tw_quantity_items(const tw_quantity *quantity, const tw_value *value, uint32_t *first) {
    const int index = quantity->index + (quantity->index < 0 ? (int)value->count : 0);
    const bool exists = index >= 0 && index < (int)value->count;
    *first = exists ? (uint32_t)index : 0;
    return !quantity->indexed ? value->count : *first + exists;
}

static bool applies(const tw_quantity *quantity, const tw_case *c) {
    return quantity->key.form != TW_KEY_QUANTIZATION || tw_key_applies(&quantity->key, c);
}

static tw_value value_of(const tw_quantity *quantity, const tw_case *c) {
    return quantity->fact != NULL ? (tw_value){1, {quantity->fact->of(c)}}
                                  : tw_key_get(&quantity->key, c);
}

double tw_bound_number(const tw_bound *bound, const tw_case *c, uint32_t place, uint32_t count) {
    if (tw_bound_is_constant(bound)) {
        return bound->constant.items[0];
    }
    const tw_value value = value_of(&bound->quantity, c);
    uint32_t first = 0;
    const uint32_t end = tw_quantity_items(&bound->quantity, &value, &first);
    if (!applies(&bound->quantity, c) || (end - first != 1 && end - first != count)) {
        return NAN;
    }
    return value.items[end - first == 1 ? first : first + place];
}

// As the case would store it.
static double round_bound(const tw_term *term, const tw_case *c, double bound) {
    const bool is_float = tw_quantity_field(&term->subject)->kind == TW_FIELD_DOUBLE &&
                          tw_type_is_real(tw_problem_subject(&c->problem)->type);
    return is_float ? (float)bound : bound;
}

static bool item_meets(const tw_term *term, const tw_bound *bound, const tw_case *c, double item,
                       uint32_t place, uint32_t count) {
    if (term->has_divisor) {
        // A block of 0 is the whole row, and leaves nothing over.
        const double divisor = fabs(tw_bound_number(&term->divisor, c, place, count));
        item = divisor == 0 ? 0 : item - floor(item / divisor) * divisor;
    }
    return compare(item, term->relation,
                   round_bound(term, c, tw_bound_number(bound, c, place, count)));
}

static bool meets(const tw_term *term, const tw_bound *bound, const tw_case *c,
                  const tw_value *value) {
    if (!tw_term_takes_numbers(term) && tw_bound_is_constant(bound)) {
        tw_value constant = bound->constant;
        constant.items[0] = round_bound(term, c, constant.items[0]);
        // No gaps and gaps of 0 are the same thing.
        const tw_value zeros = {.count = constant.count};
        return tw_value_equal(value->count > 0 ? value : &zeros, &constant);
    }
    uint32_t first = 0;
    const uint32_t end = tw_quantity_items(&term->subject, value, &first);
    bool all = first < end;
    for (uint32_t i = first; all && i < end; i++) {
        all = item_meets(term, bound, c, value->items[i], i - first, end - first);
    }
    return all;
}

bool tw_term_holds(const tw_term *term, const tw_case *c) {
    if (!applies(&term->subject, c)) {
        return false;
    }
    const tw_value value = value_of(&term->subject, c);
    bool any = false;
    for (size_t i = 0; !any && i < term->alternative_count; i++) {
        any = meets(term, &term->alternatives[i], c, &value);
    }
    return any != (term->relation == TW_UNEQUAL);
}

bool tw_term_holds_at(const tw_term *term, const tw_case *c, uint32_t place) {
    const tw_value value = value_of(&term->subject, c);
    uint32_t first = 0;
    const uint32_t count = tw_quantity_items(&term->subject, &value, &first) - first;
    bool any = false;
    for (size_t i = 0; !any && i < term->alternative_count; i++) {
        const tw_bound *bound = &term->alternatives[i];
        any = !tw_term_takes_numbers(term) && tw_bound_is_constant(bound)
                  ? meets(term, bound, c, &value)
                  : item_meets(term, bound, c, value.items[first + place], place, count);
    }
    return any != (term->relation == TW_UNEQUAL);
}

bool tw_where_matches(const tw_where *where, const tw_case *c) {
    // Keys first: some facts have to make the data.
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < where->count; i++) {
            const tw_term *term = &where->terms[i];
            if ((term->subject.fact != NULL) == pass && !tw_term_holds(term, c)) {
                return false;
            }
        }
    }
    return true;
}
