#include "where.h"

#include "base/memory.h"
#include "line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const tw_field *field_of(const tw_term *term) {
    return term->fact != NULL ? &term->fact->field : term->key.field;
}

// An indexed term compares one item; an inequality without an index compares each.
static bool takes_one_number(const tw_term *term) {
    return term->indexed || term->relation > TW_UNEQUAL;
}

static bool parse_relation(tw_slice *rest, tw_relation *relation) {
    static const struct {
        const char *sign;
        tw_relation relation;
    } signs[] = {{"!=", TW_UNEQUAL}, {"<=", TW_AT_MOST}, {">=", TW_AT_LEAST},
                 {"=", TW_EQUAL},    {"<", TW_LESS},     {">", TW_GREATER}};
    for (size_t i = 0; i < TW_COUNT(signs); i++) {
        const size_t length = strlen(signs[i].sign);
        if (rest->length >= length && memcmp(rest->start, signs[i].sign, length) == 0) {
            *relation = signs[i].relation;
            *rest = (tw_slice){rest->start + length, rest->length - length};
            return true;
        }
    }
    return false;
}

static bool parse_index(tw_slice *rest, tw_term *term) {
    if (rest->length == 0 || rest->start[0] != '[') {
        return true;
    }
    tw_slice inside = {0};
    double index = 0;
    *rest = (tw_slice){rest->start + 1, rest->length - 1};
    if (!tw_slice_next(rest, "]", &inside) || !tw_parse_real(inside, &index) ||
        index != floor(index) || fabs(index) > TW_MAX_ITEMS) {
        return false;
    }
    term->indexed = true;
    term->index = (int)index;
    return true;
}

static bool find_subject(const tw_op *op, tw_slice name, tw_term *term, tw_error *error) {
    const tw_keys *keys = tw_keys_of(op);
    const tw_key *key = tw_find_key(keys, name);
    if (key != NULL) {
        term->key = *key;
        return key->form != TW_KEY_VALUES || TW_FAIL(error, "a predicate cannot spell out values");
    }
    term->fact = tw_find_fact(name);
    if (term->fact != NULL) {
        return true;
    }
    char word[61];
    snprintf(word, sizeof word, "%.*s", TW_SLICE(name));
    tw_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < tw_fact_count; i++) {
        tw_suggest(&suggestion, tw_facts[i].field.name);
    }
    return tw_refuse_key(op, name, suggestion.best, error);
}

static bool parse_alternative(const tw_term *term, tw_slice text, tw_value *value,
                              tw_error *error) {
    const tw_field *field = field_of(term);
    if (!takes_one_number(term)) {
        if (memchr(text.start, ':', text.length) != NULL) {
            return TW_FAIL(error, "for a scale per channel, say per_channel=yes");
        }
        return term->fact != NULL ? tw_parse_value(field, text, value, error)
                                  : tw_key_parse(&term->key, text, value, error);
    }
    *value = (tw_value){.count = 1};
    if (tw_field_choices(field) != NULL) {
        return TW_FAIL(error, "%s is not a number: expected = or !=", field->name);
    }
    if (!tw_parse_real(text, &value->items[0])) {
        return TW_FAIL(error, "expected one number");
    }
    value->items[0] = field->kind == TW_FIELD_FLOAT ? (float)value->items[0] : value->items[0];
    return true;
}

static bool parse_term(const tw_op *op, tw_slice word, tw_term *term, tw_error *error) {
    const size_t name_length = strcspn(word.start, "[=!<> ");
    tw_slice rest = {word.start + name_length, word.length - name_length};
    if (!parse_index(&rest, term) || !parse_relation(&rest, &term->relation)) {
        return TW_FAIL(error, "expected KEY=VALUE, or one of != < <= > >= in place of =");
    }
    if (!find_subject(op, (tw_slice){word.start, name_length}, term, error)) {
        return false;
    }
    for (tw_slice text; tw_slice_next(&rest, "|", &text);) {
        term->alternatives =
            tw_resize(term->alternatives, term->alternative_count + 1, sizeof(tw_value));
        if (!parse_alternative(term, text, &term->alternatives[term->alternative_count++], error)) {
            return false;
        }
    }
    return true;
}

bool tw_where_add(tw_where *where, const tw_op *op, const char *text, tw_error *error) {
    char *words = tw_normalize_words(text);
    tw_slice rest = tw_slice_of(words);
    bool ok = true;
    for (tw_slice word; ok && rest.length > 0 && tw_slice_next(&rest, " ", &word);) {
        where->terms = tw_resize(where->terms, where->count + 1, sizeof(tw_term));
        tw_term *term = &where->terms[where->count++];
        *term = (tw_term){0};
        ok = parse_term(op, word, term, error) || TW_FAIL_IN(error, "%.*s", TW_SLICE(word));
    }
    free(words);
    return ok;
}

