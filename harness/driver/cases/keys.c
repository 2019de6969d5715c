#include "keys.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHAPE_FIELD(key, text)                                                                     \
    .name = (key), .help = (text), .kind = TW_FIELD_SIZE, .offset = offsetof(tw_tensor, shape),    \
    .items = TW_MAX_RANK, .is_list = true, .length_offset = offsetof(tw_tensor, rank),             \
    .separator = 'x', .max = TW_MAX_ELEMENTS, .required = true
#define QUANTIZATION_FIELD(key, text)                                                              \
    .name = (key), .help = (text), .kind = TW_FIELD_FLOAT, .items = 2
#define GAP_FIELD(key, tensor)                                                                     \
    .name = (key), .help = "unused elements after each step along each axis of " tensor,           \
    .kind = TW_FIELD_SIZE, .offset = offsetof(tw_gaps, elements), .items = TW_MAX_RANK,            \
    .is_list = true, .length_offset = offsetof(tw_gaps, count), .max = TW_MAX_ELEMENTS

static const tw_field type_field = {.name = "type",
                                    .help = "the element type",
                                    .offset = offsetof(tw_tensor, type),
                                    .required = true,
                                    .choices = tw_type_names};
static const tw_field shape_fields[] = {
    {SHAPE_FIELD("shape", "rank 1 to 6, outermost axis first, as in 1x7x9x19")},
    {SHAPE_FIELD("shape1", "rank 1 to 6: the shape of input 1")},
};
static const tw_field quantization_fields[] = {
    {QUANTIZATION_FIELD("in_q", "SCALE,ZERO_POINT")},
    {QUANTIZATION_FIELD("in1_q", "SCALE,ZERO_POINT; for weights also S0:S1:...,0")},
    {QUANTIZATION_FIELD("out_q", "SCALE,ZERO_POINT; the default is in_q")},
};
static const tw_field bias_field = {
    .name = "bias", .help = "adds input 2, one value per output channel", .kind = TW_FIELD_FLAG};
static const tw_field seed_field = {
    .name = "seed", .help = "seeds the data", .kind = TW_FIELD_SIZE, .max = INT64_C(1) << 53};
static const tw_field pattern_fields[] = {
    {.name = "data", .help = "the pattern of input 0", .choices = tw_pattern_names},
    {.name = "data1", .help = "the pattern of input 1", .choices = tw_pattern_names},
    {.name = "data2", .help = "the pattern of input 2", .choices = tw_pattern_names},
};
static const tw_field values_fields[] = {
    {.name = "in", .help = "the stored values of input 0; V*N repeats one"},
    {.name = "in1", .help = "the stored values of input 1"},
    {.name = "in2", .help = "the stored values of input 2"},
};
static const tw_field gap_fields[] = {
    {GAP_FIELD("gap", "input 0")},       {GAP_FIELD("gap1", "input 1")},
    {GAP_FIELD("gap2", "input 2")},      {GAP_FIELD("out_gap", "output 0")},
    {GAP_FIELD("out1_gap", "output 1")},
};
static const char *const rule_names[] = {
    "no",           "type",        "rank",           "overlap",  "alignment", "scale", "zero_point",
    "output_shape", "output_type", "requantization", "operands", "parameter", NULL,
};
static const tw_field invalid_field = {.name = "invalid",
                                       .help = "has no effect; lines from 0.1.0 may have it",
                                       .choices = rule_names};

// Where item `index` of an array in tw_case lies.
#define ITEM(array, index) (offsetof(tw_case, array) + (index) * sizeof((tw_case *)0)->array[0])

static void add(tw_keys *keys, tw_key key) {
    keys->keys[keys->count++] = key;
}

static void add_fields(tw_keys *keys, const tw_field *fields, size_t count, tw_key_group group,
                       size_t base) {
    for (size_t i = 0; i < count; i++) {
        add(keys, (tw_key){&fields[i], group, TW_KEY_FIELD, base, TW_NO_SLOT});
    }
}

static size_t input_count(const tw_op *op) {
    static const size_t counts[] = {
        [TW_NO_INPUT] = 0, [TW_ONE_INPUT] = 1, [TW_TWO_INPUTS] = 2, [TW_WEIGHTED] = 3};
    return counts[op->operands];
}

static void add_tensor_keys(const tw_op *op, tw_keys *keys) {
    const size_t subject =
        op->operands == TW_NO_INPUT ? ITEM(problem.outputs, 0) : ITEM(problem.inputs, 0);
    add_fields(keys, &type_field, 1, TW_KEYS_TENSOR, subject);
    add_fields(keys, &shape_fields[0], 1, TW_KEYS_TENSOR, subject);
    add(keys, (tw_key){&quantization_fields[0], TW_KEYS_TENSOR, TW_KEY_QUANTIZATION, 0, 0});
    if (input_count(op) > 1) {
        add_fields(keys, &shape_fields[1], 1, TW_KEYS_TENSOR, ITEM(problem.inputs, 1));
        add(keys, (tw_key){&quantization_fields[1], TW_KEYS_TENSOR, TW_KEY_QUANTIZATION, 0, 1});
    }
    add(keys,
        (tw_key){&quantization_fields[2], TW_KEYS_TENSOR, TW_KEY_QUANTIZATION, 0, TW_MAX_INPUTS});
}

