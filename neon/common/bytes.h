// Moves less than a vector of raw elements to and from a register, and touches no other byte.
#pragma once

#include "specialize.h"

#include <arm_neon.h>
#include <string.h>

// Reads `size` bytes, at most 8, into the low end of a word.
TW_INLINE uint64_t tw_load_word(const void *from, size_t size) {
    uint64_t word = 0;
    memcpy(&word, from, size);
    return word;
}

// The same for a size below 8 that is not a constant.
TW_INLINE uint64_t tw_load_short_word(const char *from, size_t size) {
    if (size >= 4) {
        return tw_load_word(from, 4) | tw_load_word(from + size - 4, 4) << (8 * (size - 4));
    }
    if (size >= 2) {
        return tw_load_word(from, 2) | tw_load_word(from + size - 2, 2) << (8 * (size - 2));
    }
    return size != 0 ? tw_load_word(from, 1) : 0;
}

// Loads `size` bytes, fewer than 16. The other lanes are 0.
TW_INLINE uint8x16_t tw_load_bytes(const void *from, size_t size) {
    if (size >= 8) {
        const uint64_t high = tw_load_short_word((const char *)from + 8, size - 8);
        return vcombine_u8(vld1_u8(from), vcreate_u8(high));
    }
    return vcombine_u8(vcreate_u8(tw_load_short_word(from, size)), vdup_n_u8(0));
}

// Stores the first `size` bytes, fewer than 16.
TW_INLINE void tw_store_bytes(void *to, uint8x16_t bytes, size_t size) {
    char *next = to;
    uint64_t word = vgetq_lane_u64(vreinterpretq_u64_u8(bytes), 0);
    if ((size & 8) != 0) {
        memcpy(next, &word, 8);
        next += 8;
        word = vgetq_lane_u64(vreinterpretq_u64_u8(bytes), 1);
    }
    if ((size & 4) != 0) {
        memcpy(next, &word, 4);
        next += 4;
        word >>= 32;
    }
    if ((size & 2) != 0) {
        memcpy(next, &word, 2);
        next += 2;
        word >>= 16;
    }
    if ((size & 1) != 0) {
        memcpy(next, &word, 1);
    }
}

// Packs `count` elements of `size` bytes that lie `step` bytes apart. They must fit one vector.
// The other lanes are 0.
TW_INLINE uint8x16_t tw_gather_bytes(const void *from, size_t size, size_t step, size_t count) {
    uint8_t packed[16] = {0};
    for (size_t i = 0; i < count; i++) {
        memcpy(packed + i * size, (const char *)from + i * step, size);
    }
    return vld1q_u8(packed);
}

// The inverse of tw_gather_bytes.
TW_INLINE void tw_scatter_bytes(void *to, uint8x16_t bytes, size_t size, size_t step,
                                size_t count) {
    uint8_t packed[16];
    vst1q_u8(packed, bytes);
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)to + i * step, packed + i * size, size);
    }
}
