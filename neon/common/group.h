// Loops for span functions, which take groups of 16 elements. Lanes are as lanes.h describes.
#pragma once

#include "lanes.h"
#include "map.h"

// The steps of a group of quantized elements.
TW_INLINE int16x8x2_t tw_load_group_steps(tw_type type, const void *from, int16x8_t zero_point) {
    if (type == TW_QS16) {
        return vld1q_s16_x2(from);
    }
    const uint8x16_t raw = vld1q_u8(from);
    const uint8x16_t zero = vdupq_laneq_u8(vreinterpretq_u8_s16(zero_point), 0);
    if (type == TW_QU8) {
        return (int16x8x2_t){{vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(raw), vget_low_u8(zero))),
                              vreinterpretq_s16_u16(vsubl_high_u8(raw, zero))}};
    }
    const int8x16_t x = vreinterpretq_s8_u8(raw);
    const int8x16_t z = vreinterpretq_s8_u8(zero);
    return (int16x8x2_t){{vsubl_s8(vget_low_s8(x), vget_low_s8(z)), vsubl_high_s8(x, z)}};
}

TW_INLINE float32x4x4_t tw_load_group(tw_type type, const void *from, int16x8_t zero_point) {
    if (type == TW_F32) {
        return vld1q_f32_x4(from);
    }
    const bool is_float = tw_type_is_float(type);
    const int16x8x2_t x = tw_load_group_steps(is_float ? TW_QS16 : type, from, zero_point);
    const tw_type wide = is_float ? type : TW_QS16;
    const float32x4x2_t low = tw_unpack8(wide, vreinterpretq_u8_s16(x.val[0]), zero_point);
    const float32x4x2_t high = tw_unpack8(wide, vreinterpretq_u8_s16(x.val[1]), zero_point);
    return (float32x4x4_t){{low.val[0], low.val[1], high.val[0], high.val[1]}};
}

// A group of whole steps as qu8 or qs8 elements.
TW_INLINE uint8x16_t tw_narrow_group_steps(tw_type type, int16x8_t low, int16x8_t high,
                                           int16x8_t zero_point) {
    const uint8x8_t first = tw_narrow_steps(type, low, zero_point);
    const int16x8_t second = vqaddq_s16(high, zero_point);
    return type == TW_QU8 ? vqmovun_high_s16(first, second)
                          : vreinterpretq_u8_s8(vqmovn_high_s16(vreinterpret_s8_u8(first), second));
}

// An output's zero point, and its clamp as registers full of a stored value. Rounding is monotonic,
// so the clamp can come last, where it costs least.
typedef struct tw_encoding {
    int16x8_t zero_point;
    uint8x16_t lowest, highest;
} tw_encoding;

// Stores a group of whole steps as quantized elements, clamped.
TW_INLINE void tw_store_clamped_steps(tw_type type, void *to, int16x8_t low, int16x8_t high,
                                      tw_encoding with) {
    if (type == TW_QS16) {
        const int16x8_t lowest = vreinterpretq_s16_u8(with.lowest);
        const int16x8_t highest = vreinterpretq_s16_u8(with.highest);
        vst1q_s16(to, vminq_s16(vmaxq_s16(low, lowest), highest));
        vst1q_s16((int16_t *)to + 8, vminq_s16(vmaxq_s16(high, lowest), highest));
        return;
    }
    const uint8x16_t y = tw_narrow_group_steps(type, low, high, with.zero_point);
    if (type == TW_QU8) {
        vst1q_u8(to, vminq_u8(vmaxq_u8(y, with.lowest), with.highest));
    } else {
        const int8x16_t raised = vmaxq_s8(vreinterpretq_s8_u8(y), vreinterpretq_s8_u8(with.lowest));
        vst1q_s8(to, vminq_s8(raised, vreinterpretq_s8_u8(with.highest)));
    }
}

TW_INLINE void tw_store_group(tw_type type, void *to, float32x4x4_t x, int16x8_t zero_point) {
    if (type == TW_F32) {
        vst1q_f32_x4(to, x);
    } else if (tw_type_size(type) == 2) {
        tw_store8(type, to, (float32x4x2_t){{x.val[0], x.val[1]}}, zero_point);
        tw_store8(type, (char *)to + 16, (float32x4x2_t){{x.val[2], x.val[3]}}, zero_point);
    } else {
        vst1q_u8(to, tw_narrow_group_steps(type, tw_round_steps(x.val[0], x.val[1]),
                                           tw_round_steps(x.val[2], x.val[3]), zero_point));
    }
}

TW_INLINE float32x4x4_t tw_scale_group(float32x4x4_t x, float factor) {
    return (float32x4x4_t){{vmulq_n_f32(x.val[0], factor), vmulq_n_f32(x.val[1], factor),
                            vmulq_n_f32(x.val[2], factor), vmulq_n_f32(x.val[3], factor)}};
}

// Moves a copy of a span of one input on to its next group.
TW_INLINE void tw_span_next(tw_span *at, tw_type input, tw_type output) {
    at->groups--;
    at->inputs[0] += TW_GROUP * tw_type_size(input);
    at->output += TW_GROUP * tw_type_size(output);
}

// Maps a register of elements to a register of results.
typedef uint8x16_t tw_vector_fn(const void *constants, uint8x16_t x);

TW_INLINE uint8x16x4_t tw_four_vectors(tw_vector_fn *function, const void *constants,
                                       uint8x16x4_t x) {
    return (uint8x16x4_t){{function(constants, x.val[0]), function(constants, x.val[1]),
                           function(constants, x.val[2]), function(constants, x.val[3])}};
}

// The loop for an op that keeps the element size and has so little arithmetic that loads, stores
// and counting matter. `constants` should point to a local copy, which the stores cannot alias, so
// that they stay in registers.
TW_INLINE void tw_unrolled_span(const tw_span *span, size_t element_size, tw_vector_fn *function,
                                const void *constants) {
    enum { UNROLL = 4, STRIDE = UNROLL * sizeof(uint8x16x4_t) };
    const uint8_t *from = (const uint8_t *)span->inputs[0];
    uint8_t *to = (uint8_t *)span->output;
    const size_t bytes = span->groups * TW_GROUP * element_size;
    for (size_t left = bytes / STRIDE; left > 0; left--) {
#pragma GCC unroll 4
        for (int i = 0; i < UNROLL; i++) {
            vst1q_u8_x4(to, tw_four_vectors(function, constants, vld1q_u8_x4(from)));
            TW_STEP(from, TW_QUAD);
            TW_STEP(to, TW_QUAD);
        }
    }
    for (size_t i = 0; i < bytes % STRIDE; i += sizeof(uint8x16_t)) {
        vst1q_u8(to + i, function(constants, vld1q_u8(from + i)));
    }
}
