// What a kernel may produce: the reference's results, turned into an interval of acceptable
// stored values for each element. See docs/tolerances.md.
#pragma once

#include "base/error.h"
#include "cases/stored.h"

// Beside the reference's flags: a subnormal result may read as either zero.
enum { TW_OR_ZERO = 1 << 7 };

typedef struct tw_expected {
    size_t count, capacity;
    double *exact;
    double *allowed; // the largest acceptable distance from `exact`, rounding included
    uint8_t *flags;  // TW_REF_ bits and TW_OR_ZERO
    void *stored;    // `exact`, encoded
    // Ordinals: see tw_ordinal. Where only NaN is right, low is above high.
    int32_t *low, *high;
} tw_expected;

// Further right results for some elements of an output, in the order of those.
typedef struct tw_other_answers {
    tw_expected expected;
    size_t *elements; // the one that each is for
} tw_other_answers;

// Start from all zeros. It keeps its memory from one use to the next.
typedef struct tw_expectation {
    const tw_problem *problem; // must outlive the expectation's use
    tw_contract contract;
    tw_expected outputs[TW_OUTPUT_LIMIT];
    // Under subnormals=flush, also acceptable: the results with subnormal inputs read as zero.
    tw_expected flushed[TW_OUTPUT_LIMIT];
    tw_other_answers others[TW_OUTPUT_LIMIT];
    size_t saturated, not_judged; // elements of output 0
    // Its judged elements whose interval holds both 0 and twice the exact value. Results that the
    // output cannot tell from 0 anyway, such as those below a quantized step, do not count.
    size_t too_wide;
} tw_expectation;

// Fails only if the reference contradicts itself or the op's rules, which is a mistake in its
// definition.
bool tw_expect(tw_expectation *expectation, const tw_problem *problem,
               const void *const inputs[TW_INPUT_LIMIT], const tw_contract *contract,
               tw_error *error);
// Fills in `exact`, `flags` and `stored` only.
bool tw_run_reference(tw_expectation *expectation, const tw_problem *problem,
                      const void *const inputs[TW_INPUT_LIMIT], const tw_contract *contract,
                      tw_error *error);
void tw_expectation_free(tw_expectation *expectation);

// The first element from `from` on that lies outside its interval; the count if there is none.
size_t tw_find_refused(const tw_expected *expected, tw_type type, const void *data, size_t from);

// The first of an element's further answers; they go on for as long as `elements` names it.
size_t tw_first_other_answer(const tw_other_answers *others, size_t element);
bool tw_is_other_answer(const tw_other_answers *others, tw_type type, size_t element,
                        uint32_t bits);

// Whether two contracts give the same intervals.
bool tw_judged_alike(const tw_contract *a, const tw_contract *b);

static inline bool tw_expected_accepts(const tw_expected *expected, tw_type type, size_t index,
                                       uint32_t bits) {
    const int32_t ordinal = tw_ordinal(type, bits);
    const uint8_t flags = expected->flags[index];
    return (ordinal >= expected->low[index] && ordinal <= expected->high[index]) ||
           (flags & TW_REF_NOT_JUDGED) != 0 ||
           ((flags & TW_REF_OR_NAN) != 0 && tw_is_nan_bits(type, bits)) ||
           ((flags & TW_OR_ZERO) != 0 && (ordinal == 0 || ordinal == -1));
}

static inline bool tw_accepts(const tw_expectation *expectation, size_t output, size_t index,
                              uint32_t bits) {
    const tw_type type = expectation->problem->outputs[output].type;
    return tw_expected_accepts(&expectation->outputs[output], type, index, bits) ||
           (expectation->flushed[output].count > 0 &&
            tw_expected_accepts(&expectation->flushed[output], type, index, bits)) ||
           tw_is_other_answer(&expectation->others[output], type, index, bits);
}
