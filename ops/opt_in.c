// Keeps from a kernel the types, keys and values that were added after it was written.
#include <string.h>
#include <twincheck/kernel.h>

#define BLANKS " \t\r\n"

uint32_t tw_kernel_types(const tw_kernel *kernel) {
    const uint32_t first = kernel->op->types & TW_ALL_TYPES;
    if (kernel->types != 0) {
        return kernel->types;
    }
    return first != 0 ? first : kernel->op->types;
}

// Moves past the next word, and says whether it was `word`. Any character of `ends` ends it.
static bool take_word(const char **text, const char *ends, const char *word) {
    const size_t length = strcspn(*text, ends);
    const bool same = length == strlen(word) && memcmp(*text, word, length) == 0;
    *text += length;
    return same;
}

// Whether a term is about the key and, unless `choice` is null, lists that after an equals sign.
static bool names(const char *where, const char *key, const char *choice) {
    for (const char *next = where; next != NULL && *next != '\0'; next += strcspn(next, BLANKS)) {
        next += strspn(next, BLANKS);
        if (!take_word(&next, "[=!<>" BLANKS, key)) {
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

static bool is_asked_for(const char *where, const tw_problem *problem, const tw_field *field) {
    const tw_value value = tw_field_get(field, &problem->params);
    const char *const *choices = tw_field_choices(field);
    if (choices != NULL) {
        const size_t choice = (size_t)value.items[0];
        return choice >= 32 || (field->added >> choice & 1) == 0 ||
               names(where, field->name, choices[choice]);
    }
    static const tw_params zeros = {.room = {0}};
    const void *defaults = tw_op_defaults(problem->op);
    const tw_value usual = tw_field_get(field, defaults != NULL ? defaults : &zeros);
    return tw_value_equal(&value, &usual) || names(where, field->name, NULL);
}

const tw_field *tw_unasked_field(const char *where, const tw_problem *problem) {
    const tw_op *op = problem->op;
    for (size_t i = 0; i < op->field_count; i++) {
        if (op->fields[i].added != 0 && !is_asked_for(where, problem, &op->fields[i])) {
            return &op->fields[i];
        }
    }
    return NULL;
}
