#include "cover.h"

#include "base/json.h"
#include "base/memory.h"
#include "cases/data.h"
#include "cases/keys.h"
#include "cases/line.h"
#include "judge/expectation.h"

#include <stdlib.h>

// More than one vector register of results, in files that stay small.
enum { FEWEST_RESULTS = 17, MOST_ELEMENTS = 768 };

// A choice is named with its value; of a number, it only matters whether it is given.
static void describe(tw_text *out, const tw_key *key, const tw_case *c) {
    const tw_field *field = key->field;
    tw_text_add(out, " %s=", field->name);
    if (key->form == TW_KEY_FIELD && tw_field_choices(field) != NULL) {
        tw_key_print(out, key, c);
    } else if (field->zero != NULL && tw_key_get(key, c).items[0] == 0) {
        tw_text_add(out, "%s", field->zero);
    } else if (key->form == TW_KEY_QUANTIZATION && key->slot == 1 && c->channel_scales != NULL) {
        tw_text_add(out, "per channel");
    } else {
        tw_text_add(out, "%s", tw_key_is_implied(key, c) ? "default" : "given");
    }
}

static bool is_variant(const tw_key *key) {
    return key->group == TW_KEYS_OP && key->field->required && key->field->choices != NULL;
}

// An object whose keys are the features.
static json_t *features_of(const tw_case *c) {
    tw_keys keys;
    tw_list_keys(c->problem.op, &keys);
    json_t *features = json_object();
    tw_text feature = {0};
    tw_text variant = {0};
    tw_text_add(&variant, "%s on %s", c->problem.op->name,
                tw_type_is_float(tw_problem_subject(&c->problem)->type) ? "floats" : "integers");
    for (const tw_key *key = keys.keys; key < keys.keys + keys.count; key++) {
        if ((key->group == TW_KEYS_TENSOR || key->group == TW_KEYS_OP) && tw_key_applies(key, c)) {
            tw_text_clear(&feature);
            tw_text_add(&feature, "%s", c->problem.op->name);
            describe(&feature, key, c);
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

// Whether wrong arithmetic would show: most results are judged and in range, and they vary.
static bool is_telling(const tw_case *c) {
    tw_inputs inputs = tw_make_inputs(c);
    tw_expectation expectation = {0};
    tw_error error;
    bool telling =
        tw_expect(&expectation, &c->problem, tw_inputs_view(&inputs), &(tw_contract){0}, &error);
    const tw_expected *output = &expectation.outputs[0];
    size_t changes = 0;
    for (size_t i = 1; telling && i < output->count; i++) {
        changes += output->low[i] > output->high[i - 1] || output->high[i] < output->low[i - 1];
    }
    telling = telling && expectation.saturated + expectation.not_judged <= output->count / 4 &&
              (changes >= output->count / 3 || c->problem.op->operands == TW_NO_INPUT);
    tw_expectation_free(&expectation);
    tw_inputs_free(&inputs);
    return telling;
}

// 2 for a case that is small and telling, 1 for one that is only small.
static size_t grade_of(const tw_case *c) {
    const size_t results = tw_tensor_count(&c->problem.outputs[0]);
    if (results == 0 || tw_case_elements(c) > MOST_ELEMENTS) {
        return 0;
    }
    return results >= FEWEST_RESULTS && is_telling(c) ? 2 : 1;
}

void tw_cover_offer(tw_cover *cover, const tw_case *c) {
    if (cover->candidates == NULL) {
        cover->candidates = json_array();
    }
    char *line = tw_case_line(c);
    json_array_append_new(cover->candidates,
                          json_pack("{ss so so so}", "line", line, "features", features_of(c),
                                    "grade", tw_json_size(grade_of(c)), "elements",
                                    tw_json_size(tw_case_elements(c))));
    free(line);
}

static size_t news_in(const json_t *candidate) {
    return json_object_size(json_object_get(candidate, "features"));
}

static bool is_better(const json_t *a, const json_t *b) {
    const size_t grade = tw_json_count(a, "grade");
    if (grade != tw_json_count(b, "grade")) {
        return grade > tw_json_count(b, "grade");
    }
    if (grade > 0 && news_in(a) != news_in(b)) {
        return news_in(a) > news_in(b);
    }
    // Among small cases, a larger one is less likely to be trivial.
    const size_t mine = tw_json_count(a, "elements");
    const size_t theirs = tw_json_count(b, "elements");
    return grade > 0 ? mine > theirs : mine < theirs;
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
