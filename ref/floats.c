// Floats of fewer than 32 bits, in integers: compilers differ on _Float16, and going through float
// would round twice.
#include "codec.h"

#include <math.h>
#include <string.h>

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

#define DOUBLE_HIDDEN_BIT (UINT64_C(1) << DOUBLE_FRACTION_BITS)

static uint64_t bits_of(double real) {
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static double real_of(uint64_t bits) {
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static double power_of_two(int exponent) {
    return real_of((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS);
}

double tw_ref_least_normal(tw_type type) {
    return tw_type_is_float(type) ? power_of_two(1 - tw_type_max_exponent(type)) : 0;
}

double tw_ref_least_positive(tw_type type) {
    return tw_ref_least_normal(type) * power_of_two(-tw_type_row(type)->fraction_bits);
}

double tw_ref_largest(tw_type type) {
    return (2 - power_of_two(-tw_type_row(type)->fraction_bits)) *
           power_of_two(tw_type_max_exponent(type));
}

double tw_ref_float_value(tw_type type, uint32_t bits) {
    const int fraction_bits = tw_type_row(type)->fraction_bits;
    const int bias = tw_type_max_exponent(type);
    const uint32_t sign = 1U << (8 * tw_type_size(type) - 1);
    const uint32_t least_normal = 1U << fraction_bits;
    const uint32_t magnitude = bits & (sign - 1);
    if (magnitude > sign - least_normal) {
        return NAN;
    }
    double size = real_of(((uint64_t)magnitude << (DOUBLE_FRACTION_BITS - fraction_bits)) +
                          (uint64_t)(DOUBLE_BIAS - bias) * DOUBLE_HIDDEN_BIT);
    if (magnitude == sign - least_normal) {
        size = INFINITY;
    } else if (magnitude < least_normal) {
        size = magnitude * power_of_two(1 - bias - fraction_bits);
    }
    return real_of(bits_of(size) | (uint64_t)((bits & sign) != 0) << 63);
}

static uint32_t shift_to_nearest_even(uint64_t value, int shift) {
    const uint64_t just_under_half = (UINT64_C(1) << (shift - 1)) - 1;
    const uint64_t odd = (value >> shift) & 1;
    return (uint32_t)((value + just_under_half + odd) >> shift);
}

uint32_t tw_ref_float_bits(tw_type type, double real) {
    const int fraction_bits = tw_type_row(type)->fraction_bits;
    const int extra_bits = DOUBLE_FRACTION_BITS - fraction_bits;
    const int bias = tw_type_max_exponent(type);
    const uint32_t infinity = (uint32_t)(2 * bias + 1) << fraction_bits;
    if (isnan(real)) {
        return infinity | 1U << (fraction_bits - 1);
    }
    const uint32_t sign = (uint32_t)(bits_of(real) >> 63) << (8 * tw_type_size(type) - 1);
    const uint64_t bits = bits_of(fabs(real));
    const int exponent = (int)(bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS + bias;
    if (exponent > 2 * bias) {
        return sign | infinity;
    }
    if (exponent < -fraction_bits) {
        return sign;
    }
    const uint64_t significand = (bits & (DOUBLE_HIDDEN_BIT - 1)) | DOUBLE_HIDDEN_BIT;
    if (exponent < 1) {
        return sign | shift_to_nearest_even(significand, extra_bits + 1 - exponent);
    }
    // The hidden bit adds one to the exponent, and so does a carry out of the fraction.
    return sign | (((uint32_t)(exponent - 1) << fraction_bits) +
                   shift_to_nearest_even(significand, extra_bits));
}

double tw_ref_half_to_double(uint16_t half) {
    return tw_ref_float_value(TW_F16, half);
}

uint16_t tw_ref_double_to_half(double real) {
    return (uint16_t)tw_ref_float_bits(TW_F16, real);
}
