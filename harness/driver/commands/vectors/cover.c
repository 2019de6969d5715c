#include "cover.h"

#include "base/memory.h"
#include "cases/data.h"
#include "cases/keys.h"
#include "cases/line.h"
#include "judge/expectation.h"

#include <stdlib.h>

// More than one vector register of results, in files that stay small.
enum { FEWEST_RESULTS = 17, MOST_ELEMENTS = 768 };

// Grades of candidates, worst first.
enum { LARGE, SMALL, TELLING };

typedef struct tw_cover_candidate {
    char *line;
    tw_strings features; // those that no case picked so far has
    int grade;
    size_t elements;
} candidate;

// A choice is named with its value; of a number, it only matters whether it is given.
static void describe(tw_text *out, const tw_key *key, const tw_case *c) {
    const tw_field *field = key->field;
    tw_text_add(out, " %s=", field->name);
    if (key->form == TW_KEY_FIELD && tw_field_choices(field) != NULL) {
        tw_key_print(out, key, c);
    } else if (field->zero != NULL && !field->is_list && tw_key_get(key, c).items[0] == 0) {
        tw_text_add(out, "%s", field->zero);
    } else if (field->maximum != NULL && tw_key_get(key, c).items[0] == (double)field->max) {
        tw_text_add(out, "%s", field->maximum);
    } else if (tw_key_channel_count(key, c) > 0) {
        tw_text_add(out, "per channel");
    } else {
        tw_text_add(out, "%s", tw_key_is_implied(key, c) ? "default" : "given");
    }
}

static bool is_variant(const tw_key *key) {
    return key->group == TW_KEYS_OP && key->field->required && key->field->choices != NULL;
}

// A small case with its results.
typedef struct sample {
    const tw_case *c;
    tw_inputs inputs;
    tw_expectation expectation;
} sample;

static bool first_output_is(const sample *of, const tw_tensor *tensor, const void *data) {
    const tw_tensor *output = &of->c->problem.outputs[0];
    const size_t count = tw_tensor_count(output);
    return tensor->type == output->type && tw_tensor_count(tensor) == count &&
           memcmp(of->expectation.outputs[0].stored, data, count * tw_type_size(output->type)) == 0;
}

// Whether a kernel that ignored this option would fail. count=include, for one, needs padding.
static bool matters(const sample *of, const tw_key *key) {
    if (key->group != TW_KEYS_OP || key->field->required || tw_key_is_implied(key, of->c)) {
        return false;
    }
    tw_case plain = tw_case_copy(of->c);
    const tw_value usual = tw_key_default(key, &plain);
    tw_key_set(key, &plain, &usual);
    tw_error error;
    bool differs =
        !tw_case_finish(&plain, &error) || tw_case_elements(&plain) != tw_case_elements(of->c);
    if (!differs) {
        tw_expectation other = {0};
        differs = !tw_run_reference(&other, &plain.problem, tw_inputs_view(&of->inputs),
                                    &(tw_contract){0}, &error) ||
                  !first_output_is(of, &plain.problem.outputs[0], other.outputs[0].stored);
        tw_expectation_free(&other);
    }
    tw_case_free(&plain);
    return differs;
}

// `results` is null if the case is too large to run.
static tw_strings features_of(const tw_case *c, const sample *results) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    tw_strings features = {0};
    tw_text feature = {0};
    tw_text variant = {0};
    tw_text_add(&variant, "%s on %s", c->problem.op->name,
                tw_type_is_float(tw_problem_subject(&c->problem)->type) ? "floats" : "integers");
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        if ((key->group != TW_KEYS_TENSOR && key->group != TW_KEYS_OP) || !tw_key_applies(key, c)) {
            continue;
        }
        tw_text_clear(&feature);
        tw_text_add(&feature, "%s", c->problem.op->name);
        describe(&feature, key, c);
        tw_strings_add(&features, tw_text_string(&feature));
        if (results != NULL && matters(results, key)) {
            tw_text_add(&feature, " matters");
            tw_strings_add(&features, tw_text_string(&feature));
        }
        if (is_variant(key)) {
            describe(&variant, key, c);
        }
    }
    tw_strings_add(&features, tw_text_string(&variant));
    tw_text_free(&feature);
    tw_text_free(&variant);
    return features;
}

// Whether wrong arithmetic would show: most results are judged and in range, they vary, and they
// are not just the input.
static bool is_telling(const sample *of) {
    const tw_problem *problem = &of->c->problem;
    const tw_expected *output = &of->expectation.outputs[0];
    size_t changes = 0;
    for (size_t i = 1; i < output->count; i++) {
        changes += output->low[i] > output->high[i - 1] || output->high[i] < output->low[i - 1];
    }
    return output->count >= FEWEST_RESULTS &&
           of->expectation.saturated + of->expectation.not_judged <= output->count / 4 &&
           (!tw_op_has_inputs(problem->op) ||
            (changes >= output->count / 3 &&
             !first_output_is(of, &problem->inputs[0], of->inputs.data[0])));
}

void tw_cover_offer(tw_cover *cover, const tw_case *c) {
    sample results = {.c = c};
    tw_error error;
    bool small =
        tw_tensor_count(&c->problem.outputs[0]) > 0 && tw_case_elements(c) <= MOST_ELEMENTS;
    if (small) {
        results.inputs = tw_make_inputs(c);
        small = tw_expect(&results.expectation, &c->problem, tw_inputs_view(&results.inputs),
                          &(tw_contract){0}, &error);
    }
    const int grade = !small ? LARGE : is_telling(&results) ? TELLING : SMALL;
    const candidate offered = {tw_case_line(c), features_of(c, small ? &results : NULL), grade,
                               tw_case_elements(c)};
    tw_list_add(&cover->candidates.any, tw_duplicate(&offered, sizeof offered));
    tw_expectation_free(&results.expectation);
    tw_inputs_free(&results.inputs);
}

static bool is_better(const candidate *a, const candidate *b) {
    if (a->grade != b->grade) {
        return a->grade > b->grade;
    }
    if (a->grade != LARGE && a->features.count != b->features.count) {
        return a->features.count > b->features.count;
    }
    // Among small cases, a larger one is less likely to be trivial.
    return a->grade != LARGE ? a->elements > b->elements : a->elements < b->elements;
}

static void strike_out(tw_strings *features, const tw_strings *covered) {
    tw_strings left = {0};
    for (size_t i = 0; i < features->count; i++) {
        if (!tw_strings_have(covered, features->items[i])) {
            tw_strings_add(&left, features->items[i]);
        }
    }
    tw_strings_free(features);
    *features = left;
}

char *tw_cover_next(tw_cover *cover) {
    candidate *best = NULL;
    for (size_t i = 0; i < cover->candidates.count; i++) {
        candidate *next = cover->candidates.items[i];
        if (next->features.count > 0 && (best == NULL || is_better(next, best))) {
            best = next;
        }
    }
    if (best == NULL) {
        tw_cover_free(cover);
        return NULL;
    }
    tw_strings covered = best->features;
    best->features = (tw_strings){0};
    for (size_t i = 0; i < cover->candidates.count; i++) {
        strike_out(&cover->candidates.items[i]->features, &covered);
    }
    tw_strings_free(&covered);
    return tw_duplicate_string(best->line);
}

void tw_cover_free(tw_cover *cover) {
    for (size_t i = 0; i < cover->candidates.count; i++) {
        free(cover->candidates.items[i]->line);
        tw_strings_free(&cover->candidates.items[i]->features);
        free(cover->candidates.items[i]);
    }
    free((void *)cover->candidates.items);
    *cover = (tw_cover){0};
}
