// Single stored values, as raw bits in the low end of a word.
#pragma once

#include <string.h>
#include <twincheck/ref.h>

// For a loop over elements: it is compiled once for each type, with no branch on the type inside.
#define TW_PER_TYPE static inline __attribute__((always_inline))

#define TW_TYPE_CASE(value, name, statement)                                                       \
    case value: {                                                                                  \
        const tw_type name = value;                                                                \
        statement;                                                                                 \
    } break

// Runs `statement` with `name` as a constant that equals `type`.
#define TW_FOR_TYPE(type, name, statement)                                                         \
    switch (type) {                                                                                \
        TW_TYPE_CASE(TW_F32, name, statement);                                                     \
        TW_TYPE_CASE(TW_F16, name, statement);                                                     \
        TW_TYPE_CASE(TW_QU8, name, statement);                                                     \
        TW_TYPE_CASE(TW_QS8, name, statement);                                                     \
        TW_TYPE_CASE(TW_QS16, name, statement);                                                    \
        TW_TYPE_CASE(TW_S32, name, statement);                                                     \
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
    return type == TW_F32 ? 0x80000000U : 0x8000U;
}

static inline uint32_t tw_infinity_bits(tw_type type) {
    return type == TW_F32 ? 0x7f800000U : 0x7c00U;
}

static inline uint32_t tw_least_normal_bits(tw_type type) {
    return type == TW_F32 ? 0x00800000U : 0x0400U;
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
    return type == TW_F32 ? tw_load_bits(&single, 4, 0) : tw_ref_double_to_half(real);
}

// Numbers the values of a type in order. An integer is its own ordinal; +0 is 0 and -0 is -1, and
// NaNs lie beyond the infinities.
static inline int32_t tw_ordinal(tw_type type, uint32_t bits) {
    switch (type) {
    case TW_F32:
    case TW_F16:
        return bits < tw_sign_bit(type) ? (int32_t)bits : -1 - (int32_t)(bits - tw_sign_bit(type));
    case TW_QS8:
        return (int8_t)bits;
    case TW_QS16:
        return (int16_t)bits;
    default:
        return (int32_t)bits;
    }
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
    if (type == TW_F32) {
        return single;
    }
    return type == TW_F16 ? tw_ref_half_to_double((uint16_t)bits) : tw_ordinal(type, bits);
}
