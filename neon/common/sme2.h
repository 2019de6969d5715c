// What the C side of the SME2 kernels shares. A plan holds only for the length that made it.
#pragma once

#include <stddef.h>

// The 32-bit lanes of a vector in streaming mode. It may be asked from outside that mode.
static inline size_t tw_streaming_lanes(void) {
    size_t bytes = 0;
    __asm__ volatile(".arch_extension sme\n rdsvl %0, #1" : "=r"(bytes));
    return bytes / 4;
}
