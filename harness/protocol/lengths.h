// The lengths of scalable vectors, as cases ask for them and CPUs offer them.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each has a length of its own.
typedef enum tw_vector_mode { TW_SVE, TW_STREAMING, TW_VECTOR_MODES } tw_vector_mode;

// The values of the keys `vl` and `svl`. Never renumber.
typedef enum tw_length {
    TW_DEFAULT_LENGTH, // whatever the CPU starts with
    TW_128_BITS,
    TW_256_BITS,
    TW_512_BITS,
    TW_1024_BITS,
    TW_2048_BITS,
    TW_NO_SVE, // a core with SME alone
    TW_LENGTH_COUNT,
} tw_length;

// A set of lengths has bit n for length n.
enum { TW_ALL_LENGTHS = (2 << TW_2048_BITS) - (1 << TW_128_BITS), TW_LONGEST_VECTOR = 256 };

// 0 for the two values that name no length.
static inline size_t tw_length_bytes(tw_length length) {
    return (TW_ALL_LENGTHS >> length & 1) != 0 ? (size_t)8 << length : 0;
}

// What a runner has found out about its CPU. It travels as it lies in memory.
typedef struct tw_vector_survey {
    uint32_t lengths[TW_VECTOR_MODES]; // the sets that it can switch to
    uint32_t sme_is_wrong;             // a sample outer product came out wrong
} tw_vector_survey;
