#include "numbers.h"

#include "stored.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 128 };

tw_slice tw_slice_of(const char *string) {
    return (tw_slice){string, strlen(string)};
}

bool tw_slice_is(tw_slice slice, const char *string) {
    return strlen(string) == slice.length && memcmp(slice.start, string, slice.length) == 0;
}

static bool is_one_of(char c, const char *set) {
    while (*set != '\0' && *set != c) {
        set++;
    }
    return *set != '\0';
}

bool tw_slice_next(tw_slice *rest, const char *separators, tw_slice *item) {
    if (rest->start == NULL) {
        return false;
    }
    size_t length = 0;
    while (length < rest->length && !is_one_of(rest->start[length], separators)) {
        length++;
    }
    *item = (tw_slice){rest->start, length};
    *rest = length < rest->length ? (tw_slice){rest->start + length + 1, rest->length - length - 1}
                                  : (tw_slice){NULL, 0};
    return true;
}

static bool terminate(tw_slice text, char copy[LONGEST_NUMBER]) {
    if (text.length == 0 || text.length >= LONGEST_NUMBER) {
        return false;
    }
    *(char *)mempcpy(copy, text.start, text.length) = '\0';
    return !isspace((unsigned char)copy[0]);
}

static bool parse_double(tw_slice text, double *real) {
    char copy[LONGEST_NUMBER];
    char *end = NULL;
    if (!terminate(text, copy) || strchr(copy, '(') != NULL) {
        return false;
    }
    errno = 0;
    *real = strtod(copy, &end);
    const bool overflows = errno == ERANGE && isinf(*real);
    *real = isnan(*real) ? NAN : *real;
    return *end == '\0' && !overflows;
}

bool tw_parse_real(tw_slice text, double *real) {
    return parse_double(text, real) && (isinf(*real) || !isinf((float)*real));
}

bool tw_parse_unsigned(tw_slice text, uint64_t *number) {
    char copy[LONGEST_NUMBER];
    char *end = NULL;
    if (!terminate(text, copy) || !isdigit((unsigned char)copy[0])) {
        return false;
    }
    errno = 0;
    *number = strtoull(copy, &end, copy[1] == 'x' ? 16 : 10);
    return *end == '\0' && errno == 0;
}

static void print_shortest(tw_text *out, tw_type type, double real) {
    char digits[32] = "nan";
    if (real == floor(real) && fabs(real) <= 0x1p31) {
        snprintf(digits, sizeof digits, "%.0f", real);
    } else {
        for (int precision = 1; !isnan(real) && precision <= 17; precision++) {
            snprintf(digits, sizeof digits, "%.*g", precision, real);
            if (tw_float_bits(type, strtod(digits, NULL)) == tw_float_bits(type, real)) {
                break;
            }
        }
    }
    tw_text_add(out, "%s", digits);
}

void tw_print_real(tw_text *out, double real) {
    print_shortest(out, TW_PARAMETER_TYPE, real);
}

static bool names_type(tw_slice text, tw_type type) {
    bool found = tw_slice_is(text, tw_type_names[type]);
    tw_slice aliases = tw_slice_of(tw_type_row(type)->aliases);
    for (tw_slice alias; !found && tw_slice_next(&aliases, " ", &alias);) {
        found = alias.length == text.length && memcmp(alias.start, text.start, text.length) == 0;
    }
    return found;
}

// `int8` may mean a quantized or a plain type, so those that the field allows come first.
static tw_slice usual_type_name(const tw_field *field, tw_slice text) {
    for (size_t i = 0; i < 2 * (size_t)TW_TYPE_COUNT; i++) {
        const tw_type type = (tw_type)(i % TW_TYPE_COUNT);
        if ((i >= TW_TYPE_COUNT || tw_field_allows(field, type)) && names_type(text, type)) {
            return tw_slice_of(tw_type_names[type]);
        }
    }
    return text;
}

void tw_explain_choices(const tw_field *field, tw_error *error) {
    const char *const *choices = tw_field_choices(field);
    tw_text list = {0};
    const char *last = "";
    for (size_t i = 0; choices[i] != NULL; i++) {
        if (tw_field_allows(field, i)) {
            tw_text_separate(&list, ", ");
            tw_text_add(&list, "%s", last);
            last = choices[i];
        }
    }
    tw_error_set(error, "expected %s%s%s", tw_text_string(&list), list.length > 0 ? " or " : "",
                 last);
    tw_text_free(&list);
}

