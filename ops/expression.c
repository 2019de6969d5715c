#include "expression.h"

#include <string.h>
#include <twincheck/problem.h>

typedef struct parser {
    const tw_sizes *sizes;
    tw_unknown *unknown;
    const char *at, *end;
    bool rounds_up; // inside ceil()
    tw_status status;
} parser;

bool tw_same_pattern_text(tw_pattern_text a, tw_pattern_text b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

// A mistake in the text outranks one in the values.
static int64_t fail(parser *self, tw_status status) {
    self->status = self->status.code == TW_INVALID ? self->status : status;
    return 0;
}

static int64_t checked(parser *self, bool overflows, const int64_t *value) {
    return overflows ? fail(self, tw_decline("a size overflows")) : *value;
}

static char peek(parser *self) {
    while (self->at < self->end && *self->at == ' ') {
        self->at++;
    }
    return self->at < self->end ? *self->at : (char)'\0';
}

static bool take(parser *self, char wanted) {
    const bool found = peek(self) == wanted;
    self->at += found;
    return found;
}

static bool is_within(char c, char first, char last) {
    return c >= first && c <= last;
}

static tw_pattern_text take_word(parser *self) {
    const char *start = self->at;
    while (self->at < self->end &&
           (is_within(*self->at, 'A', 'Z') || *self->at == '_' || is_within(*self->at, 'a', 'z') ||
            is_within(*self->at, '0', '9'))) {
        self->at++;
    }
    return (tw_pattern_text){start, (size_t)(self->at - start)};
}

static int64_t sum(parser *self);

static int64_t enclosed(parser *self, char closing, bool rounds_up) {
    const bool outside = self->rounds_up;
    self->rounds_up = rounds_up;
    const int64_t value = sum(self);
    self->rounds_up = outside;
    return take(self, closing) ? value : fail(self, tw_invalid("a bracket is not closed"));
}

static int64_t size_named(parser *self, tw_pattern_text name) {
    for (size_t i = 0; i < self->sizes->count; i++) {
        if (tw_same_pattern_text(self->sizes->names[i], name)) {
            return self->sizes->values[i];
        }
    }
    tw_unknown *unknown = self->unknown;
    if (unknown == NULL) {
        return fail(self, tw_invalid("it has a size that no input gives"));
    }
    if (unknown->name.length > 0 && !tw_same_pattern_text(unknown->name, name)) {
        return fail(self, tw_invalid("one axis has two new sizes"));
    }
    unknown->name = name;
    return unknown->value;
}

static int64_t parameter_named(parser *self, tw_pattern_text name) {
    const tw_problem *problem = self->sizes->problem;
    const int64_t index = take(self, '[') ? enclosed(self, ']', false) : 0;
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tw_field *field = &problem->op->fields[i];
        if (tw_same_pattern_text(name, (tw_pattern_text){field->name, strlen(field->name)}) &&
            !tw_field_is_real(field) && index >= 0 && index < tw_field_capacity(field)) {
            return (int64_t)tw_field_get(field, &problem->params).items[index];
        }
    }
    return fail(self, tw_invalid("a name in lower case must be a whole-number parameter, or an "
                                 "item of one; sizes start with a capital"));
}

static int64_t number(parser *self) {
    int64_t value = 0;
    for (; self->at < self->end && is_within(*self->at, '0', '9'); self->at++) {
        if (value > INT32_MAX) {
            return fail(self, tw_invalid("a number is too large"));
        }
        value = 10 * value + (*self->at - '0');
    }
    return value;
}

static int64_t factor(parser *self) {
    if (take(self, '(')) {
        return enclosed(self, ')', false);
    }
    if (is_within(peek(self), '0', '9')) {
        return number(self);
    }
    const tw_pattern_text name = take_word(self);
    if (name.length == 0) {
        return fail(self, tw_invalid("expected a number, a size or a parameter"));
    }
    if (is_within(name.start[0], 'A', 'Z')) {
        return size_named(self, name);
    }
    const bool is_ceil =
        tw_same_pattern_text(name, (tw_pattern_text){"ceil", 4}) && take(self, '(');
    return is_ceil ? enclosed(self, ')', true) : parameter_named(self, name);
}

static int64_t quotient(parser *self, int64_t dividend, int64_t divisor) {
    if (divisor <= 0) {
        return self->rounds_up && divisor == 0
                   ? dividend > 0
                   : fail(self, tw_decline("a size is divided by a number below 1"));
    }
    const int64_t remainder = dividend % divisor;
    return dividend / divisor + (self->rounds_up ? remainder > 0 : -(remainder < 0));
}

static int64_t product(parser *self) {
    int64_t value = factor(self);
    while (peek(self) == '*' || peek(self) == '/') {
        const bool divides = *self->at++ == '/';
        const int64_t next = factor(self);
        value = divides ? quotient(self, value, next)
                        : checked(self, __builtin_mul_overflow(value, next, &value), &value);
    }
    return value;
}

static int64_t sum(parser *self) {
    int64_t value = peek(self) == '-' ? 0 : product(self);
    while (peek(self) == '+' || peek(self) == '-') {
        const bool subtracts = *self->at++ == '-';
        const int64_t next = product(self);
        value = checked(self,
                        subtracts ? __builtin_sub_overflow(value, next, &value)
                                  : __builtin_add_overflow(value, next, &value),
                        &value);
    }
    return value;
}

tw_status tw_evaluate(const tw_sizes *sizes, tw_pattern_text text, tw_unknown *unknown,
                      int64_t *result) {
    parser self = {sizes, unknown, text.start, text.start + text.length, false, tw_ok()};
    *result = sum(&self);
    if (peek(&self) != '\0') {
        fail(&self, tw_invalid("expected one of + - * / or a comma"));
    }
    return self.status;
}
