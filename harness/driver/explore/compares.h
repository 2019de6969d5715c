// Reads from A64 code the constants that a decision depends on.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TW_MOST_CONSTANTS = 6, TW_LARGEST_CONSTANT = 1 << 22 };

typedef struct tw_comparand {
    uint32_t value;
    bool exact; // tested for equality, and not as a threshold
} tw_comparand;

// Compilers merge nested tests into one branch, which then has several constants.
typedef struct tw_decision {
    tw_comparand constants[TW_MOST_CONSTANTS];
    size_t count;
    bool branches; // or else it selects a value, and no block shows which
    size_t target; // the word that it branches to
} tw_decision;

// Whether words[at] is a conditional branch, or selects by a constant. Its function starts at
// `begin`. The decision has constants only if one of them could be a size.
bool tw_read_decision(const uint32_t *words, size_t begin, size_t at, tw_decision *decision);
