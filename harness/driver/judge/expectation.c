#include "expectation.h"

#include "base/memory.h"
#include "cases/module.h"
#include "cases/registry.h"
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

static bool run_into(tw_expected outputs[TW_OUTPUT_LIMIT], const tw_expectation *expectation,
                     const void *const inputs[TW_INPUT_LIMIT], tw_ref_notes *notes,
                     tw_error *error) {
    const tw_problem *problem = expectation->problem;
    tw_ref_output results[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        tw_expected *output = &outputs[i];
        reserve(output, tw_tensor_count(&problem->outputs[i]));
        results[i] = (tw_ref_output){output->exact, output->allowed, output->flags, output->stored};
    }
    tw_blame_crashes_on(problem->op, "reference");
    const bool ok = tw_reference_run(tw_reference_of(problem->op), problem, &expectation->contract,
                                     outputs == expectation->flushed, inputs, results, notes);
    tw_blame_crashes_on(problem->op, NULL);
    if (notes->out_of_memory) {
        tw_out_of_memory();
    }
    return ok || TW_FAIL(error, "the reference is wrong: %s", notes->mistake);
}

bool tw_run_reference(tw_expectation *expectation, const tw_problem *problem,
                      const void *const inputs[TW_INPUT_LIMIT], const tw_contract *contract,
                      tw_error *error) {
    expectation->problem = problem;
    expectation->contract = *contract;
    tw_ref_notes notes = {0};
    const bool ok = run_into(expectation->outputs, expectation, inputs, &notes, error);
    free(notes.answers);
    return ok;
}

static int compare_answers(const void *left, const void *right) {
    const tw_ref_answer *a = left;
    const tw_ref_answer *b = right;
    if (a->index != b->index) {
        return a->index < b->index ? -1 : 1;
    }
    return (a->result.exact > b->result.exact) - (a->result.exact < b->result.exact);
}

// Takes the sorted answers for one output. One that is not judged makes its element so.
static void keep_other_answers(tw_expectation *expectation, size_t output,
                               const tw_ref_notes *notes) {
    const tw_tensor *tensor = &expectation->problem->outputs[output];
    tw_other_answers *others = &expectation->others[output];
    tw_expected *expected = &others->expected;
    expected->count = 0;
    if (notes->answer_count == 0) {
        return;
    }
    reserve(expected, notes->answer_count);
    others->elements = tw_resize(others->elements, notes->answer_count, sizeof(size_t));
    const tw_ref_output results = {expected->exact, expected->allowed, expected->flags,
                                   expected->stored};
    expected->count = 0;
    for (const tw_ref_answer *answer = notes->answers;
         answer < notes->answers + notes->answer_count; answer++) {
        const bool is_anything = (answer->result.flags & TW_REF_NOT_JUDGED) != 0 ||
                                 (isnan(answer->result.exact) && !tw_type_is_float(tensor->type));
        if (answer->output == output && is_anything) {
            expectation->outputs[output].flags[answer->index] |= TW_REF_NOT_JUDGED;
        } else if (answer->output == output) {
            tw_ref_set(&results, expected->count, answer->result);
            tw_ref_encode(tensor, answer->result.exact, expected->stored, expected->count);
            others->elements[expected->count++] = answer->index;
        }
    }
    tw_set_intervals(expected, tensor, &expectation->contract);
}

size_t tw_first_other_answer(const tw_other_answers *others, size_t element) {
    size_t first = 0;
    for (size_t end = others->expected.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (others->elements[middle] < element) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

bool tw_is_other_answer(const tw_other_answers *others, tw_type type, size_t element,
                        uint32_t bits) {
    for (size_t i = tw_first_other_answer(others, element);
         i < others->expected.count && others->elements[i] == element; i++) {
        if (tw_expected_accepts(&others->expected, type, i, bits)) {
            return true;
        }
    }
    return false;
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
    const tw_reference *reference = tw_reference_of(problem->op);
    if (reference->shapes == NULL) {
        return true;
    }
    tw_tensor shapes[TW_OUTPUT_LIMIT] = {*tw_problem_subject(problem)};
    reference->shapes(problem, shapes);
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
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
        const bool flushes = tw_contract_flushes(contract);
        return (bits & ~tw_sign_bit(tensor->type)) <
               (flushes ? tw_least_normal_bits(tensor->type) : 1);
    }
    const double step = tw_type_is_quantized(tensor->type) ? tensor->quantization.scale : 1;
    const double steps = fabs(expectation->outputs[0].exact[index]) / step;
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

static bool has_float_input(const tw_problem *problem) {
    bool any = tw_type_is_float(tw_problem_subject(problem)->type);
    for (size_t i = 1; i < TW_INPUT_LIMIT; i++) {
        any = any || (problem->inputs[i].rank > 0 && tw_type_is_float(problem->inputs[i].type));
    }
    return any;
}

bool tw_expect(tw_expectation *expectation, const tw_problem *problem,
               const void *const inputs[TW_INPUT_LIMIT], const tw_contract *contract,
               tw_error *error) {
    expectation->problem = problem;
    expectation->contract = *contract;
    expectation->saturated = 0;
    const bool flushes = tw_contract_flushes(contract) && has_float_input(problem);
    tw_ref_notes notes = {0};
    bool ok = check_shapes(problem, error) &&
              run_into(expectation->outputs, expectation, inputs, &notes, error) &&
              (!flushes || run_into(expectation->flushed, expectation, inputs, &notes, error));
    if (notes.answer_count > 0) {
        qsort(notes.answers, notes.answer_count, sizeof *notes.answers, compare_answers);
    }
    for (size_t i = 0; ok && i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *tensor = &problem->outputs[i];
        expectation->saturated += tw_set_intervals(&expectation->outputs[i], tensor, contract);
        expectation->flushed[i].count = flushes ? expectation->flushed[i].count : 0;
        tw_set_intervals(&expectation->flushed[i], tensor, contract);
        keep_other_answers(expectation, i, &notes);
        ok = check_self(expectation, i, error);
    }
    free(notes.answers);
    if (ok) {
        count_weak_elements(expectation);
    }
    return ok;
}

void tw_expectation_free(tw_expectation *expectation) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        free(expectation->outputs[i].exact);
        free(expectation->flushed[i].exact);
        free(expectation->others[i].expected.exact);
        free(expectation->others[i].elements);
    }
    *expectation = (tw_expectation){0};
}

bool tw_judged_alike(const tw_contract *a, const tw_contract *b) {
    return a->tolerance == b->tolerance && a->sums == b->sums && a->ties == b->ties &&
           a->math == b->math && a->subnormals == b->subnormals && a->ulp == b->ulp &&
           a->winograd == b->winograd && a->variance == b->variance &&
           a->probabilities == b->probabilities;
}
