// Moves keys toward their defaults, or toward small and plain values.
#include "cases/keys.h"
#include "cases/cut.h"
#include "search.h"

#include <math.h>

typedef enum offer_result { REFUSED, ADOPTED, NO_CHANGE } offer_result;

static offer_result offer_value(tw_search *search, const tw_key *key, const tw_value *value) {
    const tw_problem *problem = &search->best.problem;
    if (tw_search_is_over(search)) {
        return REFUSED;
    }
    tw_case candidate = tw_case_copy(&search->best);
    tw_key_set(key, &candidate, value);
    if (key->form == TW_KEY_QUANTIZATION && key->slot == 0 &&
        tw_same_encoding(&problem->inputs[0], &problem->outputs[0])) {
        candidate.problem.outputs[0].quantization = candidate.problem.inputs[0].quantization;
    }
    // Finishing may fill in a default, and so lead back to the present value.
    tw_error ignored;
    const bool valid = tw_case_finish(&candidate, &ignored);
    const tw_value before = tw_key_get(key, &search->best);
    const tw_value after = tw_key_get(key, &candidate);
    if (!valid || (tw_value_equal(&before, &after) &&
                   candidate.channel_count == search->best.channel_count)) {
        tw_case_free(&candidate);
        return valid ? NO_CHANGE : REFUSED;
    }
    return tw_offer(search, &candidate) ? ADOPTED : REFUSED;
}

// Tries replacements for one item, best first, as far as the one that it already has.
static bool offer_items(tw_search *search, const tw_key *key, uint32_t item, const double *options,
                        size_t count) {
    offer_result result = REFUSED;
    for (size_t i = 0; result == REFUSED && i < count; i++) {
        tw_value value = tw_key_get(key, &search->best);
        if (item >= value.count) {
            break;
        }
        value.items[item] = options[i];
        result = offer_value(search, key, &value);
    }
    return result == ADOPTED;
}

static void lower_item(tw_search *search, const tw_key *key, uint32_t item) {
    const double least = fmax(key->field->min, 0);
    for (bool lowered = true; lowered;) {
        const double now = tw_key_get(key, &search->best).items[item];
        const double options[] = {least, fmax(least, floor(now / 2)), now - 1};
        lowered = now > least && offer_items(search, key, item, options, now > least + 1 ? 3 : 1);
    }
}

static void shrink_field(tw_search *search, const tw_key *key) {
    const tw_field *field = key->field;
    const tw_value usual = tw_key_default(key, &search->best);
    if (!field->required && offer_value(search, key, &usual) != REFUSED) {
        return;
    }
    const tw_value value = tw_key_get(key, &search->best);
    for (uint32_t item = 0; tw_field_choices(field) == NULL && item < value.count; item++) {
        if (field->kind == TW_FIELD_SIZE) {
            lower_item(search, key, item);
        } else {
            const double plain[] = {usual.items[item], 1, -1, 0, 2, 0.5, rint(value.items[item])};
            offer_items(search, key, item, plain,
                        field->kind == TW_FIELD_INT ? 4 : TW_COUNT(plain));
        }
    }
}

static void shrink_quantization(tw_search *search, const tw_key *key) {
    const tw_value usual = tw_key_default(key, &search->best);
    if ((usual.items[0] > 0 && offer_value(search, key, &usual) != REFUSED) ||
        offer_value(search, key, &(tw_value){2, {1, 0}}) != REFUSED) {
        return;
    }
    const tw_value value = tw_key_get(key, &search->best);
    if (search->best.channel_count > 0 && key->slot == 1 &&
        offer_value(search, key, &value) != ADOPTED) {
        return;
    }
    const double scale = value.items[0];
    const double power = ldexp(1, ilogb(scale));
    const double scales[] = {1, power, 2 * power, power * floor(scale / power * 8) / 8};
    const double zero_points[] = {0, 128, 1};
    offer_items(search, key, 1, zero_points, TW_COUNT(zero_points));
    offer_items(search, key, 0, scales, TW_COUNT(scales));
}

static void shrink_group(tw_search *search, tw_key_group group) {
    tw_keys keys;
    tw_list_keys(search->best.problem.op, &keys);
    for (const tw_key *key = keys.keys; key < keys.keys + keys.count; key++) {
        if (key->group != group || tw_key_is_implied(key, &search->best)) {
            continue;
        }
        if (key->form == TW_KEY_QUANTIZATION) {
            shrink_quantization(search, key);
        } else if (group != TW_KEYS_TENSOR) {
            shrink_field(search, key);
        }
    }
}

static void drop_cuts(tw_search *search) {
    for (uint32_t cut = search->best.placement.split_count / 2; cut-- > 0;) {
        tw_case candidate = tw_case_copy(&search->best);
        tw_remove_items(candidate.placement.split, &candidate.placement.split_count, 2 * cut, 2);
        tw_offer(search, &candidate);
    }
}

void tw_shrink_placement(tw_search *search) {
    // Most failures need none of it, and one try settles that.
    if (search->adopted == 0 && !tw_search_is_over(search)) {
        tw_case candidate = tw_case_copy(&search->best);
        candidate.placement = (tw_placement){0};
        candidate.invalid = 0;
        for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
            candidate.gaps[slot].count = 0;
        }
        tw_offer(search, &candidate);
    }
    drop_cuts(search);
    shrink_group(search, TW_KEYS_PLACEMENT);
    if (search->best.seed != 0 && search->best.values[0] != NULL) {
        tw_case candidate = tw_case_copy(&search->best);
        candidate.seed = 0;
        tw_offer(search, &candidate);
    }
}

void tw_shrink_parameters(tw_search *search) {
    shrink_group(search, TW_KEYS_OP);
    shrink_group(search, TW_KEYS_TENSOR);
}
