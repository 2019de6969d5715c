// SplitMix64: the same numbers on every host. Stored case lines depend on that.
// C does not order the evaluation of operands, so never draw twice in one expression.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct tw_random {
    uint64_t state;
} tw_random;

static inline uint64_t tw_random_bits(tw_random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

// One of many unrelated sequences under a seed.
static inline tw_random tw_random_stream(uint64_t seed, uint64_t stream) {
    tw_random random = {seed};
    random.state = tw_random_bits(&random) ^ stream;
    random.state = tw_random_bits(&random);
    return random;
}

// From 0 to bound - 1.
static inline uint32_t tw_random_below(tw_random *random, uint32_t bound) {
    return (uint32_t)((tw_random_bits(random) >> 32) * bound >> 32);
}

// In [0, 1).
static inline double tw_random_unit(tw_random *random) {
    return (double)(int64_t)(tw_random_bits(random) >> 11) * 0x1p-53;
}