static void add_placement_keys(const tw_op *op, tw_keys *keys) {
    const size_t placement = offsetof(tw_case, placement);
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        if (slot < input_count(op) || slot >= TW_MAX_INPUTS) {
            add(keys, (tw_key){&gap_fields[slot], TW_KEYS_PLACEMENT, TW_KEY_FIELD, ITEM(gaps, slot),
                               slot});
            add(keys, (tw_key){&tw_placement_fields[slot], TW_KEYS_PLACEMENT, TW_KEY_FIELD,
                               placement, slot});
        }
    }
    add_fields(keys, tw_placement_fields + TW_MAX_TENSORS,
               tw_placement_field_count - TW_MAX_TENSORS, TW_KEYS_PLACEMENT, placement);
    add_fields(keys, &invalid_field, 1, TW_KEYS_PLACEMENT, offsetof(tw_case, invalid));
}

void tw_list_keys(const tw_op *op, tw_keys *keys) {
    keys->count = 0;
    add_tensor_keys(op, keys);
    add_fields(keys, op->fields, op->field_count, TW_KEYS_OP, offsetof(tw_case, problem.params));
    if (op->operands == TW_WEIGHTED) {
        add_fields(keys, &bias_field, 1, TW_KEYS_OP, offsetof(tw_case, bias));
    }
    add_placement_keys(op, keys);
    add_fields(keys, tw_contract_fields, tw_contract_field_count, TW_KEYS_CONTRACT,
               offsetof(tw_case, contract));
    add(keys, (tw_key){&seed_field, TW_KEYS_DATA, TW_KEY_SEED, 0, TW_NO_SLOT});
    for (size_t i = 0; i < input_count(op); i++) {
        add(keys, (tw_key){&pattern_fields[i], TW_KEYS_DATA, TW_KEY_FIELD, ITEM(patterns, i), i});
        add(keys, (tw_key){&values_fields[i], TW_KEYS_DATA, TW_KEY_VALUES, 0, i});
    }
}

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
    tw_keys keys;
    tw_list_keys(op, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        tw_suggest(&suggestion, keys.keys[i].field->name);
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

bool tw_key_applies(const tw_key *key, const tw_case *c) {
    if (key->slot == TW_NO_SLOT) {
        return true;
    }
    const tw_tensor *tensor = tw_problem_tensor(&c->problem, key->slot);
    if (key->field == &gap_fields[TW_MAX_INPUTS] && c->placement.in_place != TW_APART) {
        return false;
    }
    return tensor->rank > 0 &&
           (key->form != TW_KEY_QUANTIZATION || tw_type_is_quantized(tensor->type));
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
        if (key->slot == 1) {
            free(c->channel_scales);
            c->channel_scales = NULL;
            c->channel_count = 0;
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
        return key->slot == TW_MAX_INPUTS ? quantization_value(&c->problem.inputs[0])
                                          : (tw_value){2, {0, 0}};
    }
    const tw_case blank = tw_new_case(c->problem.op);
    return tw_key_get(key, &blank);
}

bool tw_key_is_implied(const tw_key *key, const tw_case *c) {
    if (!tw_key_applies(key, c)) {
        return true;
    }
    if (key->group == TW_KEYS_CONTRACT) {
        return !tw_case_overrides(c, key->field->name);
    }
    if (key->form == TW_KEY_VALUES) {
        return c->values[key->slot] == NULL || tw_tensor_count(&c->problem.inputs[key->slot]) == 0;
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
           TW_FAIL(error, "expected a number that is not negative");
}

static bool assign_channel_scales(const tw_key *key, tw_case *c, tw_slice text, tw_error *error) {
    if (key->slot != 1 || c->problem.op->operands != TW_WEIGHTED) {
        return TW_FAIL(error, "only weights can have a scale per channel");
    }
    tw_slice scales = text;
    tw_slice_next(&text, ",", &scales);
    c->channel_scales = tw_allocate(scales.length / 2 + 1, sizeof(float));
    for (tw_slice item; tw_slice_next(&scales, ":", &item);) {
        if (!parse_scale(item, &c->channel_scales[c->channel_count++], error)) {
            return false;
        }
    }
    return true;
}

bool tw_key_assign(const tw_key *key, tw_case *c, tw_slice text, tw_error *error) {
    if (key->form == TW_KEY_VALUES) {
        const tw_tensor *input = &c->problem.inputs[key->slot];
        c->values[key->slot] = tw_resize(c->values[key->slot], tw_dense_size(input), 1);
        return tw_parse_stored_list(input->type, text, c->values[key->slot], tw_tensor_count(input),
                                    error);
    }
    tw_value value;
    if (!tw_key_parse(key, text, &value, error)) {
        return false;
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
        const tw_tensor *input = &c->problem.inputs[key->slot];
        tw_print_stored_list(out, input->type, c->values[key->slot], tw_tensor_count(input));
    } else if (key->form == TW_KEY_SEED) {
        tw_text_add(out, "%llu", (unsigned long long)c->seed);
    } else if (key->form == TW_KEY_QUANTIZATION && key->slot == 1 && c->channel_count > 0) {
        for (size_t i = 0; i < c->channel_count; i++) {
            tw_text_add_bytes(out, ":", i > 0);
            tw_print_real(out, c->channel_scales[i]);
        }
        tw_text_add(out, ",%.0f", value.items[1]);
    } else {
        tw_print_value(out, key->field, &value);
    }
}
