// Single stored values, as raw bits in the low end of a word.
#pragma once

#include <string.h>
#include <twincheck/ref.h>

// The precision of scales and of real parameters.
#define TW_PARAMETER_TYPE TW_F32

// For a loop over elements: it is compiled once for each type, with no branch on the type inside.
#define TW_PER_TYPE static inline __attribute__((always_inline))

#define TW_TYPE_CASE(statement, value, ...)                                                        \
    case value: {                                                                                  \
        const tw_type this_type = value;                                                           \
        statement;                                                                                 \
    } break;
// Runs `statement` with `name` as a constant that equals `type`.
#define TW_FOR_TYPE(type, name, statement)                                                         \
    switch (type) {                                                                                \
        TW_TYPE_TABLE(TW_TYPE_CASE, const tw_type name = this_type; statement)                     \
    default:                                                                                       \
        break;                                                                                     \
    }

static inline uint32_t tw_load_bits(const void *data, size_t size, size_t index) {
    const uint8_t *element = (const uint8_t *)data + index * size;
    uint16_t half = 0;
    uint32_t word = 0;
    if (size == 4) {
        memcpy(&word, element, 4);
        return word;
    }
    if (size == 2) {
        memcpy(&half, element, 2);
        return half;
    }
    return *element;
}

static inline void tw_store_bits(void *data, size_t size, size_t index, uint32_t bits) {
    uint8_t *element = (uint8_t *)data + index * size;
    if (size == 4) {
        memcpy(element, &bits, 4);
    } else if (size == 2) {
        memcpy(element, &(uint16_t){(uint16_t)bits}, 2);
    } else {
        *element = (uint8_t)bits;
    }
}

// The fields of a float type.
static inline uint32_t tw_sign_bit(tw_type type) {
    return 1U << (8 * tw_type_size(type) - 1);
}

static inline uint32_t tw_least_normal_bits(tw_type type) {
    return 1U << tw_type_row(type)->fraction_bits;
}

static inline uint32_t tw_infinity_bits(tw_type type) {
    return tw_sign_bit(type) - tw_least_normal_bits(type);
}

static inline uint32_t tw_quiet_nan_bits(tw_type type) {
    return tw_infinity_bits(type) | tw_least_normal_bits(type) >> 1;
}

static inline bool tw_is_nan_bits(tw_type type, uint32_t bits) {
    return tw_type_is_float(type) && (bits & (tw_sign_bit(type) - 1)) > tw_infinity_bits(type);
}

// The float of that type nearest to a number.
static inline uint32_t tw_float_bits(tw_type type, double real) {
    const float single = (float)real;
    return tw_type_size(type) == sizeof single ? tw_load_bits(&single, sizeof single, 0)
                                               : tw_ref_float_bits(type, real);
}

// Numbers the values of a type in order. An integer is its own ordinal; +0 is 0 and -0 is -1, and
// NaNs lie beyond the infinities.
static inline int32_t tw_ordinal(tw_type type, uint32_t bits) {
    const uint32_t sign = tw_sign_bit(type);
    if (tw_type_is_float(type)) {
        return bits < sign ? (int32_t)bits : -1 - (int32_t)(bits - sign);
    }
    return (int32_t)(tw_type_min(type) < 0 ? (bits ^ sign) - sign : bits);
}

static inline uint32_t tw_ordinal_bits(tw_type type, int32_t ordinal) {
    if (tw_type_is_float(type) && ordinal < 0) {
        return (uint32_t)(-1 - ordinal) | tw_sign_bit(type);
    }
    return (uint32_t)ordinal & (UINT32_MAX >> (32 - 8 * tw_type_size(type)));
}

// The stored number itself, not what it stands for once dequantized.
static inline double tw_stored_number(tw_type type, uint32_t bits) {
    float single = 0;
    memcpy(&single, &bits, sizeof single);
    if (!tw_type_is_float(type)) {
        return tw_ordinal(type, bits);
    }
    return tw_type_size(type) == sizeof single ? single : tw_ref_float_value(type, bits);
}
