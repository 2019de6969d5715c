#include "keys.h"

#include "base/memory.h"
#include "operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const tw_key *tw_find_key(const tw_keys *keys, tw_slice name) {
    for (size_t i = 0; name.length > 0 && i < keys->count; i++) {
        const char *candidate = keys->keys[i].field->name;
        if (candidate[0] == name.start[0] && tw_slice_is(name, candidate)) {
            return &keys->keys[i];
        }
    }
    return NULL;
}

bool tw_refuse_key(const tw_op *op, tw_slice name, const char *other, tw_error *error) {
    char word[61];
    snprintf(word, sizeof word, "%.*s", TW_SLICE(name));
    tw_suggestion suggestion = {.word = word};
    const tw_keys *keys = tw_keys_of(op);
    for (size_t i = 0; i < keys->count; i++) {
        tw_suggest(&suggestion, keys->keys[i].field->name);
    }
    if (other != NULL) {
        tw_suggest(&suggestion, other);
    }
    if (suggestion.best != NULL) {
        return TW_FAIL(error, "%s has no key '%s'; did you mean %s?", op->name, word,
                       suggestion.best);
    }
    return TW_FAIL(error, "%s has no key '%s'; `twincheck list --op %s` shows its keys", op->name,
                   word, op->name);
}

tw_vector_mode tw_mode_of_key(const tw_key *key) {
    tw_vector_mode mode = 0;
    while (mode < TW_VECTOR_MODES && (key->base != offsetof(tw_case, placement) ||
                                      key->field->offset != tw_length_field(mode)->offset)) {
        mode++;
    }
    return mode;
}

bool tw_key_applies(const tw_key *key, const tw_case *c) {
    if (key->slot == TW_NO_SLOT) {
        return true;
    }
    const tw_problem *problem = &c->problem;
    const tw_tensor *tensor = tw_problem_tensor(problem, key->slot);
    const tw_operand *operand = tw_op_operand(problem->op, key->slot);
    if (tw_slot_is_output(key->slot) ? !tw_operand_is_wanted(problem, operand)
                                     : !tw_case_has_input(c, tw_slot_index(key->slot))) {
        return false;
    }
    if (key->form == TW_KEY_QUANTIZATION) {
        return tw_type_is_quantized(tensor->type);
    }
    if (key->field->types != 0 && tensor != tw_problem_subject(problem)) {
        const uint32_t types = tw_operand_types(operand, tw_problem_subject(problem)->type);
        return (types & (types - 1)) != 0;
    }
    const bool is_gap = key->group == TW_KEYS_PLACEMENT && key->field->is_list;
    return !(is_gap && key->slot == tw_output_slot(0) && c->placement.in_place != TW_APART);
}

size_t tw_key_channel_count(const tw_key *key, const tw_case *c) {
    const bool of_input = key->form == TW_KEY_QUANTIZATION && !tw_slot_is_output(key->slot);
    return of_input ? c->channel_counts[tw_slot_index(key->slot)] : 0;
}

static tw_value quantization_value(const tw_tensor *tensor) {
    return (tw_value){2, {tensor->quantization.scale, tensor->quantization.zero_point}};
}

tw_value tw_key_get(const tw_key *key, const tw_case *c) {
    switch (key->form) {
    case TW_KEY_FIELD:
        return tw_field_get(key->field, (const char *)c + key->base);
    case TW_KEY_QUANTIZATION:
        return quantization_value(tw_problem_tensor(&c->problem, key->slot));
    case TW_KEY_SEED:
        return (tw_value){1, {(double)c->seed}};
    default:
        return (tw_value){0};
    }
}

void tw_key_set(const tw_key *key, tw_case *c, const tw_value *value) {
    if (key->form == TW_KEY_QUANTIZATION) {
        tw_problem_edit_tensor(&c->problem, key->slot)->quantization =
            (tw_quantization){(float)value->items[0], (int32_t)value->items[1], NULL};
        if (tw_key_channel_count(key, c) > 0) {
            const size_t input = tw_slot_index(key->slot);
            free(c->channel_scales[input]);
            c->channel_scales[input] = NULL;
            c->channel_counts[input] = 0;
        }
    } else if (key->form == TW_KEY_SEED) {
        c->seed = (uint64_t)value->items[0];
    } else if (key->group == TW_KEYS_CONTRACT) {
        tw_case_override(c, key->field->name, value->items[0]);
    } else if (key->form == TW_KEY_FIELD) {
        tw_field_set(key->field, (char *)c + key->base, value);
    }
}

tw_value tw_key_default(const tw_key *key, const tw_case *c) {
    if (key->form == TW_KEY_QUANTIZATION) {
        return tw_slot_is_output(key->slot) ? quantization_value(&c->problem.inputs[0])
                                            : (tw_value){2, {0, 0}};
    }
    static const tw_case blank;
    const void *defaults = tw_op_defaults(c->problem.op);
    const bool is_parameter = key->base == offsetof(tw_case, problem.params);
    return is_parameter && defaults != NULL ? tw_field_get(key->field, defaults)
                                            : tw_key_get(key, &blank);
}

bool tw_key_is_implied(const tw_key *key, const tw_case *c) {
    if (!tw_key_applies(key, c)) {
        return true;
    }
    if (key->group == TW_KEYS_CONTRACT) {
        return !tw_case_overrides(c, key->field->name);
    }
    if (key->form == TW_KEY_VALUES) {
        const size_t input = tw_slot_index(key->slot);
        return c->values[input] == NULL || tw_tensor_count(&c->problem.inputs[input]) == 0;
    }
    const tw_value value = tw_key_get(key, c);
    const tw_value usual = tw_key_default(key, c);
    return !key->field->required && tw_value_equal(&value, &usual);
}

