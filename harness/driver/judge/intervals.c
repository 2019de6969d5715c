#include "intervals.h"

#include <math.h>

// The spacing of a float type at a finite number.
static double unit_in_last_place(tw_type type, double real) {
    const uint64_t least_normal = 1024 - (uint64_t)tw_type_max_exponent(type);
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    const uint64_t exponent = bits >> 52 & 0x7ff;
    bits = ((exponent > least_normal ? exponent : least_normal) - tw_type_row(type)->fraction_bits)
           << 52;
    memcpy(&real, &bits, sizeof real);
    return real;
}

// The reference's bound, or what `ulp` puts in its place. What is exact stays exact.
static double bound_of(const tw_expected *expected, size_t i, tw_type type,
                       const tw_contract *contract) {
    const double bound = expected->allowed[i];
    return contract->ulp > 0 && bound > 0
               ? contract->ulp * unit_in_last_place(type, expected->exact[i])
               : bound;
}

TW_PER_TYPE void bound_float(const tw_expected *expected, size_t i, tw_type type,
                             const tw_contract *contract) {
    const double exact = expected->exact[i];
    const double bound = bound_of(expected, i, type, contract);
    int32_t low = expected->low[i];
    int32_t high = low;
    if (isnan(exact)) {
        expected->flags[i] |= TW_REF_OR_NAN;
        low = 1;
        high = 0;
    } else if (bound > 0) {
        // Rounding is monotonic, so the rounded ends enclose every rounded result.
        low = tw_ordinal(type, tw_float_bits(type, exact - bound));
        high = tw_ordinal(type, tw_float_bits(type, exact + bound));
    }
    if (bound > 0 || (expected->flags[i] & TW_REF_EITHER_ZERO) != 0) {
        low = low == 0 ? -1 : low;
        high = high == -1 ? 0 : high;
    }
    // The processor flushes before it rounds, so also what would round up to a normal number.
    if (contract->subnormals == TW_SUBNORMALS_FLUSH && exact != 0 &&
        fabs(exact) - bound < tw_ref_least_normal(type)) {
        expected->flags[i] |= TW_OR_ZERO;
    }
    expected->low[i] = low;
    expected->high[i] = high;
    expected->allowed[i] = isfinite(exact) ? bound + unit_in_last_place(type, exact) / 2 : 0;
}

// What bounding a quantized tensor needs, worked out once.
typedef struct steps {
    double scale, zero_point, min, max;
    double relative; // the error of scaling in the contract's precision
} steps;

static int32_t saturate(const steps *in, double value) {
    return (int32_t)(value < in->min ? in->min : value > in->max ? in->max : value);
}

TW_PER_TYPE bool bound_quantized(const tw_expected *expected, size_t i, const steps *in,
                                 const tw_contract *contract) {
    const uint8_t flags = expected->flags[i];
    const double scaled = expected->exact[i] / in->scale;
    if (!isfinite(scaled)) { // saturates exactly, or is not judged
        expected->allowed[i] = 0;
        return isinf(scaled);
    }
    const double target = scaled + in->zero_point;
    const double error = bound_of(expected, i, TW_PARAMETER_TYPE, contract) / in->scale +
                         in->relative * (fabs(scaled) + fabs(in->zero_point));
    const double extra = contract->tolerance == TW_LOOSE && (flags & TW_REF_NEVER_LOOSE) == 0;
    double low = target - 0.5 - error - extra;
    double high = target + 0.5 + error + extra;
    if (contract->ties != TW_TIES_ANY && (flags & TW_REF_EXACT_MATH) != 0 &&
        scaled - floor(scaled) == 0.5) {
        const double pinned = contract->ties == TW_TIES_EVEN ? rint(scaled) : round(scaled);
        low = pinned + in->zero_point - extra;
        high = pinned + in->zero_point + extra;
    }
    // Rounds inward. The casts truncate, which spares two calls into libm for each element.
    const int32_t near_low = saturate(in, low);
    const int32_t near_high = saturate(in, high);
    expected->low[i] = near_low + (near_low < low && near_low < in->max);
    expected->high[i] = near_high - (near_high > high && near_high > in->min);
    expected->allowed[i] = (0.5 + error + extra) * in->scale;
    return target < in->min - 0.5 || target > in->max + 0.5;
}

TW_PER_TYPE void bound_integer(const tw_expected *expected, size_t i, const steps *in) {
    if (expected->allowed[i] > 0) {
        const int32_t low = saturate(in, ceil(expected->exact[i] - expected->allowed[i]));
        const int32_t high = saturate(in, floor(expected->exact[i] + expected->allowed[i]));
        expected->low[i] = low < expected->low[i] ? low : expected->low[i];
        expected->high[i] = high > expected->high[i] ? high : expected->high[i];
    }
}

static void allow_zero_for_subnormals(const tw_expected *expected, tw_type type) {
    const int32_t least_normal = (int32_t)tw_least_normal_bits(type);
    for (size_t i = 0; i < expected->count; i++) {
        if (expected->low[i] <= expected->high[i] && expected->low[i] < least_normal &&
            expected->high[i] >= -least_normal &&
            (expected->high[i] > 0 || expected->low[i] < -1)) {
            expected->flags[i] |= TW_OR_ZERO;
        }
    }
}

// The copies cannot be changed by a store to the arrays, so they stay in
// registers.
TW_PER_TYPE size_t bound_all(tw_expected expected, tw_type type, tw_quantization quantization,
                             tw_contract contract) {
    const steps in = {quantization.scale, quantization.zero_point, tw_type_min(type),
                      tw_type_max(type), 4 * (contract.math == TW_MATH_F16 ? 0x1p-11 : 0x1p-24)};
    size_t saturated = 0;
    for (size_t i = 0; i < expected.count; i++) {
        expected.low[i] = expected.high[i] =
            tw_ordinal(type, tw_load_bits(expected.stored, tw_type_size(type), i));
        if ((expected.flags[i] & TW_REF_MOVED) != 0) {
            expected.allowed[i] = 0;
        } else if (!tw_type_is_real(type)) {
            bound_integer(&expected, i, &in);
        } else if (tw_type_is_float(type)) {
            bound_float(&expected, i, type, &contract);
        } else {
            saturated += bound_quantized(&expected, i, &in, &contract);
        }
    }
    if (tw_contract_flushes(&contract) && tw_type_is_float(type)) {
        allow_zero_for_subnormals(&expected, type);
    }
    return saturated;
}

size_t tw_set_intervals(const tw_expected *expected, const tw_tensor *tensor,
                        const tw_contract *contract) {
    size_t saturated = 0;
    TW_FOR_TYPE(tensor->type, type,
                saturated = bound_all(*expected, type, tensor->quantization, *contract));
    return saturated;
}
