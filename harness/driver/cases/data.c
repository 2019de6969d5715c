// Stored case lines replay through this file: a change to what any pattern gives breaks them.
// Add a pattern instead.
#include "data.h"

#include "base/memory.h"
#include "operands.h"
#include "profiles.h"
#include "protocol/random.h"
#include "rows.h"
#include "sparse.h"
#include "stored.h"

#include <math.h>
#include <stdlib.h>

const char *const tw_pattern_names[] = {
    "uniform",  "positive", "negative", "narrow", "cluster",  "wide",  "log",
    "tiny",     "extremes", "high",     "low",    "special",  "nan",   "neg_inf",
    "ties",     "bits",     "sweep",    "sparse", "peaks",    "signs", "rows",
    "outliers", "patches",  "rising",   "masked", "impulses", NULL,
};

typedef struct source {
    tw_random random;
    tw_type type;
    const tw_tensor *output;
    uint64_t per_tensor; // bits drawn once per tensor
    double centre;       // of a float cluster
    uint32_t ceiling;    // the bits of the highest float
    // Integer types: the range of ordinary values, and the stored value of real 0.
    int32_t low, high, zero;
    uint32_t patch_left; // elements in the present patch
    double patch_size;   // their greatest magnitude
} source;

TW_PER_TYPE uint32_t below(source *from, uint32_t bound) {
    return tw_random_below(&from->random, bound);
}

TW_PER_TYPE uint32_t raw_bits(source *from) {
    return (uint32_t)(tw_random_bits(&from->random) >> (64 - 8 * tw_type_size(from->type)));
}

TW_PER_TYPE uint32_t random_sign(source *from) {
    return below(from, 2) * tw_sign_bit(from->type);
}

TW_PER_TYPE uint32_t between(source *from, double low, double high) {
    return tw_float_bits(from->type, low + (high - low) * tw_random_unit(&from->random));
}

// Uniform in the bits, so on a log scale.
TW_PER_TYPE uint32_t log_between(source *from, uint32_t low_bits, uint32_t high_bits) {
    const uint32_t magnitude = low_bits + below(from, high_bits - low_bits);
    return magnitude | random_sign(from);
}

TW_PER_TYPE uint32_t special_float(source *from) {
    static const double landmarks[] = {1,      0.5,    3,       6,       0x1p10,  0x1p11, 0x1p15,
                                       65504,  65520,  0x1p22,  0x1p23,  0x1p24,  0x1p31, 0x1p32,
                                       0x1p63, 0x1p64, 0x1p-14, 0x1p-24, 0x1p-25, 3e9};
    const tw_type type = from->type;
    // Rounding by integer addition carries a full payload out of the NaNs. It can do so only where
    // the output is the input's upper bits.
    const tw_type output = from->output->type;
    const bool is_cut = tw_type_is_float(output) && tw_type_size(output) < tw_type_size(type) &&
                        tw_type_max_exponent(output) == tw_type_max_exponent(type);
    const uint32_t payload = (is_cut ? UINT32_MAX : 0x55) & (tw_least_normal_bits(type) / 2 - 1);
    const uint32_t edges[] = {0,
                              0,
                              1,
                              tw_least_normal_bits(type) - 1,
                              tw_least_normal_bits(type),
                              tw_infinity_bits(type) - 1,
                              tw_infinity_bits(type),
                              tw_infinity_bits(type),
                              tw_quiet_nan_bits(type),
                              tw_quiet_nan_bits(type) | payload,
                              tw_infinity_bits(type) | payload};
    uint32_t magnitude = 0;
    if (below(from, 5) < 3) {
        magnitude = edges[below(from, TW_COUNT(edges))];
    } else {
        magnitude = tw_float_bits(type, landmarks[below(from, TW_COUNT(landmarks))]);
        magnitude = magnitude + below(from, 3) - 1;
        magnitude = magnitude > tw_infinity_bits(type) ? 0 : magnitude;
    }
    return magnitude | random_sign(from);
}

