#include "opt_in.h"

#include "numbers.h"
#include "term.h"

#include <twincheck/kernel.h>

static void rule_out(tw_text *terms, const tw_op *op, const tw_field *field, const char *asked) {
    const char *const *choices = tw_field_choices(field);
    if (choices == NULL && field->added != 0 && !tw_terms_name(asked, field->name, NULL)) {
        const tw_value usual = tw_default_value(op, field);
        tw_text_add(terms, " %s=", field->name);
        tw_print_value(terms, field, &usual);
    }
    for (size_t i = 0; choices != NULL && choices[i] != NULL; i++) {
        if (tw_field_has_added(field, i) && !tw_terms_name(asked, field->name, choices[i])) {
            tw_text_add(terms, " %s!=%s", field->name, choices[i]);
        }
    }
}

char *tw_where_in_full(const tw_op *op, const char *where, const char *also) {
    tw_text asked = {0};
    tw_text terms = {0};
    tw_text_add(&asked, "%s %s", where, also);
    tw_text_add(&terms, "%s", where);
    for (size_t i = 0; i < op->field_count; i++) {
        rule_out(&terms, op, &op->fields[i], tw_text_string(&asked));
    }
    tw_text_free(&asked);
    return tw_text_take(&terms);
}

static bool check_term(const tw_term *term, const char *also, tw_error *error) {
    const tw_field *field = tw_quantity_field(&term->subject);
    if (field->added == 0) {
        return TW_FAIL(error, "%s has no value that a kernel must ask for", field->name);
    }
    const char *const *choices = tw_field_choices(field);
    for (size_t i = 0; i < term->alternative_count; i++) {
        const char *choice =
            choices != NULL ? choices[(size_t)term->alternatives[i].constant.items[0]] : NULL;
        if (!tw_terms_name(also, field->name, choice)) {
            return TW_FAIL(error, "write %s=%s", field->name, choice != NULL ? choice : "VALUE");
        }
    }
    return true;
}

bool tw_check_also(const tw_op *op, const char *also, tw_error *error) {
    tw_where where = {0};
    bool ok = tw_where_add(&where, op, also, error);
    for (size_t i = 0; ok && i < where.count; i++) {
        ok = check_term(&where.terms[i], also, error);
    }
    tw_where_free(&where);
    return ok;
}
