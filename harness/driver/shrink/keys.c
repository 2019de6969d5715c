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
    if (key->group == TW_KEYS_OP) {
        tw_case_refit(&candidate);
    }
    if (key->form == TW_KEY_QUANTIZATION && key->slot == 0 &&
        tw_same_encoding(&problem->inputs[0], &problem->outputs[0])) {
        candidate.problem.outputs[0].quantization = candidate.problem.inputs[0].quantization;
    }
    // Finishing may fill in a default, and so lead back to the present value.
    tw_error ignored;
    const bool valid = tw_case_finish(&candidate, &ignored);
    const tw_value before = tw_key_get(key, &search->best);
    const tw_value after = tw_key_get(key, &candidate);
    if (!valid ||
        (tw_value_equal(&before, &after) &&
         tw_key_channel_count(key, &candidate) == tw_key_channel_count(key, &search->best))) {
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
        const size_t count = now > 0x1p20 ? 2 : now > least + 1 ? 3 : 1; // a far gap only halves
        lowered = now > least && offer_items(search, key, item, options, count);
    }
}

static void shrink_field(tw_search *search, const tw_key *key) {
    const tw_field *field = key->field;
    if (tw_mode_of_key(key) < TW_VECTOR_MODES) { // the default differs from one CPU to another
        static const double lengths[] = {TW_128_BITS, TW_256_BITS, TW_512_BITS, TW_1024_BITS};
        offer_items(search, key, 0, lengths, TW_COUNT(lengths));
        return;
    }
    const tw_value usual = tw_key_default(key, &search->best);
    if (!field->required && offer_value(search, key, &usual) != REFUSED) {
        return;
    }
    const tw_value value = tw_key_get(key, &search->best);
    if (field->kind == TW_FIELD_CHOICE && !field->required && key->group == TW_KEYS_OP) {
        lower_item(search, key, 0);
    }
    for (uint32_t item = 0; tw_field_choices(field) == NULL && item < value.count; item++) {
        if (field->kind == TW_FIELD_SIZE) {
            lower_item(search, key, item);
        } else {
            const double now = value.items[item];
            const double plain[] = {usual.items[item],
                                    1,
                                    -1,
                                    0,
                                    2,
                                    0.5,
                                    rint(now),
                                    (float)tw_with_digits(now, 1),
                                    (float)tw_with_digits(now, 2),
                                    (float)tw_with_digits(now, 4)};
            offer_items(search, key, item, plain,
                        field->kind == TW_FIELD_INT ? 4 : TW_COUNT(plain));
        }
    }
}

// A coarse output scale hides small sums, and so keeps the shape from shrinking.
static void move_scale_toward_one(tw_search *search, const tw_key *key) {
    static const double factors[] = {256, 16, 2};
    for (size_t i = 0; i < TW_COUNT(factors);) {
        const double scale = tw_key_get(key, &search->best).items[0];
        const double nearer = scale > 1 ? scale / factors[i] : scale * factors[i];
        const bool has_room = scale >= factors[i] || scale * factors[i] <= 1;
        i += !has_room || !offer_items(search, key, 0, &nearer, 1);
    }
}

static void shrink_quantization(tw_search *search, const tw_key *key) {
    const tw_value usual = tw_key_default(key, &search->best);
    if ((usual.items[0] > 0 && offer_value(search, key, &usual) != REFUSED) ||
        offer_value(search, key, &(tw_value){2, {1, 0}}) != REFUSED) {
        return;
    }
    const tw_value value = tw_key_get(key, &search->best);
    if (tw_key_channel_count(key, &search->best) > 0 &&
        offer_value(search, key, &value) != ADOPTED) {
        return;
    }
    const double scale = value.items[0];
    const double power = ldexp(1, ilogb(scale));
    const double scales[] = {1, power, 2 * power, power * floor(scale / power * 8) / 8};
    const double zero_points[] = {0, 128, 1};
    offer_items(search, key, 1, zero_points, TW_COUNT(zero_points));
    offer_items(search, key, 0, scales, TW_COUNT(scales));
    move_scale_toward_one(search, key);
}

// Often only the ratio of the scales matters, and neither can change alone.
static void shrink_scales_together(tw_search *search) {
    const tw_problem *problem = &search->best.problem;
    const float scale = problem->inputs[0].quantization.scale;
    if (scale == 0 || scale == 1 || problem->outputs[0].quantization.scale == 0) {
        return;
    }
    tw_case candidate = tw_case_copy(&search->best);
    candidate.problem.inputs[0].quantization.scale = 1;
    candidate.problem.outputs[0].quantization.scale /= scale;
    tw_offer(search, &candidate);
}

// Such as a window and the padding that it reaches into.
static void lower_pairs(tw_search *search, const tw_key *one, const tw_key *other) {
    const uint32_t items = tw_key_get(one, &search->best).count;
    const uint32_t other_items = tw_key_get(other, &search->best).count;
    for (uint32_t i = 0; i < items * other_items && !tw_search_is_over(search); i++) {
        tw_value first = tw_key_get(one, &search->best);
        tw_value second = tw_key_get(other, &search->best);
        if (--first.items[i / other_items] >= one->field->min &&
            --second.items[i % other_items] >= other->field->min) {
            tw_case candidate = tw_case_copy(&search->best);
            tw_key_set(one, &candidate, &first);
            tw_key_set(other, &candidate, &second);
            tw_offer(search, &candidate);
        }
    }
}

static bool is_op_size(const tw_key *key) {
    return key->group == TW_KEYS_OP && key->field->kind == TW_FIELD_SIZE;
}

void tw_shrink_sizes_in_pairs(tw_search *search) {
    const tw_keys *keys = tw_keys_of(search->best.problem.op);
    for (const tw_key *one = keys->keys; one < keys->keys + keys->count; one++) {
        for (const tw_key *other = one + 1; other < keys->keys + keys->count; other++) {
            if (is_op_size(one) && is_op_size(other)) {
                lower_pairs(search, one, other);
            }
        }
    }
}

static void shrink_group(tw_search *search, tw_key_group group) {
    const tw_keys *keys = tw_keys_of(search->best.problem.op);
    for (const tw_key *key = keys->keys; key < keys->keys + keys->count; key++) {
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
        const tw_length *lengths = search->best.placement.lengths;
        candidate.placement = (tw_placement){.lengths = {lengths[TW_SVE], lengths[TW_STREAMING]}};
        for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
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
    shrink_scales_together(search);
}