// On or just beside a point where the output's rounding changes.
TW_PER_TYPE uint32_t near_tie(source *from) {
    static const int32_t nudges[] = {0, 0, 0, 0, 1, -1, 2, -2, 24, -24, 200, -200};
    const tw_tensor *output = from->output;
    double tie = 0;
    if (tw_type_is_quantized(output->type)) {
        const int32_t low = tw_type_min(output->type) - 2;
        const int32_t step = low + (int32_t)below(from, tw_type_max(output->type) - low + 2);
        tie = (step - output->quantization.zero_point + 0.5) * output->quantization.scale;
    } else if (tw_type_is_float(output->type) &&
               tw_type_size(output->type) < tw_type_size(from->type)) {
        const uint32_t bits = below(from, tw_infinity_bits(output->type) - 1);
        tie = (tw_stored_number(output->type, bits) + tw_stored_number(output->type, bits + 1)) / 2;
        tie = below(from, 2) != 0 ? tie : -tie;
    } else {
        tie = ((int32_t)below(from, 65) - 32) / 2.0;
    }
    const int32_t ordinal = tw_ordinal(from->type, tw_float_bits(from->type, tie));
    const int32_t nudge =
        nudges[below(from, tw_type_size(from->type) == sizeof(float) ? TW_COUNT(nudges) : 8)];
    const uint32_t bits = tw_ordinal_bits(from->type, ordinal + nudge);
    return tw_is_nan_bits(from->type, bits) ? 0 : bits;
}

// Anywhere from 1/4 to 1024 from zero.
static double cluster_centre(uint64_t per_tensor) {
    const double size =
        ldexp(1 + (double)(per_tensor >> 8 & 255) / 256, (int)(per_tensor % 12) - 2);
    return (per_tensor >> 16 & 1) != 0 ? size : -size;
}

// The largest finite value, or a lower one at which sums and squares still fit.
static uint32_t ceiling_bits(tw_type type, uint64_t per_tensor) {
    const uint32_t ceilings[] = {tw_infinity_bits(type) - 1, tw_float_bits(type, 65504),
                                 tw_float_bits(type, 1000), tw_float_bits(type, 1)};
    return ceilings[per_tensor % TW_COUNT(ceilings)];
}

TW_PER_TYPE uint32_t high_float(source *from) {
    return from->ceiling - below(from, 4);
}

TW_PER_TYPE bool is_outlier(source *from) {
    return below(from, 8U << from->per_tensor % 6) == 0;
}

// That of the next element. A patch has up to 512 elements, and a third of the patches are zeros.
TW_PER_TYPE double next_patch_size(source *from) {
    if (from->patch_left == 0) {
        from->patch_left = 1 + below(from, 4U << from->per_tensor % 8);
        from->patch_size = below(from, 3) == 0 ? 0 : ldexp(1, (int)below(from, 13) - 7);
    }
    from->patch_left--;
    return from->patch_size;
}

TW_PER_TYPE uint32_t next_float(source *from, tw_pattern pattern) {
    const tw_type type = from->type;
    uint32_t magnitude = 0;
    switch (pattern) {
    case TW_DATA_POSITIVE:
        return between(from, 0.125, 8);
    case TW_DATA_NEGATIVE:
        return between(from, -8, -0.125);
    case TW_DATA_NARROW:
        magnitude = tw_float_bits(type, below(from, 3));
        return magnitude | random_sign(from);
    case TW_DATA_CLUSTER:
        return between(from, from->centre - 2, from->centre + 2);
    case TW_DATA_WIDE:
        return log_between(from, tw_float_bits(type, 0x1p-6), tw_float_bits(type, 0x1p8));
    case TW_DATA_LOG:
        return log_between(from, 0, tw_infinity_bits(type));
    case TW_DATA_TINY:
        return log_between(from, 0, 3 * tw_least_normal_bits(type));
    case TW_DATA_EXTREMES:
        magnitude = high_float(from);
        return magnitude | random_sign(from);
    case TW_DATA_HIGH:
        return high_float(from);
    case TW_DATA_LOW:
        return high_float(from) | tw_sign_bit(type);
    case TW_DATA_SPECIAL:
        return below(from, 1U << from->per_tensor % 4) == 0 ? special_float(from)
                                                            : between(from, -8, 8);
    case TW_DATA_NAN:
        return below(from, 2U << from->per_tensor % 5) == 0 ? tw_quiet_nan_bits(type)
                                                            : between(from, -8, 8);
    case TW_DATA_NEG_INF:
        return below(from, 2U << from->per_tensor % 8) != 0
                   ? tw_infinity_bits(type) | tw_sign_bit(type)
                   : between(from, -8, 8);
    case TW_DATA_TIES:
        return near_tie(from);
    case TW_DATA_SIGNS:
        return tw_float_bits(type, 1) | random_sign(from);
    case TW_DATA_OUTLIERS:
        magnitude = is_outlier(from) ? between(from, 30, 300) : between(from, 0, 1);
        return magnitude | random_sign(from);
    case TW_DATA_PATCHES:
        return next_patch_size(from) > 0 ? between(from, -from->patch_size, from->patch_size) : 0;
    case TW_DATA_BITS:
        return raw_bits(from);
    default:
        return between(from, -8, 8);
    }
}

