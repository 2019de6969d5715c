// Steering the compiler in code that is written once for several types or sizes.
#pragma once

#include <stddef.h>

enum { TW_VECTOR = 16, TW_QUAD = 4 * TW_VECTOR }; // bytes

// For a function whose type, size or function arguments are constants at each call, so that its
// loops unroll, its branches fold and its arrays live in registers. An unoptimized build keeps a
// single copy.
#ifdef __OPTIMIZE__
#define TW_INLINE static inline __attribute__((always_inline))
#else
#define TW_INLINE static inline
#endif

// Unrolls a loop whose count is a constant once it is inlined, so that its arrays stay in
// registers. Given a number, clang unrolls that far before inlining, and compiles very slowly.
#ifdef __clang__
#define TW_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define TW_UNROLLED _Pragma("GCC unroll 16")
#endif

// Hides where a value came from, so that gcc keeps it in a register and does not work it out again.
#define TW_HIDE(value) __asm__("" : "+r"(value))

// Moves a pointer in a way that can fold into the load or store before it.
#define TW_STEP(pointer, bytes)                                                                    \
    do {                                                                                           \
        (pointer) += (bytes);                                                                      \
        TW_HIDE(pointer);                                                                          \
    } while (0)

static inline size_t tw_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}
