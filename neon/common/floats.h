// Loads and stores up to eight float elements as f32 lanes, and touches no byte past them.
#pragma once

#include "lanes.h"

// Up to a vector of bytes. The other lanes are 0.
TW_INLINE uint8x16_t tw_load_up_to_vector(const char *from, size_t size) {
    return size >= TW_VECTOR ? vld1q_u8((const uint8_t *)from) : tw_load_bytes(from, size);
}

TW_INLINE void tw_store_up_to_vector(char *to, uint8x16_t bytes, size_t size) {
    if (size >= TW_VECTOR) {
        vst1q_u8((uint8_t *)to, bytes);
    } else {
        tw_store_bytes(to, bytes, size);
    }
}

// The lanes from `count` on are 0.
TW_INLINE float32x4x2_t tw_load_floats(tw_type type, const char *from, size_t count) {
    const size_t size = count * tw_type_size(type);
    const uint8x16_t low = tw_load_up_to_vector(from, size);
    if (type != TW_F32) {
        return tw_unpack8(type, low, vdupq_n_s16(0));
    }
    const uint8x16_t high =
        size > TW_VECTOR ? tw_load_up_to_vector(from + TW_VECTOR, size - TW_VECTOR) : vdupq_n_u8(0);
    return (float32x4x2_t){{vreinterpretq_f32_u8(low), vreinterpretq_f32_u8(high)}};
}

TW_INLINE void tw_store_floats(tw_type type, char *to, float32x4x2_t x, size_t count) {
    const size_t size = count * tw_type_size(type);
    tw_store_up_to_vector(
        to, type == TW_F32 ? vreinterpretq_u8_f32(x.val[0]) : tw_pack8(type, x, vdupq_n_s16(0)),
        size);
    if (type == TW_F32 && size > TW_VECTOR) {
        tw_store_up_to_vector(to + TW_VECTOR, vreinterpretq_u8_f32(x.val[1]), size - TW_VECTOR);
    }
}