static bool parse_choice(const tw_field *field, tw_slice text, tw_value *value, tw_error *error) {
    const char *const *choices = tw_field_choices(field);
    if (field->types != 0) {
        text = usual_type_name(field, text);
    } else if (field->kind == TW_FIELD_FLAG && tw_slice_is(text, "true")) {
        text = tw_slice_of("yes");
    } else if (field->kind == TW_FIELD_FLAG && tw_slice_is(text, "false")) {
        text = tw_slice_of("no");
    }
    for (size_t i = 0; choices[i] != NULL; i++) {
        if (tw_slice_is(text, choices[i])) {
            *value = (tw_value){1, {(double)i}};
            return true;
        }
    }
    tw_explain_choices(field, error);
    return false;
}

static bool explain_numbers(const tw_field *field, size_t found, tw_error *error) {
    const uint32_t capacity = tw_field_capacity(field);
    tw_text text = {0};
    if (field->is_list) {
        tw_text_add(&text, "%sup to %u", found > capacity ? "a list within the limit: " : "",
                    capacity);
    } else {
        tw_text_add(&text, "%u", capacity);
    }
    tw_text_add(&text, " %s number%s", tw_field_is_real(field) ? "float32" : "whole",
                capacity > 1 ? "s" : "");
    int exponent = 0;
    if (!tw_field_is_real(field) && field->max > 1 << 16 &&
        frexp((double)field->max, &exponent) == 0.5) {
        tw_text_add(&text, " from %lld to the limit of 2^%d", (long long)field->min, exponent - 1);
    } else if (!tw_field_is_real(field)) {
        tw_text_add(&text, " from %lld to %lld", (long long)field->min, (long long)field->max);
    } else if (field->least != field->most) {
        tw_text_add(&text, " from %g to %g", field->least, field->most);
    }
    const bool comma = tw_field_is_real(field) && found > capacity;
    if (field->help != NULL && field->help[0] != '\0') {
        tw_text_add(&text, " (%s)", field->help);
    }
    tw_error_set(error, "expected %s%s", tw_text_string(&text),
                 comma ? "; write a decimal point, not a decimal comma" : "");
    tw_text_free(&text);
    return false;
}

bool tw_parse_value(const tw_field *field, tw_slice text, tw_value *value, tw_error *error) {
    if (tw_field_choices(field) != NULL) {
        return parse_choice(field, text, value, error);
    }
    const uint32_t capacity = tw_field_capacity(field);
    *value = (tw_value){.count = field->is_list ? 0 : capacity};
    if (field->zero != NULL ? tw_slice_is(text, field->zero)
                            : field->is_list && !field->required && tw_slice_is(text, "none")) {
        return true;
    }
    if (field->maximum != NULL && tw_slice_is(text, field->maximum)) {
        *value = (tw_value){1, {(double)field->max}};
        return true;
    }
    bool ok = true;
    size_t found = 0;
    for (tw_slice item; tw_slice_next(&text, tw_field_is_real(field) ? "," : ",x", &item);
         found++) {
        double number = 0;
        ok = ok && found < capacity && tw_parse_real(item, &number);
        if (ok && field->zero != NULL && field->kind == TW_FIELD_FLOAT && number != 0 &&
            (float)number == 0) {
            return TW_FAIL(error, "as a float32 that is 0, which stands for `%s`", field->zero);
        }
        if (ok) {
            // Adding zero turns a whole -0 into 0.
            number = tw_field_is_real(field) ? number : number + 0;
            value->items[found] = field->kind == TW_FIELD_FLOAT ? (float)number : number;
        }
    }
    const bool repeats = found == 1 && !field->is_list && !tw_field_is_real(field);
    for (uint32_t i = 1; repeats && i < capacity; i++) {
        value->items[i] = value->items[0];
    }
    value->count = repeats ? capacity : (uint32_t)found;
    tw_field plain = *field;
    plain.zero = NULL; // all zeros has to be asked for by name
    return (ok && tw_field_accepts(&plain, value)) || explain_numbers(field, found, error);
}

void tw_print_value(tw_text *out, const tw_field *field, const tw_value *value) {
    const char *const *choices = tw_field_choices(field);
    if (choices != NULL) {
        tw_text_add(out, "%s", choices[(size_t)value->items[0]]);
    } else if (value->count == 0) {
        tw_text_add(out, "%s", field->zero != NULL ? field->zero : "none");
    } else if (field->zero != NULL && !field->is_list &&
               tw_value_equal(value, &(tw_value){.count = value->count})) {
        tw_text_add(out, "%s", field->zero);
    } else if (field->maximum != NULL && value->items[0] == (double)field->max) {
        tw_text_add(out, "%s", field->maximum);
    } else {
        for (uint32_t i = 0; i < value->count; i++) {
            tw_text_add_bytes(out, field->separator != 0 ? &field->separator : ",", i > 0);
            if (tw_field_is_real(field)) {
                tw_print_real(out, value->items[i]);
            } else {
                tw_text_add(out, "%.0f", value->items[i]);
            }
        }
    }
}