TW_PER_TYPE int64_t integer_between(source *from, int32_t low, int32_t high) {
    return (int64_t)low + below(from, (uint32_t)(high - low) + 1);
}

TW_PER_TYPE int64_t next_integer(source *from, tw_pattern pattern) {
    const int32_t min = tw_type_min(from->type);
    const int32_t max = tw_type_max(from->type);
    const int32_t range = from->high - from->low;
    uint32_t magnitude = 0;
    switch (pattern) {
    case TW_DATA_POSITIVE:
        return integer_between(from, from->zero, from->high);
    case TW_DATA_NEGATIVE:
        return integer_between(from, from->low - 1, from->zero - 1);
    case TW_DATA_NARROW:
    case TW_DATA_TIES:
    case TW_DATA_TINY:
        return integer_between(from, from->zero - 3, from->zero + 3);
    case TW_DATA_CLUSTER:
        return from->low + (int64_t)(from->per_tensor % (uint32_t)range) +
               integer_between(from, -3, 3);
    case TW_DATA_WIDE:
    case TW_DATA_LOG:
        magnitude = raw_bits(from) >> 1;
        magnitude >>= below(from, 8 * (uint32_t)tw_type_size(from->type) - 1);
        return from->zero + (below(from, 2) != 0 ? (int64_t)magnitude : -(int64_t)magnitude);
    case TW_DATA_EXTREMES:
        return below(from, 2) != 0 ? max : min;
    case TW_DATA_HIGH:
        return max - (below(from, 64) == 0);
    case TW_DATA_LOW:
    case TW_DATA_NEG_INF:
        return min + (below(from, 64) == 0);
    case TW_DATA_SPECIAL:
    case TW_DATA_NAN:
        return (const int64_t[]){min, min + 1, from->zero, max - 1, max, 0}[below(from, 6)];
    case TW_DATA_SIGNS:
        return from->zero + (below(from, 2) != 0 ? 1 : -1);
    case TW_DATA_OUTLIERS:
        return is_outlier(from) ? (below(from, 2) != 0 ? max : min)
                                : integer_between(from, from->zero - 1, from->zero + 1);
    case TW_DATA_PATCHES:
        return next_patch_size(from) > 0 ? integer_between(from, from->low, from->high)
                                         : from->zero;
    default:
        return integer_between(from, from->low, from->high);
    }
}

TW_PER_TYPE uint32_t next_bits(source *from, tw_pattern pattern) {
    if (tw_type_is_float(from->type)) {
        return next_float(from, pattern);
    }
    const int64_t value = next_integer(from, pattern);
    const int32_t min = tw_type_min(from->type);
    const int32_t max = tw_type_max(from->type);
    return (uint32_t)(value < min ? min : value > max ? max : value);
}

TW_PER_TYPE void fill_pattern(source from, tw_type type, tw_pattern pattern, void *data,
                              size_t count) {
    from.type = type;
    for (size_t i = 0; i < count; i++) {
        tw_store_bits(data, tw_type_size(type), i, next_bits(&from, pattern));
    }
}

static void fill_raw(source *from, uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        const uint64_t bits = tw_random_bits(&from->random);
        memcpy(data + i, &bits, size - i < sizeof bits ? size - i : sizeof bits);
    }
}

// Signalling NaNs go only to ops that move bits.
TW_PER_TYPE void quieten_nans(tw_type type, void *data, size_t count) {
    const size_t size = tw_type_size(type);
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = tw_load_bits(data, size, i);
        if (tw_is_nan_bits(type, bits)) {
            tw_store_bits(data, size, i, bits | tw_quiet_nan_bits(type));
        }
    }
}

