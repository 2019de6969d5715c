// The scalar reference: what each op computes, in double precision, with an error bound.
// All data here is dense; strides are ignored.
#pragma once

#include <twincheck/contract.h>
#include <twincheck/problem.h>

TW_BEGIN_C

// What is known about an element beside its value and bound.
enum {
    TW_REF_MOVED = 1 << 0,       // copied from the input: `stored` alone says what it is
    TW_REF_NOT_JUDGED = 1 << 1,  // any result is acceptable
    TW_REF_EITHER_ZERO = 1 << 2, // +0 and -0 are both right
    TW_REF_OR_NAN = 1 << 3,      // NaN is right too
    TW_REF_NEVER_LOOSE = 1 << 4, // tolerance=loose does not apply
    TW_REF_EXACT_MATH = 1 << 5,  // float32 arithmetic gets it exactly, so a tie rule applies
    TW_REF_PADDING = 1 << 6,     // not judged, and a kernel need not write it
};

// One output. The caller provides each array, with an item per element.
typedef struct tw_ref_output {
    double *exact; // the real result
    double *bound; // how far from it a result may be before it is encoded
    uint8_t *flags;
    void *stored; // the real result, encoded
} tw_ref_output;

// Works out the type, rank and shape of outputs 0 and 1, independently of tw_problem_complete.
void tw_ref_shapes(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]);

// The number of multiply-adds or taps, or of output elements for ops that have neither.
double tw_ref_work(const tw_problem *problem);

// Computes a complete, valid problem. The contract sets the bounds; with
// `subnormals` at flush, subnormal inputs read as zero. The arrays have an item for each tensor
// that the problem has. False if memory ran out.
bool tw_ref_run(const tw_problem *problem, const tw_contract *contract, const void *const inputs[],
                const tw_ref_output outputs[]);

// A strided box of input elements.
typedef struct tw_ref_region {
    size_t begin[TW_MAX_RANK], count[TW_MAX_RANK], step[TW_MAX_RANK];
} tw_ref_region;

// The elements of input `input` that the output element at `position` is computed from. False if
// there are none.
bool tw_ref_sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region);

// Decodes element `index` of a tensor's data to a real number.
double tw_ref_decode(const tw_tensor *tensor, const void *data, size_t index);
// Encodes a real number as element `index`: to nearest, ties to even, saturating. Every NaN
// becomes one quiet NaN, or the zero point.
void tw_ref_encode(const tw_tensor *tensor, double real, void *data, size_t index);

// Between the bits of a float type and its values. Encoding rounds once, to nearest even.
double tw_ref_float_value(tw_type type, uint32_t bits);
uint32_t tw_ref_float_bits(tw_type type, double real);
// The range of a float type. For any other, the first two are 0.
double tw_ref_least_positive(tw_type type);
double tw_ref_least_normal(tw_type type);
double tw_ref_largest(tw_type type);

// For f16.
double tw_ref_half_to_double(uint16_t half);
uint16_t tw_ref_double_to_half(double real);

TW_END_C
