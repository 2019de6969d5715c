#include "line.h"

#include "base/lines.h"
#include "base/memory.h"
#include "data.h"
#include "keys.h"
#include "operands.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The bytes of the white space at the start: no-break spaces come with pasted text.
static size_t space_length(const char *text) {
    size_t length = 0;
    while (isspace((unsigned char)text[length]) || strncmp(text + length, "\xc2\xa0", 2) == 0) {
        length += text[length] == '\xc2' ? 2 : 1;
    }
    return length;
}

char *tw_normalize_words(const char *text) {
    static const char joiners[] = "=,<>!|%";
    char *words = tw_allocate(strlen(text) + 1, 1);
    size_t length = 0;
    while (*text != '\0' && *text != '#') {
        const size_t space = *text > ' ' && *text <= '~' ? 0 : space_length(text);
        if (space == 0) {
            words[length++] = (char)tolower((unsigned char)*text++);
            continue;
        }
        text += space;
        // strchr also finds the end of the text.
        if (length > 0 && *text != '#' && strchr(joiners, *text) == NULL &&
            strchr(joiners, words[length - 1]) == NULL) {
            words[length++] = ' ';
        }
    }
    return words;
}

const tw_op *tw_require_op(const char *name, tw_error *error) {
    const tw_op *op = tw_op_named(name);
    if (op != NULL) {
        return op;
    }
    tw_suggestion suggestion = {.word = name};
    tw_text names = {0};
    for (size_t i = 0; i < tw_registered_count(); i++) {
        tw_suggest(&suggestion, tw_registered_op(i)->name);
        tw_text_separate(&names, ", ");
        tw_text_add(&names, "%s", tw_registered_op(i)->name);
    }
    if (suggestion.best != NULL) {
        tw_error_set(error,
                     "unknown op '%.60s'; did you mean %s? (An op of your own needs --module.)",
                     name, suggestion.best);
    } else {
        tw_error_set(error, "unknown op '%.60s'; expected one of %s, or --module for your own",
                     name, tw_text_string(&names));
    }
    tw_text_free(&names);
    return NULL;
}

// What a line gives for each key; a null start where it gives nothing.
typedef struct given_keys {
    const tw_keys *all;
    tw_slice texts[TW_MAX_KEYS];
} given_keys;

static bool sort_words(const tw_op *op, tw_slice words, given_keys *given, tw_error *error) {
    for (tw_slice word; tw_slice_next(&words, " ", &word);) {
        tw_slice text = word;
        tw_slice name = word;
        tw_slice_next(&text, "=", &name);
        if (text.start == NULL) {
            return TW_FAIL(error, "found '%.*s'; expected KEY=VALUE", TW_SLICE(word));
        }
        const tw_key *key = tw_find_key(given->all, name);
        if (key == NULL) {
            return tw_refuse_key(op, name, NULL, error);
        }
        if (given->texts[key - given->all->keys].start != NULL) {
            return TW_FAIL(error, "%s is given twice", key->field->name);
        }
        given->texts[key - given->all->keys] = text;
    }
    return true;
}

static bool assign(const tw_key *key, tw_slice text, tw_case *c, tw_error *error) {
    return tw_key_assign(key, c, text, error) ||
           TW_FAIL_IN(error, "%s=%.*s", key->field->name, TW_SLICE(text));
}

// Finishing would replace a type that does not go with input 0's.
static bool check_type(const tw_key *key, tw_slice text, const tw_case *c, tw_error *error) {
    const tw_type subject = tw_problem_subject(&c->problem)->type;
    tw_field narrowed = *key->field;
    narrowed.types = tw_operand_types(tw_op_operand(c->problem.op, key->slot), subject);
    if (text.start == NULL || tw_field_allows(&narrowed, (size_t)tw_key_get(key, c).items[0])) {
        return true;
    }
    tw_explain_choices(&narrowed, error);
    return TW_FAIL_IN(error, "%s beside type=%s", key->field->name, tw_type_names[subject]);
}

// Before the case is finished.
static bool is_quantized(const tw_case *c, size_t input) {
    if (!tw_case_has_input(c, input)) {
        return false;
    }
    const uint32_t types =
        tw_operand_types(tw_op_input(c->problem.op, input), tw_problem_subject(&c->problem)->type);
    const tw_type given = c->problem.inputs[input].type;
    return tw_type_is_quantized((types & TW_TYPE(given)) != 0 ? given
                                                              : (tw_type)__builtin_ctz(types));
}