static bool parse_stored_float(tw_type type, tw_slice text, uint32_t *bits) {
    static const char prefix[] = "nan:";
    const size_t skip = strlen(prefix);
    if (text.length > skip && memcmp(text.start, prefix, skip) == 0) {
        uint64_t number = 0;
        const bool ok =
            tw_parse_unsigned((tw_slice){text.start + skip, text.length - skip}, &number);
        *bits = (uint32_t)number;
        return ok && number >> 8 * tw_type_size(type) == 0 && tw_is_nan_bits(type, *bits);
    }
    double real = 0;
    if (!parse_double(text, &real)) {
        return false;
    }
    const uint32_t sign = text.start[0] == '-' ? tw_sign_bit(type) : 0;
    *bits = isnan(real) ? tw_quiet_nan_bits(type) | sign : tw_float_bits(type, real);
    return isinf(real) || (*bits & ~sign) != tw_infinity_bits(type);
}

bool tw_parse_stored(tw_type type, tw_slice text, uint32_t *bits, tw_error *error) {
    if (tw_type_is_float(type)) {
        return parse_stored_float(type, text, bits) ||
               TW_FAIL(error,
                       "found '%.*s'; expected a number that fits %s, inf, nan or nan:0xBITS",
                       TW_SLICE(text), tw_type_names[type]);
    }
    double real = 0;
    if (!parse_double(text, &real) || real != floor(real) || real < tw_type_min(type) ||
        real > tw_type_max(type)) {
        return TW_FAIL(error,
                       "found '%.*s'; expected a stored %s value, a whole number from %d to %d",
                       TW_SLICE(text), tw_type_names[type], tw_type_min(type), tw_type_max(type));
    }
    *bits = tw_ordinal_bits(type, (int32_t)real);
    return true;
}

void tw_print_stored(tw_text *out, tw_type type, uint32_t bits) {
    if (tw_is_nan_bits(type, bits) && bits != tw_quiet_nan_bits(type)) {
        tw_text_add(out, "nan:0x%x", bits);
    } else {
        print_shortest(out, type, tw_stored_number(type, bits));
    }
}

bool tw_parse_stored_list(tw_type type, tw_slice text, void *data, size_t count, tw_error *error) {
    size_t found = 0;
    for (tw_slice item; (count > 0 || text.length > 0) && tw_slice_next(&text, ",", &item);) {
        tw_slice value = item;
        uint64_t repeats = 1;
        uint32_t bits = 0;
        tw_slice_next(&item, "*", &value);
        if (item.start != NULL &&
            (!tw_parse_unsigned(item, &repeats) || repeats == 0 || repeats > UINT32_MAX)) {
            return TW_FAIL(
                error, "found '%.*s' after *; expected a count from 1 to the number of elements",
                TW_SLICE(item));
        }
        if (!tw_parse_stored(type, value, &bits, error)) {
            return false;
        }
        for (size_t i = found; i < found + repeats && i < count; i++) {
            tw_store_bits(data, tw_type_size(type), i, bits);
        }
        found += repeats;
    }
    const bool comma = found > count && tw_type_is_float(type);
    return found == count ||
           TW_FAIL(error, "found %zu values; expected %zu, one for each element%s", found, count,
                   comma ? " (is there a decimal comma?)" : "");
}

void tw_print_stored_list(tw_text *out, tw_type type, const void *data, size_t count) {
    const size_t size = tw_type_size(type);
    // A short list reads best in full.
    const size_t shortest_run = count <= 16 ? SIZE_MAX : 4;
    for (size_t i = 0; i < count;) {
        const uint32_t bits = tw_load_bits(data, size, i);
        size_t run = 1;
        while (i + run < count && tw_load_bits(data, size, i + run) == bits) {
            run++;
        }
        tw_text_add_bytes(out, ",", i > 0);
        tw_print_stored(out, type, bits);
        if (run >= shortest_run) {
            tw_text_add(out, "*%zu", run);
        }
        i += run >= shortest_run ? run : 1;
    }
}
