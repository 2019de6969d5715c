// IEEE half precision, in integers: compilers differ on _Float16, and going through float would
// round twice.
#include <math.h>
#include <string.h>
#include <twincheck/ref.h>

enum {
    HALF_FRACTION_BITS = 10,
    HALF_BIAS = 15,
    HALF_SIGN = 0x8000,
    HALF_LEAST_NORMAL = 0x0400,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_BIAS = 1023,
    EXTRA_BITS = DOUBLE_FRACTION_BITS - HALF_FRACTION_BITS,
    SIGN_DISTANCE = 48,
};

#define DOUBLE_HIDDEN_BIT (UINT64_C(1) << DOUBLE_FRACTION_BITS)

static uint64_t bits_of(double real) {
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

double tw_ref_half_to_double(uint16_t half) {
    const uint64_t magnitude = half & (HALF_SIGN - 1);
    if (magnitude > HALF_INFINITY) {
        return NAN;
    }
    uint64_t bits = (magnitude << EXTRA_BITS) + (DOUBLE_BIAS - HALF_BIAS) * DOUBLE_HIDDEN_BIT;
    if (magnitude == HALF_INFINITY) {
        bits = bits_of(INFINITY);
    } else if (magnitude < HALF_LEAST_NORMAL) {
        bits = bits_of((double)(uint32_t)magnitude * 0x1p-24);
    }
    bits |= (uint64_t)(half & HALF_SIGN) << SIGN_DISTANCE;
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static uint64_t shift_to_nearest_even(uint64_t value, int shift) {
    const uint64_t just_under_half = (UINT64_C(1) << (shift - 1)) - 1;
    const uint64_t odd = (value >> shift) & 1;
    return (value + just_under_half + odd) >> shift;
}

uint16_t tw_ref_double_to_half(double real) {
    if (isnan(real)) {
        return HALF_NAN;
    }
    const uint16_t sign = (uint16_t)((bits_of(real) >> SIGN_DISTANCE) & HALF_SIGN);
    const uint64_t bits = bits_of(fabs(real));
    const int exponent = (int)(bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS + HALF_BIAS;
    if (exponent > 2 * HALF_BIAS) {
        return sign | HALF_INFINITY;
    }
    if (exponent < -HALF_FRACTION_BITS) {
        return sign;
    }
    const uint64_t significand = (bits & (DOUBLE_HIDDEN_BIT - 1)) | DOUBLE_HIDDEN_BIT;
    if (exponent < 1) {
        return sign | (uint16_t)shift_to_nearest_even(significand, EXTRA_BITS + 1 - exponent);
    }
    // The hidden bit adds one to the exponent, and so does a carry out of the fraction.
    return sign | (uint16_t)(((uint64_t)(exponent - 1) << HALF_FRACTION_BITS) +
                             shift_to_nearest_even(significand, EXTRA_BITS));
}
