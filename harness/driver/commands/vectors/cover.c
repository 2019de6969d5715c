#include "cover.h"

#include "base/json.h"
#include "base/memory.h"
#include "cases/data.h"
#include "cases/keys.h"
#include "cases/line.h"
#include "judge/expectation.h"

// More than one vector register of results, in files that stay small.
enum { FEWEST_RESULTS = 17, MOST_ELEMENTS = 768 };

// Grades of candidates, worst first.
enum { LARGE, SMALL, TELLING };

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

// An object whose keys are the features. `results` is null if the case is too large to run.
static json_t *features_of(const tw_case *c, const sample *results) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    json_t *features = json_object();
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
        json_object_set_new(features, tw_text_string(&feature), json_true());
        if (results != NULL && matters(results, key)) {
            tw_text_add(&feature, " matters");
            json_object_set_new(features, tw_text_string(&feature), json_true());
        }
        if (is_variant(key)) {
            describe(&variant, key, c);
        }
    }
    json_object_set_new(features, tw_text_string(&variant), json_true());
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
    if (cover->candidates == NULL) {
        cover->candidates = json_array();
    }
    json_array_append_new(cover->candidates,
                          json_pack("{so so si so}", "line", tw_case_json(c), "features",
                                    features_of(c, small ? &results : NULL), "grade", grade,
                                    "elements", tw_json_size(tw_case_elements(c))));
    tw_expectation_free(&results.expectation);
    tw_inputs_free(&results.inputs);
}

static size_t news_in(const json_t *candidate) {
    return json_object_size(json_object_get(candidate, "features"));
}

static bool is_better(const json_t *a, const json_t *b) {
    const size_t grade = tw_json_count(a, "grade");
    if (grade != tw_json_count(b, "grade")) {
        return grade > tw_json_count(b, "grade");
    }
    if (grade != LARGE && news_in(a) != news_in(b)) {
        return news_in(a) > news_in(b);
    }
    // Among small cases, a larger one is less likely to be trivial.
    const size_t mine = tw_json_count(a, "elements");
    const size_t theirs = tw_json_count(b, "elements");
    return grade != LARGE ? mine > theirs : mine < theirs;
}

char *tw_cover_next(tw_cover *cover) {
    const json_t *best = NULL;
    size_t index = 0;
    json_t *candidate = NULL;
    json_array_foreach(cover->candidates, index, candidate) {
        if (news_in(candidate) > 0 && (best == NULL || is_better(candidate, best))) {
            best = candidate;
        }
    }
    if (best == NULL) {
        tw_cover_free(cover);
        return NULL;
    }
    json_t *covered = json_copy(json_object_get(best, "features"));
    json_array_foreach(cover->candidates, index, candidate) {
        const char *feature = NULL;
        json_t *unused = NULL;
        json_object_foreach(covered, feature, unused) {
            json_object_del(json_object_get(candidate, "features"), feature);
        }
    }
    json_decref(covered);
    return tw_duplicate_string(tw_json_text(best, "line"));
}

void tw_cover_free(tw_cover *cover) {
    json_decref(cover->candidates);
    cover->candidates = NULL;
}