void tw_where_free(tw_where *where) {
    for (size_t i = 0; i < where->count; i++) {
        free(where->terms[i].alternatives);
    }
    free(where->terms);
    *where = (tw_where){0};
}

size_t tw_where_progress(const tw_where *where) {
    return 2 * where->count + (field_of(&where->terms[where->count - 1]) != NULL);
}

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

// The items that a term is about: from *first up to the result.
static uint32_t items_of(const tw_term *term, const tw_value *value, uint32_t *first) {
    const int index = term->index < 0 ? term->index + (int)value->count : term->index;
    const bool exists = index >= 0 && index < (int)value->count;
    *first = exists ? (uint32_t)index : 0;
    return !term->indexed ? value->count : *first + exists;
}

static bool meets(const tw_term *term, const tw_value *value, const tw_value *alternative) {
    if (!takes_one_number(term)) {
        // No gaps and gaps of 0 are the same thing.
        const tw_value zeros = {.count = alternative->count};
        return tw_value_equal(value->count > 0 ? value : &zeros, alternative);
    }
    uint32_t first = 0;
    const uint32_t end = items_of(term, value, &first);
    bool all = first < end;
    for (uint32_t i = first; i < end; i++) {
        all = all && compare(value->items[i], term->relation, alternative->items[0]);
    }
    return all;
}

static bool holds(const tw_term *term, const tw_case *c) {
    if (term->fact == NULL && term->key.form == TW_KEY_QUANTIZATION &&
        !tw_key_applies(&term->key, c)) {
        return false;
    }
    const tw_value value =
        term->fact != NULL ? (tw_value){1, {term->fact->of(c)}} : tw_key_get(&term->key, c);
    bool any = false;
    for (size_t i = 0; i < term->alternative_count; i++) {
        tw_value alternative = term->alternatives[i];
        if (field_of(term)->kind == TW_FIELD_DOUBLE &&
            tw_type_is_real(tw_problem_subject(&c->problem)->type)) {
            alternative.items[0] = (float)alternative.items[0];
        }
        any = any || meets(term, &value, &alternative);
    }
    return any != (term->relation == TW_UNEQUAL);
}

bool tw_where_matches(const tw_where *where, const tw_case *c) {
    // Keys first: some facts have to make the data.
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < where->count; i++) {
            if ((where->terms[i].fact != NULL) == pass && !holds(&where->terms[i], c)) {
                return false;
            }
        }
    }
    return true;
}

// A whole number that meets an inequality, not far from its bound.
static double satisfy(const tw_term *term, double bound, tw_random *random) {
    const double spread = tw_random_below(random, 8 + (uint32_t)fmin(fabs(bound) / 4, 64));
    switch (term->relation) {
    case TW_LESS:
        return fmax(ceil(bound) - 1 - spread, term->key.field->min);
    case TW_AT_MOST:
        return fmax(floor(bound) - spread, term->key.field->min);
    case TW_GREATER:
        return floor(bound) + 1 + spread;
    case TW_AT_LEAST:
        return ceil(bound) + spread;
    default:
        return bound;
    }
}

static void pin(const tw_term *term, tw_case *c, tw_random *random) {
    const tw_value *alternative =
        &term->alternatives[tw_random_below(random, (uint32_t)term->alternative_count)];
    if (!takes_one_number(term)) {
        tw_key_set(&term->key, c, alternative);
        return;
    }
    const tw_field_kind kind = term->key.field->kind;
    const bool whole = kind == TW_FIELD_SIZE || kind == TW_FIELD_INT;
    tw_value value = tw_key_get(&term->key, c);
    uint32_t first = 0;
    const uint32_t end = whole || term->relation == TW_EQUAL ? items_of(term, &value, &first) : 0;
    for (uint32_t i = first; i < end; i++) {
        if (!compare(value.items[i], term->relation, alternative->items[0])) {
            value.items[i] = satisfy(term, alternative->items[0], random);
        }
    }
    const bool fits = term->key.form != TW_KEY_QUANTIZATION || fabs(value.items[1]) <= INT16_MAX;
    if (first < end && fits && tw_field_accepts(term->key.field, &value)) {
        tw_key_set(&term->key, c, &value);
    }
}

void tw_where_pin(const tw_where *where, tw_case *c, uint64_t choice, bool keeps_choices) {
    for (size_t i = 0; i < where->count; i++) {
        const tw_term *term = &where->terms[i];
        const bool stays = keeps_choices && field_of(term)->choices != NULL && term->fact == NULL &&
                           holds(term, c);
        if (term->fact == NULL && term->relation != TW_UNEQUAL && !stays) {
            tw_random random = tw_random_stream(choice, i);
            pin(term, c, &random);
        }
    }
}
