#include "expectation.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static void reserve(tw_expected *expected, size_t count) {
    expected->count = count;
    if (count > expected->capacity || expected->exact == NULL) {
        // One block: two doubles, two ordinals, the widest element and the flags.
        free(expected->exact);
        expected->capacity = count;
        expected->exact = tw_resize(NULL, count, 2 * sizeof(double) + 3 * sizeof(int32_t) + 1);
        expected->allowed = expected->exact + count;
        expected->low = (void *)(expected->allowed + count);
        expected->high = expected->low + count;
        expected->stored = expected->high + count;
        expected->flags = (void *)(expected->high + 2 * count);
    }
}

static void run_into(tw_expected outputs[TW_MAX_OUTPUTS], const tw_problem *problem,
                     const void *const inputs[TW_MAX_INPUTS], const tw_contract *contract) {
    tw_ref_output results[TW_MAX_OUTPUTS];
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        tw_expected *output = &outputs[i];
        reserve(output, tw_tensor_count(&problem->outputs[i]));
        results[i] = (tw_ref_output){output->exact, output->allowed, output->flags, output->stored};
    }
    if (!tw_ref_run(problem, contract, inputs, results)) {
        tw_out_of_memory();
    }
}

void tw_run_reference(tw_expectation *expectation, const tw_problem *problem,
                      const void *const inputs[TW_MAX_INPUTS], const tw_contract *contract) {
    expectation->problem = problem;
    expectation->contract = *contract;
    tw_contract keeping = *contract;
    keeping.subnormals = TW_SUBNORMALS_KEEP;
    run_into(expectation->outputs, problem, inputs, &keeping);
}

// The spacing of a float type at a finite number.
static double unit_in_last_place(tw_type type, double real) {
    const uint64_t least_normal = type == TW_F16 ? 1023 - 14 : 1023 - 126;
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    const uint64_t exponent = bits >> 52 & 0x7ff;
    bits = ((exponent > least_normal ? exponent : least_normal) - (type == TW_F16 ? 10 : 23)) << 52;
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

static void bound_float(tw_expected *expected, size_t i, tw_type type,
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

static bool bound_quantized(tw_expected *expected, size_t i, const steps *in,
                            const tw_contract *contract) {
    const uint8_t flags = expected->flags[i];
    const double scaled = expected->exact[i] / in->scale;
    if (!isfinite(scaled)) { // saturates exactly, or is not judged
        expected->allowed[i] = 0;
        return isinf(scaled);
    }
    const double target = scaled + in->zero_point;
    const double error = bound_of(expected, i, TW_F32, contract) / in->scale +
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

static void allow_zero_for_subnormals(tw_expected *expected, tw_type type) {
    const int32_t least_normal = (int32_t)tw_least_normal_bits(type);
    for (size_t i = 0; i < expected->count; i++) {
        if (expected->low[i] <= expected->high[i] && expected->low[i] < least_normal &&
            expected->high[i] >= -least_normal &&
            (expected->high[i] > 0 || expected->low[i] < -1)) {
            expected->flags[i] |= TW_OR_ZERO;
        }
    }
}

// Returns how many elements saturate.
static size_t set_intervals(tw_expected *expected, const tw_tensor *tensor,
                            const tw_contract *contract) {
    const tw_type type = tensor->type;
    const size_t size = tw_type_size(type);
    const steps in = {tensor->quantization.scale, tensor->quantization.zero_point,
                      tw_type_min(type), tw_type_max(type),
                      4 * (contract->math == TW_MATH_F16 ? 0x1p-11 : 0x1p-24)};
    size_t saturated = 0;
    for (size_t i = 0; i < expected->count; i++) {
        expected->low[i] = expected->high[i] =
            tw_ordinal(type, tw_load_bits(expected->stored, size, i));
        if ((expected->flags[i] & TW_REF_MOVED) != 0 || type == TW_S32) {
            expected->allowed[i] = 0;
        } else if (tw_type_is_float(type)) {
            bound_float(expected, i, type, contract);
        } else {
            saturated += bound_quantized(expected, i, &in, contract);
        }
    }
    if (contract->subnormals == TW_SUBNORMALS_FLUSH && tw_type_is_float(type)) {
        allow_zero_for_subnormals(expected, type);
    }
    return saturated;
}

static bool check_shapes(const tw_problem *problem, tw_error *error) {
    tw_tensor shapes[TW_MAX_OUTPUTS] = {0};
    tw_ref_shapes(problem, shapes);
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        const tw_tensor *output = &problem->outputs[i];
        if (!tw_same_shape(&shapes[i], output) ||
            (output->rank > 0 && shapes[i].type != output->type)) {
            return TW_FAIL(error, "the reference and the op's rules disagree on output %zu", i);
        }
    }
    return true;
}

// The reference's own result must be acceptable. It rounds ties to even, whatever the contract.
static bool check_self(const tw_expectation *expectation, size_t output, tw_error *error) {
    const tw_expected *expected = &expectation->outputs[output];
    const tw_type type = expectation->problem->outputs[output].type;
    const size_t size = tw_type_size(type);
    const bool other_ties = expectation->contract.ties == TW_TIES_AWAY;
    for (size_t i = 0; i < expected->count; i++) {
        if (tw_expected_accepts(expected, type, i, tw_load_bits(expected->stored, size, i))) {
            continue;
        }
        if (!other_ties || (expected->flags[i] & TW_REF_EXACT_MATH) == 0) {
            return TW_FAIL(error, "the reference's element %zu is outside its own interval", i);
        }
        tw_store_bits(expected->stored, size, i, tw_ordinal_bits(type, expected->low[i]));
    }
    return true;
}

bool tw_expect(tw_expectation *expectation, const tw_problem *problem,
               const void *const inputs[TW_MAX_INPUTS], const tw_contract *contract,
               tw_error *error) {
    if (!check_shapes(problem, error)) {
        return false;
    }
    tw_run_reference(expectation, problem, inputs, contract);
    const bool flushes = contract->subnormals == TW_SUBNORMALS_FLUSH &&
                         tw_type_is_float(tw_problem_subject(problem)->type);
    if (flushes) {
        run_into(expectation->flushed, problem, inputs, contract);
    }
    expectation->saturated = 0;
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        const tw_tensor *tensor = &problem->outputs[i];
        expectation->saturated += set_intervals(&expectation->outputs[i], tensor, contract);
        expectation->flushed[i].count = flushes ? expectation->flushed[i].count : 0;
        set_intervals(&expectation->flushed[i], tensor, contract);
        if (!check_self(expectation, i, error)) {
            return false;
        }
    }
    const tw_expected *first = &expectation->outputs[0];
    size_t not_judged = 0;
    for (size_t i = 0; i < first->count; i++) {
        not_judged += (first->flags[i] & TW_REF_NOT_JUDGED) != 0;
    }
    expectation->not_judged = not_judged;
    return true;
}

void tw_expectation_free(tw_expectation *expectation) {
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        free(expectation->outputs[i].exact);
        free(expectation->flushed[i].exact);
    }
    *expectation = (tw_expectation){0};
}

bool tw_judged_alike(const tw_contract *a, const tw_contract *b) {
    return a->tolerance == b->tolerance && a->sums == b->sums && a->ties == b->ties &&
           a->math == b->math && a->subnormals == b->subnormals && a->ulp == b->ulp;
}
