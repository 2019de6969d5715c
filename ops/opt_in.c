// Keeps from a kernel the types, keys and values that were added after it was written.
#include <string.h>
#include <twincheck/kernel.h>

#define BLANKS " \t\r\n"

uint32_t tw_kernel_types(const tw_kernel *kernel) {
    const tw_op *op = kernel->op;
    if (kernel->types != 0) {
        return kernel->types;
    }
    const bool has_grown = (op->types & ~TW_ALL_TYPES) != 0 && tw_op_find(op->name) == op;
    return has_grown ? op->types & TW_ALL_TYPES : op->types;
}

// Moves past the next word, and says whether it was `word`. Any character of `ends` ends it.
static bool take_word(const char **text, const char *ends, const char *word) {
    const size_t length = strcspn(*text, ends);
    const bool same = length == strlen(word) && memcmp(*text, word, length) == 0;
    *text += length;
    return same;
}

bool tw_terms_name(const char *terms, const char *key, const char *choice) {
    for (const char *next = terms; next != NULL && *next != '\0'; next += strcspn(next, BLANKS)) {
        next += strspn(next, BLANKS);
        if (!take_word(&next, "[%=!<>" BLANKS, key)) {
            continue;
        }
        if (choice == NULL) {
            return true;
        }
        for (char sign = '='; *next == sign; sign = '|') {
            next++;
            if (take_word(&next, "|" BLANKS, choice)) {
                return true;
            }
        }
    }
    return false;
}

static bool names(const tw_kernel *kernel, const char *key, const char *choice) {
    return tw_terms_name(kernel->also, key, choice) || tw_terms_name(kernel->where, key, choice);
}

static bool asks_for(const tw_kernel *kernel, const tw_problem *problem, const tw_field *field) {
    const tw_value value = tw_field_get(field, &problem->params);
    const char *const *choices = tw_field_choices(field);
    if (choices != NULL) {
        const size_t choice = (size_t)value.items[0];
        return !tw_field_has_added(field, choice) || names(kernel, field->name, choices[choice]);
    }
    const tw_value usual = tw_default_value(problem->op, field);
    return tw_value_equal(&value, &usual) || names(kernel, field->name, NULL);
}

bool tw_kernel_asks_for(const tw_kernel *kernel, const tw_problem *problem) {
    const tw_op *op = problem->op;
    for (size_t i = 0; i < op->field_count; i++) {
        if (op->fields[i].added != 0 && !asks_for(kernel, problem, &op->fields[i])) {
            return false;
        }
    }
    return true;
}