static bool assign_descriptions(const given_keys *given, tw_case *c, tw_error *error) {
    const tw_keys *all = given->all;
    for (size_t i = 0; i < all->count; i++) {
        if (given->texts[i].start != NULL && all->keys[i].form != TW_KEY_VALUES &&
            !assign(&all->keys[i], given->texts[i], c, error)) {
            return false;
        }
    }
    const tw_problem *problem = &c->problem;
    for (size_t i = 0; i < all->count; i++) {
        const tw_key *key = &all->keys[i];
        if (key->field->types != 0 && key->slot != TW_NO_SLOT &&
            !check_type(key, given->texts[i], c, error)) {
            return false;
        }
        const bool is_scale = key->form == TW_KEY_QUANTIZATION && !tw_slot_is_output(key->slot);
        if (given->texts[i].start == NULL &&
            (is_scale ? is_quantized(c, tw_slot_index(key->slot))
                      : key->field->required && tw_key_applies(key, c))) {
            return TW_FAIL(error, "%s needs the key %s (%s)", problem->op->name, key->field->name,
                           key->field->help);
        }
    }
    return true;
}

static bool assign_values(const given_keys *given, tw_case *c, tw_error *error) {
    for (size_t i = 0; i < given->all->count; i++) {
        const tw_key *key = &given->all->keys[i];
        const tw_slice text = given->texts[i];
        // in_q also serves as the default of out_q.
        const bool passed_on = key->form == TW_KEY_QUANTIZATION && key->slot == 0 &&
                               tw_type_is_quantized(c->problem.outputs[0].type);
        if (text.start != NULL && !tw_key_applies(key, c) && !passed_on && key->field->types == 0) {
            return TW_FAIL(error, "%s has no meaning here: its tensor is %s", key->field->name,
                           key->form == TW_KEY_QUANTIZATION ? "not quantized"
                                                            : "absent, or shared in place");
        }
        if (text.start != NULL && key->form == TW_KEY_VALUES && !assign(key, text, c, error)) {
            return false;
        }
    }
    return tw_case_check_values(c, error);
}

static bool parse_words(char *words, tw_case *c, tw_error *error) {
    char *rest = strchr(words, ' ');
    if (rest != NULL) {
        *rest++ = '\0';
    }
    const tw_op *op = tw_require_op(words, error);
    if (op == NULL) {
        return false;
    }
    *c = tw_new_case(op);
    given_keys given = {.all = tw_keys_of(op)};
    const bool ok =
        sort_words(op, rest != NULL ? tw_slice_of(rest) : (tw_slice){0}, &given, error) &&
        assign_descriptions(&given, c, error) && tw_case_finish(c, error) &&
        assign_values(&given, c, error);
    if (!ok) {
        tw_case_free(c);
    }
    return ok;
}

bool tw_parse_case(const char *line, tw_case *c, tw_error *error) {
    if (strnlen(line, TW_MAX_LINE + 1) > TW_MAX_LINE) {
        return TW_FAIL(error, "the line is over the limit of 1 MiB");
    }
    char *words = tw_normalize_words(line);
    const bool ok = parse_words(words, c, error);
    free(words);
    return ok;
}

void tw_print_case(tw_text *out, const tw_case *c) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    tw_text_add(out, "%s", c->problem.op->name);
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        if (!tw_key_is_implied(key, c)) {
            tw_text_add(out, " %s=", key->field->name);
            tw_key_print(out, key, c);
        }
    }
}

char *tw_case_line(const tw_case *c) {
    tw_text line = {0};
    tw_print_case(&line, c);
    return tw_text_take(&line);
}

static bool add_line(void *context, const char *line, size_t number, tw_error *error) {
    (void)number;
    tw_case_list *list = context;
    tw_case c;
    if (!tw_parse_case(line, &c, error)) {
        return false;
    }
    tw_case_free(&c);
    if ((list->count & (list->count - 1)) == 0) { // doubles at each power of two
        list->lines = tw_resize((void *)list->lines, 2 * list->count + 1, sizeof *list->lines);
    }
    list->lines[list->count++] = tw_duplicate_string(line);
    return true;
}

bool tw_case_list_add_file(tw_case_list *list, const char *path, tw_error *error) {
    return tw_read_lines(path, add_line, list, error);
}

bool tw_is_case_line(const char *argument) {
    return (strchr(argument, '=') != NULL || tw_op_named(argument) != NULL) &&
           access(argument, F_OK) != 0;
}

bool tw_case_list_add(tw_case_list *list, const char *argument, tw_error *error) {
    return tw_is_case_line(argument) ? add_line(list, argument, 1, error)
                                     : tw_case_list_add_file(list, argument, error);
}

void tw_case_list_free(tw_case_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->lines[i]);
    }
    free((void *)list->lines);
    *list = (tw_case_list){0};
}
