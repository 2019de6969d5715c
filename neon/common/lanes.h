// Loads and stores float and quantized elements as f32 lanes, with baseline instructions.
// `type` should be a constant, so that each call folds to a few instructions.
//
// A lane holds the element's own value if it is a float, and otherwise its *steps*: the stored
// value less the zero point. So real = scale * steps, and kernels can fold scales together. Stores
// round steps to nearest, ties to even, then add the zero point and saturate, infinities too; NaN
// stores the zero point. Float types ignore `zero_point`, and so does qs16, whose own is 0.
#pragma once

#include "bytes.h"

#include <twincheck/tensor.h>

// A tensor's scale, or 1 for floats.
static inline float tw_scale_of(const tw_tensor *tensor) {
    return tw_type_is_quantized(tensor->type) ? tensor->quantization.scale : 1;
}

// A tensor's zero point in the form that loads and stores take.
TW_INLINE int16x8_t tw_zero_point_of(const tw_tensor *tensor) {
    const bool quantized = tw_type_is_quantized(tensor->type);
    return vdupq_n_s16((int16_t)(quantized ? tensor->quantization.zero_point : 0));
}

// The steps of the first eight quantized elements in a register.
TW_INLINE int16x8_t tw_widen_steps(tw_type type, uint8x16_t raw, int16x8_t zero_point) {
    if (type == TW_QS16) {
        return vreinterpretq_s16_u8(raw);
    }
    const int8x8_t narrow = vmovn_s16(zero_point);
    if (type == TW_QS8) {
        return vsubl_s8(vreinterpret_s8_u8(vget_low_u8(raw)), narrow);
    }
    return vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(raw), vreinterpret_u8_s8(narrow)));
}

// Eight whole steps as qu8 or qs8 elements.
TW_INLINE uint8x8_t tw_narrow_steps(tw_type type, int16x8_t steps, int16x8_t zero_point) {
    const int16x8_t stored = vqaddq_s16(steps, zero_point);
    return type == TW_QU8 ? vqmovun_s16(stored) : vreinterpret_u8_s8(vqmovn_s16(stored));
}

// Rounds to whole steps. Saturating to 16 bits first loses nothing: no type is wider.
TW_INLINE int16x8_t tw_round_steps(float32x4_t low, float32x4_t high) {
    return vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(low)), vcvtnq_s32_f32(high));
}

// A bf16 is the upper half of an f32.
TW_INLINE float32x4x2_t tw_widen_bf16(uint16x8_t halves) {
    return (float32x4x2_t){{vreinterpretq_f32_u32(vshll_n_u16(vget_low_u16(halves), 16)),
                            vreinterpretq_f32_u32(vshll_high_n_u16(halves, 16))}};
}

// To nearest, ties to even. A NaN is made quiet and not rounded, which could carry it into a
// number.
TW_INLINE uint16x8_t tw_round_to_bf16(float32x4_t low, float32x4_t high) {
    const uint16x8_t kept = vuzp2q_u16(vreinterpretq_u16_f32(low), vreinterpretq_u16_f32(high));
    const uint16x8_t lost = vuzp1q_u16(vreinterpretq_u16_f32(low), vreinterpretq_u16_f32(high));
    const uint16x8_t odd = vandq_u16(kept, vdupq_n_u16(1));
    const uint16x8_t rounds_up = vcgtq_u16(vorrq_u16(lost, odd), vdupq_n_u16(0x8000));
    const uint16x8_t is_number = vuzp1q_u16(vreinterpretq_u16_u32(vceqq_f32(low, low)),
                                            vreinterpretq_u16_u32(vceqq_f32(high, high)));
    return vbslq_u16(is_number, vsubq_u16(kept, rounds_up), vorrq_u16(kept, vdupq_n_u16(0x40)));
}

// The first eight elements in a register, of any type but f32.
TW_INLINE float32x4x2_t tw_unpack8(tw_type type, uint8x16_t raw, int16x8_t zero_point) {
    if (type == TW_BF16) {
        return tw_widen_bf16(vreinterpretq_u16_u8(raw));
    }
    if (type == TW_F16) {
        const float16x8_t halves = vreinterpretq_f16_u8(raw);
        return (float32x4x2_t){{vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)}};
    }
    const int16x8_t steps = tw_widen_steps(type, raw, zero_point);
    return (float32x4x2_t){
        {vcvtq_f32_s32(vmovl_s16(vget_low_s16(steps))), vcvtq_f32_s32(vmovl_high_s16(steps))}};
}

// The inverse of tw_unpack8.
TW_INLINE uint8x16_t tw_pack8(tw_type type, float32x4x2_t x, int16x8_t zero_point) {
    if (type == TW_BF16) {
        return vreinterpretq_u8_u16(tw_round_to_bf16(x.val[0], x.val[1]));
    }
    if (type == TW_F16) {
        return vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(x.val[0]), x.val[1]));
    }
    const int16x8_t steps = tw_round_steps(x.val[0], x.val[1]);
    if (type == TW_QS16) {
        return vreinterpretq_u8_s16(steps);
    }
    return vcombine_u8(tw_narrow_steps(type, steps, zero_point), vdup_n_u8(0));
}

// The first four elements in a register.
TW_INLINE float32x4_t tw_unpack4(tw_type type, uint8x16_t raw, int16x8_t zero_point) {
    return type == TW_F32 ? vreinterpretq_f32_u8(raw) : tw_unpack8(type, raw, zero_point).val[0];
}

// The inverse of tw_unpack4.
TW_INLINE uint8x16_t tw_pack4(tw_type type, float32x4_t x, int16x8_t zero_point) {
    return type == TW_F32 ? vreinterpretq_u8_f32(x)
                          : tw_pack8(type, (float32x4x2_t){{x, x}}, zero_point);
}

// Four contiguous elements.
TW_INLINE float32x4_t tw_load4(tw_type type, const void *from, int16x8_t zero_point) {
    const size_t size = 4 * tw_type_size(type);
    return tw_unpack4(type, size == 16 ? vld1q_u8(from) : tw_load_bytes(from, size), zero_point);
}

TW_INLINE void tw_store8(tw_type type, void *to, float32x4x2_t x, int16x8_t zero_point) {
    if (type == TW_F32) {
        vst1q_f32(to, x.val[0]);
        vst1q_f32((float *)to + 4, x.val[1]);
    } else if (tw_type_size(type) == 2) {
        vst1q_u8(to, tw_pack8(type, x, zero_point));
    } else {
        vst1_u8(to, vget_low_u8(tw_pack8(type, x, zero_point)));
    }
}