static source open_source(const tw_case *c, size_t input) {
    const tw_tensor *tensor = &c->problem.inputs[input];
    source from = {.random = tw_random_stream(c->seed, input),
                   .type = tensor->type,
                   .output = &c->problem.outputs[0],
                   .zero = tensor->quantization.zero_point};
    from.per_tensor = tw_random_bits(&from.random);
    from.centre = cluster_centre(from.per_tensor);
    from.ceiling = ceiling_bits(from.type, from.per_tensor);
    // An ordinary 32-bit integer is a bias, which must not swamp the sum.
    const bool is_wide = tw_type_max(tensor->type) > UINT16_MAX;
    from.low = is_wide ? INT16_MIN : tw_type_min(tensor->type);
    from.high = is_wide ? INT16_MAX : tw_type_max(tensor->type);
    return from;
}

static void *make_input(const tw_case *c, size_t input) {
    const tw_tensor *tensor = &c->problem.inputs[input];
    const tw_pattern pattern = c->patterns[input];
    const size_t count = tw_tensor_count(tensor);
    const size_t size = tw_type_size(tensor->type);
    void *data = tw_resize(NULL, count, size);
    source from = open_source(c, input);
    if (pattern == TW_DATA_BITS ||
        (pattern == TW_DATA_UNIFORM && tw_type_is_quantized(tensor->type))) {
        fill_raw(&from, data, count * size);
    } else if (pattern == TW_DATA_SWEEP) {
        // An odd step meets every bit pattern once; 32-bit types are sampled evenly.
        const uint32_t step = size == 4 ? 0x10001 : 1;
        for (size_t i = 0; i < count; i++) {
            tw_store_bits(data, size, i, (uint32_t)(from.per_tensor + i * step));
        }
    } else if (pattern == TW_DATA_SPARSE || pattern == TW_DATA_PEAKS) {
        tw_fill_sparse(&c->problem, input, pattern, &from.random, data);
    } else if (pattern == TW_DATA_IMPULSES) {
        tw_fill_impulses(&c->problem, input, &from.random, data);
    } else if (pattern == TW_DATA_ROWS && tw_type_is_float(tensor->type)) {
        tw_fill_by_row(&c->problem, input, &from.random, data);
    } else if (pattern == TW_DATA_RISING) {
        tw_fill_rising(tensor, &from.random, data);
    } else if (pattern == TW_DATA_MASKED) {
        tw_fill_masked(tensor, &from.random, data);
    } else {
        TW_FOR_TYPE(tensor->type, type, fill_pattern(from, type, pattern, data, count));
    }
    if (tw_type_is_float(tensor->type) && !c->problem.op->moves_bits) {
        TW_FOR_TYPE(tensor->type, type, quieten_nans(type, data, count));
    }
    return data;
}

tw_inputs tw_make_inputs(const tw_case *c) {
    tw_inputs inputs = {0};
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        const tw_tensor *tensor = &c->problem.inputs[i];
        if (tensor->rank > 0) {
            inputs.data[i] = c->values[i] != NULL
                                 ? tw_duplicate(c->values[i], tw_dense_size(tensor))
                                 : make_input(c, i);
        }
    }
    tw_constrain_values(&c->problem, inputs.data);
    return inputs;
}

bool tw_case_check_values(const tw_case *c, tw_error *error) {
    const tw_op *op = c->problem.op;
    tw_inputs allowed = tw_constrains_values(op) ? tw_make_inputs(c) : (tw_inputs){0};
    bool ok = true;
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        const size_t size = tw_type_size(c->problem.inputs[i].type);
        const bool compares = c->values[i] != NULL && allowed.data[i] != NULL;
        const size_t count = compares ? tw_tensor_count(&c->problem.inputs[i]) : 0;
        const char *range = op->inputs[i].range;
        for (size_t at = 0; ok && at < count; at++) {
            ok = tw_load_bits(c->values[i], size, at) == tw_load_bits(allowed.data[i], size, at) ||
                 TW_FAIL(error, "element %zu of input %zu has a value that %s does not allow%s%s",
                         at, i, op->name, range != NULL ? "; its range is " : "",
                         range != NULL ? range : "");
        }
    }
    tw_inputs_free(&allowed);
    return ok;
}

void tw_inputs_free(tw_inputs *inputs) {
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        free(inputs->data[i]);
        inputs->data[i] = NULL;
    }
}

void tw_case_spell_out(tw_case *c) {
    const tw_inputs inputs = tw_make_inputs(c);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        free(c->values[i]);
        c->values[i] = inputs.data[i];
        c->patterns[i] = TW_DATA_UNIFORM;
    }
    // The seed also orders the pieces of a split window.
    c->seed = c->placement.split_count > 0 ? c->seed : 0;
}
