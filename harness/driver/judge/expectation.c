#include "expectation.h"

#include "base/memory.h"
#include "intervals.h"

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

typedef bool reference(const tw_problem *problem, const tw_contract *contract,
                       const void *const inputs[TW_MAX_INPUTS],
                       const tw_ref_output outputs[TW_MAX_OUTPUTS]);

static void run_into(tw_expected outputs[TW_MAX_OUTPUTS], reference *run, const tw_problem *problem,
                     const void *const inputs[TW_MAX_INPUTS], const tw_contract *contract) {
    tw_ref_output results[TW_MAX_OUTPUTS];
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        tw_expected *output = &outputs[i];
        reserve(output, tw_tensor_count(&problem->outputs[i]));
        results[i] = (tw_ref_output){output->exact, output->allowed, output->flags, output->stored};
    }
    if (!run(problem, contract, inputs, results)) {
        tw_out_of_memory();
    }
}

void tw_run_reference(tw_expectation *expectation, const tw_problem *problem,
                      const void *const inputs[TW_MAX_INPUTS], const tw_contract *contract) {
    expectation->problem = problem;
    expectation->contract = *contract;
    run_into(expectation->outputs, tw_ref_run_unflushed, problem, inputs, contract);
}

TW_PER_TYPE size_t find_refused(const tw_expected *expected, tw_type type, const void *data,
                                size_t index) {
    while (
        index < expected->count &&
        tw_expected_accepts(expected, type, index, tw_load_bits(data, tw_type_size(type), index))) {
        index++;
    }
    return index;
}

size_t tw_find_refused(const tw_expected *expected, tw_type type, const void *data, size_t from) {
    TW_FOR_TYPE(type, constant, from = find_refused(expected, constant, data, from));
    return from;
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
    for (size_t i = 0;; i++) {
        i = tw_find_refused(expected, type, expected->stored, i);
        if (i == expected->count) {
            return true;
        }
        if (!other_ties || (expected->flags[i] & TW_REF_EXACT_MATH) == 0) {
            return TW_FAIL(error, "the reference's element %zu is outside its own interval", i);
        }
        tw_store_bits(expected->stored, size, i, tw_ordinal_bits(type, expected->low[i]));
    }
}

// Whether the output's rounding alone would let an element be zero, however tight its bound.
static bool is_negligible(const tw_expectation *expectation, size_t index) {
    const tw_tensor *tensor = &expectation->problem->outputs[0];
    const tw_contract *contract = &expectation->contract;
    const uint32_t bits =
        tw_load_bits(expectation->outputs[0].stored, tw_type_size(tensor->type), index);
    if (tw_type_is_float(tensor->type)) {
        const bool flushes = contract->subnormals == TW_SUBNORMALS_FLUSH;
        return (bits & ~tw_sign_bit(tensor->type)) <
               (flushes ? tw_least_normal_bits(tensor->type) : 1);
    }
    const double steps = fabs(expectation->outputs[0].exact[index]) / tensor->quantization.scale;
    const int extra = contract->tolerance == TW_LOOSE;
    return steps < 1 + extra ||
           abs(tw_ordinal(tensor->type, bits) - tensor->quantization.zero_point) <= extra;
}

static bool accepts_real(const tw_expectation *expectation, size_t index, double real) {
    const tw_tensor *tensor = &expectation->problem->outputs[0];
    uint32_t stored = 0;
    tw_ref_encode(tensor, real, &stored, 0);
    return tw_accepts(expectation, 0, index, tw_load_bits(&stored, tw_type_size(tensor->type), 0));
}

static bool is_too_wide(const tw_expectation *expectation, size_t index) {
    const tw_expected *expected = &expectation->outputs[0];
    const double allowed = expected->allowed[index];
    return allowed > 0 && allowed >= fabs(expected->exact[index]) &&
           !is_negligible(expectation, index) && accepts_real(expectation, index, 0) &&
           accepts_real(expectation, index, 2 * expected->exact[index]);
}

static void count_weak_elements(tw_expectation *expectation) {
    const tw_expected *expected = &expectation->outputs[0];
    expectation->not_judged = expectation->too_wide = 0;
    for (size_t i = 0; i < expected->count; i++) {
        if ((expected->flags[i] & TW_REF_NOT_JUDGED) != 0) {
            expectation->not_judged++;
        } else if (is_too_wide(expectation, i)) {
            expectation->too_wide++;
        }
    }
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
        run_into(expectation->flushed, tw_ref_run, problem, inputs, contract);
    }
    expectation->saturated = 0;
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        const tw_tensor *tensor = &problem->outputs[i];
        expectation->saturated += tw_set_intervals(&expectation->outputs[i], tensor, contract);
        expectation->flushed[i].count = flushes ? expectation->flushed[i].count : 0;
        tw_set_intervals(&expectation->flushed[i], tensor, contract);
        if (!check_self(expectation, i, error)) {
            return false;
        }
    }
    count_weak_elements(expectation);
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
           a->math == b->math && a->subnormals == b->subnormals && a->ulp == b->ulp &&
           a->winograd == b->winograd;
}
