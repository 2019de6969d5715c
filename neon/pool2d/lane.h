// Moves one element of `size` bytes to or from a lane. With constants, each is one instruction.
#pragma once

#include "common/bytes.h"

TW_INLINE uint8x16_t tw_pool_load_lane(const void *from, uint8x16_t x, size_t size, size_t lane) {
    if (size == 4) {
        uint32x4_t words = vreinterpretq_u32_u8(x);
        words[lane] = *(const uint32_t *)from;
        return vreinterpretq_u8_u32(words);
    }
    if (size == 2) {
        uint16x8_t halves = vreinterpretq_u16_u8(x);
        halves[lane] = *(const uint16_t *)from;
        return vreinterpretq_u8_u16(halves);
    }
    x[lane] = *(const uint8_t *)from;
    return x;
}

TW_INLINE void tw_pool_store_lane(void *to, uint8x16_t x, size_t size, size_t lane) {
    if (size == 4) {
        const uint32_t word = vreinterpretq_u32_u8(x)[lane];
        memcpy(to, &word, size);
    } else if (size == 2) {
        const uint16_t half = vreinterpretq_u16_u8(x)[lane];
        memcpy(to, &half, size);
    } else {
        *(uint8_t *)to = x[lane];
    }
}
