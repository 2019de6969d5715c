// Copies, fills and scans bytes in whole words. Under emulation these beat libc's, whose calls are
// slow and whose vector instructions are slower.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TW_BLOCK_INLINE static inline __attribute__((always_inline))

// `size` is at least `unit`, and the last unit overlaps the one before. A `from_step` of 0
// repeats one unit.
TW_BLOCK_INLINE void tw_copy_units(uint8_t *to, const uint8_t *from, size_t from_step, size_t size,
                                   size_t unit) {
    for (size_t i = 0; i + unit < size; i += unit) {
        memcpy(to + i, from + i * from_step, unit);
        __asm__(""); // or the compiler turns the loop back into a call
    }
    memcpy(to + size - unit, from + (size - unit) * from_step, unit);
}

typedef union tw_pattern_block {
    uint64_t words[8];
    uint8_t bytes[64];
} tw_pattern_block;

TW_BLOCK_INLINE tw_pattern_block tw_repeat_byte(uint8_t byte) {
    const uint64_t word = byte * 0x0101010101010101U;
    return (tw_pattern_block){{word, word, word, word, word, word, word, word}};
}

static inline void tw_fill_block(uint8_t *to, uint8_t byte, size_t size) {
    const tw_pattern_block pattern = tw_repeat_byte(byte);
    if (size >= sizeof pattern) {
        tw_copy_units(to, pattern.bytes, 0, size, sizeof pattern);
    } else if (size > 0) {
        memset(to, byte, size);
    }
}

// `size` is at least 64.
static inline bool tw_block_is_filled(const uint8_t *block, uint8_t byte, size_t size) {
    const uint64_t word = tw_repeat_byte(byte).words[0];
    uint64_t difference = 0;
    for (size_t i = 0; i < size; i += 64) {
        const uint8_t *unit = block + (i + 64 <= size ? i : size - 64);
#pragma GCC unroll 8
        for (size_t j = 0; j < 64; j += sizeof word) {
            uint64_t found = 0;
            memcpy(&found, unit + j, sizeof found);
            difference |= found ^ word;
        }
    }
    return difference == 0;
}
