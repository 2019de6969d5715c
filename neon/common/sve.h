// What the SVE2 kernels share. A plan holds only for the vector length under which it was made.
#pragma once

#include "specialize.h"

#include <arm_sve.h>
#include <stdbool.h>

// Vectors have no size, so they cannot be items of an array. This unrolls a step by name instead.
#define TW_FOUR_TIMES(step) step(0) step(1) step(2) step(3)

// The bytes of the nth vector from `offset` on that lie before `end`. As a lane is active if its
// first byte is, this suits any element size.
TW_INLINE svbool_t tw_bytes_before(size_t offset, size_t nth, size_t end) {
    return svwhilelt_b8((uint64_t)(offset + nth * svcntb()), (uint64_t)end);
}

TW_INLINE bool tw_vectors_are_under(size_t bits) {
    return svcntb() * 8 < bits;
}
