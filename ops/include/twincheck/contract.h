// What a kernel promises. All zeros is the default contract. See docs/tolerances.md.
#pragma once

#include <twincheck/field.h>

TW_BEGIN_C

typedef enum tw_tolerance { TW_STRICT, TW_LOOSE, TW_Q31 } tw_tolerance;
typedef enum tw_sums { TW_SUMS_EXACT, TW_SUMS_FLOAT } tw_sums;
typedef enum tw_ties { TW_TIES_ANY, TW_TIES_EVEN, TW_TIES_AWAY } tw_ties;
typedef enum tw_math { TW_MATH_F32, TW_MATH_F16, TW_MATH_BFDOT } tw_math;
typedef enum tw_subnormals { TW_SUBNORMALS_KEEP, TW_SUBNORMALS_FLUSH } tw_subnormals;
typedef enum tw_variance { TW_VARIANCE_TWO_PASS, TW_VARIANCE_ONE_PASS } tw_variance;
typedef enum tw_probabilities { TW_PROBABILITIES_WIDE, TW_PROBABILITIES_NARROW } tw_probabilities;

typedef struct tw_contract {
    tw_tolerance tolerance;   // for quantized results: one more step, or what Q31 arithmetic needs
    tw_sums sums;             // float: quantized inputs are dequantized, then summed
    tw_ties ties;             // which way exact ties round
    tw_math math;             // the precision of intermediate results
    tw_subnormals subnormals; // flush: any subnormal operand or result may become zero
    float ulp;    // if not 0, replaces the error bound by so many units in the last place
    size_t slack; // how many bytes past the end of a tensor may be read
    // conv2d by Winograd's method: the m of the largest F(m, r) that it uses, or 0
    size_t winograd;
    tw_variance variance;           // how norm gets it
    tw_probabilities probabilities; // narrow: attention rounds them to its tensors' type
} tw_contract;

// BFDOT and BFMMLA flush whatever FPCR says.
static inline bool tw_contract_flushes(const tw_contract *contract) {
    return contract->subnormals == TW_SUBNORMALS_FLUSH || contract->math == TW_MATH_BFDOT;
}

extern const tw_field tw_contract_fields[];
extern const size_t tw_contract_field_count;

TW_END_C
