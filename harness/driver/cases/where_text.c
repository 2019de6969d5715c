// Parses predicates.
#include "term.h"

#include "base/memory.h"
#include "line.h"
#include "operands.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Takes what comes before the first of `ends`.
static tw_slice take_until(tw_slice *rest, const char *ends) {
    tw_slice taken = {rest->start, 0};
    while (taken.length < rest->length && strchr(ends, rest->start[taken.length]) == NULL) {
        taken.length++;
    }
    *rest = (tw_slice){rest->start + taken.length, rest->length - taken.length};
    return taken;
}

static bool take_sign(tw_slice *rest, const char *sign) {
    const size_t length = strlen(sign);
    const bool found = rest->length >= length && memcmp(rest->start, sign, length) == 0;
    if (found) {
        *rest = (tw_slice){rest->start + length, rest->length - length};
    }
    return found;
}

static bool parse_relation(tw_slice *rest, tw_relation *relation) {
    static const struct {
        const char *sign;
        tw_relation relation;
    } signs[] = {{"!=", TW_UNEQUAL}, {"<=", TW_AT_MOST}, {">=", TW_AT_LEAST},
                 {"=", TW_EQUAL},    {"<", TW_LESS},     {">", TW_GREATER}};
    for (size_t i = 0; i < TW_COUNT(signs); i++) {
        if (take_sign(rest, signs[i].sign)) {
            *relation = signs[i].relation;
            return true;
        }
    }
    return false;
}

// All of `text`, which may be empty.
static bool parse_index(tw_slice text, tw_quantity *quantity) {
    if (text.length == 0) {
        return true;
    }
    double index = 0;
    if (!take_sign(&text, "[") || !tw_parse_real(take_until(&text, "]"), &index) ||
        text.length != 1 || index != floor(index) || fabs(index) > TW_MAX_ITEMS) {
        return false;
    }
    quantity->indexed = true;
    quantity->index = (int)index;
    return true;
}

// The axis of a shape pattern that is just this size; after `...` it counts from the end.
static bool find_axis(const char *pattern, tw_slice name, int *index) {
    tw_slice rest = tw_slice_of(pattern);
    int count = 0;
    bool found = false;
    bool from_end = false;
    for (tw_slice axis; tw_slice_next(&rest, ",", &axis); count++) {
        while (take_sign(&axis, " ")) {
        }
        const tw_slice word = take_until(&axis, " ");
        from_end |= !found && tw_slice_is(word, "...");
        if (!found && axis.length == 0 && word.length == name.length &&
            isupper((unsigned char)word.start[0]) &&
            strncasecmp(word.start, name.start, name.length) == 0) {
            found = true;
            *index = count;
        }
    }
    *index -= found && from_end ? count : 0;
    return found;
}

// A key, or else a fact, or else a size that is an axis of an input.
static bool find_quantity(const tw_op *op, tw_slice name, tw_quantity *quantity) {
    const tw_keys *keys = tw_keys_of(op);
    const tw_key *key = tw_find_key(keys, name);
    quantity->fact = key == NULL ? tw_find_fact(name) : NULL;
    for (size_t i = 0; key == NULL && quantity->fact == NULL && i < TW_INPUT_LIMIT; i++) {
        const char *pattern = op->inputs[i].shape;
        if (keys->shapes[i] != NULL && pattern != NULL && !quantity->indexed &&
            find_axis(pattern, name, &quantity->index)) {
            key = keys->shapes[i];
            quantity->indexed = true;
        }
    }
    if (key != NULL) {
        quantity->key = *key;
    }
    return tw_quantity_field(quantity) != NULL;
}

static bool parse_subject(const tw_op *op, tw_slice name, tw_quantity *subject, tw_error *error) {
    if (find_quantity(op, name, subject)) {
        return subject->key.form != TW_KEY_VALUES ||
               TW_FAIL(error, "a predicate cannot spell out values");
    }
    char word[61];
    snprintf(word, sizeof word, "%.*s", TW_SLICE(name));
    tw_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < tw_fact_count; i++) {
        tw_suggest(&suggestion, tw_facts[i].field.name);
    }
    return tw_refuse_key(op, name, suggestion.best, error);
}

