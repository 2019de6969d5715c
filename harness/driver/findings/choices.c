#include "choices.h"

static bool is_choice(const tw_key *key) {
    const tw_field *field = key->field;
    if (key->form != TW_KEY_FIELD || (key->group != TW_KEYS_TENSOR && key->group != TW_KEYS_OP)) {
        return false;
    }
    // A single real number, such as a slope, is drawn afresh for each case.
    return tw_field_choices(field) != NULL || (!field->required && !field->is_list &&
                                               (field->kind != TW_FIELD_FLOAT || field->items > 1));
}

void tw_list_choices(const tw_op *op, tw_choices *choices) {
    // A gain of 1 or more turns a right shift into a left one.
    static const char *const facts[] = {"per_channel", "requantized", "strided", "gain"};
    const tw_keys *keys = tw_keys_of(op);
    choices->count = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (is_choice(&keys->keys[i])) {
            choices->items[choices->count++] = (tw_choice){.key = keys->keys[i]};
        }
    }
    for (size_t i = 0; i < TW_COUNT(facts) && choices->count < TW_MAX_KEYS; i++) {
        choices->items[choices->count++] = (tw_choice){.fact = tw_find_fact(tw_slice_of(facts[i]))};
    }
}

uint32_t tw_choice_in(const tw_choice *choice, const tw_case *c) {
    if (choice->fact != NULL) {
        return choice->fact->of(c) >= 1 ? 2 : 1;
    }
    if (tw_field_choices(choice->key.field) == NULL) {
        return tw_key_is_implied(&choice->key, c) ? 1 : 2;
    }
    return 1U << ((uint32_t)tw_key_get(&choice->key, c).items[0] % 32);
}

void tw_add_choice_term(tw_text *out, const tw_choice *choice, uint32_t bits,
                        const tw_case *example) {
    const tw_field *field = choice->fact != NULL ? &choice->fact->field : choice->key.field;
    const char *const *names = tw_field_choices(field);
    const bool is_first = tw_choice_in(choice, example) == 1;
    tw_text_separate(out, " ");
    tw_text_add(out, "%s", field->name);
    if (names != NULL) {
        const char *separator = "=";
        for (uint32_t i = 0; names[i] != NULL; i++) {
            if ((bits >> (i % 32) & 1) != 0) {
                tw_text_add(out, "%s%s", separator, names[i]);
                separator = "|";
            }
        }
    } else if (choice->fact != NULL) {
        tw_text_add(out, is_first ? "<1" : ">=1");
    } else {
        const tw_value usual = tw_key_default(&choice->key, example);
        tw_text_add(out, is_first ? "=" : "!=");
        tw_print_value(out, field, &usual);
    }
}