static bool parse_scale(tw_slice text, float *scale, tw_error *error) {
    double real = 0;
    const bool ok = tw_parse_real(text, &real);
    *scale = ok ? (float)real : 0;
    return (*scale >= TW_MIN_SCALE && *scale <= TW_MAX_SCALE) ||
           TW_FAIL(error, "found the scale '%.*s'; expected a number from 2^-30 to 2^30",
                   TW_SLICE(text));
}

static bool parse_quantization(tw_slice text, tw_value *value, tw_error *error) {
    tw_slice scales = text;
    tw_slice_next(&text, ",", &scales);
    if (text.start != NULL && memchr(text.start, ',', text.length) != NULL) {
        return TW_FAIL(error, "expected SCALE,ZERO_POINT; write a decimal point, not a decimal "
                              "comma");
    }
    double zero_point = 0;
    if (text.start == NULL || !tw_parse_real(text, &zero_point) ||
        zero_point != floor(zero_point) || fabs(zero_point) > INT16_MAX) {
        return TW_FAIL(error,
                       "expected SCALE,ZERO_POINT with a whole zero point that fits the type");
    }
    tw_slice first = scales;
    float scale = 0;
    tw_slice_next(&scales, ":", &first);
    const bool ok = parse_scale(first, &scale, error);
    *value = (tw_value){2, {scale, zero_point + 0}};
    return ok;
}

bool tw_key_parse(const tw_key *key, tw_slice text, tw_value *value, tw_error *error) {
    if (key->form == TW_KEY_QUANTIZATION) {
        return parse_quantization(text, value, error);
    }
    if (key->form == TW_KEY_SEED) {
        uint64_t seed = 0;
        const bool ok = tw_parse_unsigned(text, &seed);
        *value = (tw_value){1, {fmin((double)seed, nextafter(0x1p64, 0))}};
        return ok || TW_FAIL(error, "expected a whole number from 0 to 2^64 - 1");
    }
    if (!tw_parse_value(key->field, text, value, error)) {
        return false;
    }
    return key->group != TW_KEYS_CONTRACT || (value->items[0] >= 0 && isfinite(value->items[0])) ||
           TW_FAIL(error, "expected a finite number that is not negative");
}

static bool assign_channel_scales(const tw_key *key, tw_case *c, tw_slice text, tw_error *error) {
    const size_t input = tw_slot_index(key->slot);
    const tw_operand *operand = tw_op_operand(c->problem.op, key->slot);
    if (tw_slot_is_output(key->slot) || operand == NULL || operand->role != TW_ROLE_WEIGHTS) {
        return TW_FAIL(error, "only weights can have a scale per channel");
    }
    tw_slice scales = text;
    tw_slice_next(&text, ",", &scales);
    c->channel_scales[input] = tw_allocate(scales.length / 2 + 1, sizeof(float));
    for (tw_slice item; tw_slice_next(&scales, ":", &item);) {
        if (!parse_scale(item, &c->channel_scales[input][c->channel_counts[input]++], error)) {
            return false;
        }
    }
    return true;
}

bool tw_key_assign(const tw_key *key, tw_case *c, tw_slice text, tw_error *error) {
    if (key->form == TW_KEY_VALUES) {
        const tw_tensor *input = tw_problem_tensor(&c->problem, key->slot);
        void **values = &c->values[tw_slot_index(key->slot)];
        *values = tw_resize(*values, tw_dense_size(input), 1);
        return tw_parse_stored_list(input->type, text, *values, tw_tensor_count(input), error);
    }
    tw_value value;
    if (!tw_key_parse(key, text, &value, error)) {
        return false;
    }
    if (key->field->types != 0 && !tw_field_allows(key->field, (size_t)value.items[0])) {
        tw_explain_choices(key->field, error);
        return TW_FAIL_IN(error, "the op does not have this type");
    }
    tw_key_set(key, c, &value);
    if (key->form == TW_KEY_SEED) {
        return tw_parse_unsigned(text, &c->seed); // a double cannot hold every seed
    }
    const bool per_channel =
        key->form == TW_KEY_QUANTIZATION && memchr(text.start, ':', text.length) != NULL;
    return !per_channel || assign_channel_scales(key, c, text, error);
}

void tw_key_print(tw_text *out, const tw_key *key, const tw_case *c) {
    const tw_value value = tw_key_get(key, c);
    if (key->form == TW_KEY_VALUES) {
        const tw_tensor *input = tw_problem_tensor(&c->problem, key->slot);
        tw_print_stored_list(out, input->type, c->values[tw_slot_index(key->slot)],
                             tw_tensor_count(input));
    } else if (key->form == TW_KEY_SEED) {
        tw_text_add(out, "%llu", (unsigned long long)c->seed);
    } else if (tw_key_channel_count(key, c) > 0) {
        for (size_t i = 0; i < tw_key_channel_count(key, c); i++) {
            tw_text_add_bytes(out, ":", i > 0);
            tw_print_real(out, c->channel_scales[tw_slot_index(key->slot)][i]);
        }
        tw_text_add(out, ",%.0f", value.items[1]);
    } else {
        tw_print_value(out, key->field, &value);
    }
}