// Whether the text is another quantity of the case. If not, the bound stays as it was.
static bool parse_reference(const tw_op *op, tw_slice text, tw_bound *bound) {
    tw_quantity quantity = {0};
    const tw_slice name = take_until(&text, "[");
    const bool found = parse_index(text, &quantity) && find_quantity(op, name, &quantity) &&
                       quantity.key.form != TW_KEY_VALUES;
    if (found) {
        bound->quantity = quantity;
    }
    return found;
}

static bool is_whole(const tw_quantity *quantity) {
    const tw_field_kind kind = tw_quantity_field(quantity)->kind;
    return (kind == TW_FIELD_SIZE || kind == TW_FIELD_INT) && quantity->key.form == TW_KEY_FIELD;
}

static bool parse_divisor(const tw_op *op, tw_slice text, tw_term *term, tw_error *error) {
    if (!is_whole(&term->subject)) {
        return TW_FAIL(error, "%s is not a whole number, so it has no remainder",
                       tw_quantity_field(&term->subject)->name);
    }
    double *number = &term->divisor.constant.items[0];
    term->divisor.constant.count = 1;
    const bool ok = parse_reference(op, text, &term->divisor)
                        ? is_whole(&term->divisor.quantity)
                        : tw_parse_real(text, number) && *number >= 1 && *number <= INT32_MAX &&
                              *number == floor(*number);
    return ok || TW_FAIL(error, "expected a whole number from 1 to 2^31 - 1 after %%, or a key "
                                "that holds one");
}

static bool parse_constant(const tw_term *term, tw_slice text, tw_value *value, tw_error *error) {
    const tw_field *field = tw_quantity_field(&term->subject);
    if (!tw_term_takes_numbers(term)) {
        if (memchr(text.start, ':', text.length) != NULL) {
            return TW_FAIL(error, "for a scale per channel, say per_channel=yes");
        }
        return term->subject.fact != NULL ? tw_parse_value(field, text, value, error)
                                          : tw_key_parse(&term->subject.key, text, value, error);
    }
    *value = (tw_value){.count = 1};
    if (!tw_parse_real(text, &value->items[0])) {
        return TW_FAIL(error, "expected one number, or a key");
    }
    value->items[0] = field->kind == TW_FIELD_FLOAT ? (float)value->items[0] : value->items[0];
    return true;
}

// A word that is both a value of the subject and a key is the value.
static bool parse_alternative(const tw_op *op, const tw_term *term, tw_slice text, tw_bound *bound,
                              tw_error *error) {
    const tw_field *field = tw_quantity_field(&term->subject);
    if (tw_term_takes_numbers(term) && tw_field_choices(field) != NULL) {
        return TW_FAIL(error, "%s is not a number: expected = or !=", field->name);
    }
    if (parse_constant(term, text, &bound->constant, error)) {
        return true;
    }
    if (!parse_reference(op, text, bound)) {
        return false;
    }
    const tw_field *other = tw_quantity_field(&bound->quantity);
    return tw_field_choices(field) == tw_field_choices(other) ||
           TW_FAIL(error, "%s and %s do not have the same kind of value", field->name, other->name);
}

static bool parse_term(const tw_op *op, tw_slice rest, tw_term *term, tw_error *error) {
    const tw_slice name = take_until(&rest, "[%=!<>");
    const tw_slice index = take_until(&rest, "%=!<>");
    term->has_divisor = take_sign(&rest, "%");
    const tw_slice divisor = take_until(&rest, "=!<>");
    if (!parse_index(index, &term->subject) || !parse_relation(&rest, &term->relation)) {
        return TW_FAIL(error, "expected KEY=VALUE, or one of != < <= > >= in place of =");
    }
    if (!parse_subject(op, name, &term->subject, error) ||
        (term->has_divisor && !parse_divisor(op, divisor, term, error))) {
        return false;
    }
    for (tw_slice text; tw_slice_next(&rest, "|", &text);) {
        term->alternatives =
            tw_resize(term->alternatives, term->alternative_count + 1, sizeof(tw_bound));
        tw_bound *bound = &term->alternatives[term->alternative_count++];
        *bound = (tw_bound){0};
        if (!parse_alternative(op, term, text, bound, error)) {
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
    return 2 * where->count + (tw_quantity_field(&where->terms[where->count - 1].subject) != NULL);
}
