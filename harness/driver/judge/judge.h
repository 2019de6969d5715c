// Compares a kernel's outputs with an expectation.
#pragma once

#include "expectation.h"

// Kinds of failure that the driver finds; protocol/result.h has the runner's.
#define TW_KIND_VALUE "value"
#define TW_KIND_ROUNDING "rounding" // wrong, but tolerance=loose would pass
#define TW_KIND_UNWRITTEN "unwritten"
#define TW_KIND_BIAS "bias"

// Which way the rounding of a quantized output leans: [0] for negative results, [1] for positive.
typedef struct tw_lean {
    size_t elements[2]; // results in range that are neither whole nor ties
    int64_t steps[2];   // the sum of their distances from the nearest integer
} tw_lean;

// Other code may compute the whole vectors of each row, and what is left over.
typedef enum tw_lean_part { TW_LEAN_ALL, TW_LEAN_BODY, TW_LEAN_TAIL, TW_LEAN_PARTS } tw_lean_part;

typedef struct tw_judgement {
    size_t wrong;  // elements that are not acceptable
    size_t output; // the first of them is in this output,
    size_t first;  // at this index
    bool loose_passes;
    // The largest error as a share of what is allowed: over 1 if an element is wrong, and
    // infinite if one had to be exact.
    double worst;
    tw_lean lean[TW_LEAN_PARTS];
} tw_judgement;

tw_judgement tw_judge(const tw_expectation *expectation,
                      const void *const outputs[TW_OUTPUT_LIMIT]);

// Of two runs with different poison: whether that element held the poison after both, and is
// not padding.
bool tw_is_unwritten(const tw_expectation *expectation, size_t output, const void *first,
                     const void *second, size_t index);

// A loose kernel is biased if its mean lean, for results of one sign, is beyond this many steps.
// Truncation leans by 0.5; rounding twice, which `loose` is there to allow, by far less.
#define TW_BIAS_LIMIT 0.2
