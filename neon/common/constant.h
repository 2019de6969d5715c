// Encodes the real numbers among an op's parameters as stored values, at configure time.
#pragma once

#include "lanes.h"
#include "quantize.h"

// A vector full of the stored value nearest to a float32, or to any s32.
static inline uint8x16_t tw_repeat_real(double value, const tw_tensor *tensor) {
    switch (tensor->type) {
    case TW_S32:
        return vreinterpretq_u8_s32(vdupq_n_s32((int32_t)value));
    case TW_F32:
        return vreinterpretq_u8_f32(vdupq_n_f32((float)value));
    case TW_F16: {
        const float16x4_t halves = vcvt_f16_f32(vdupq_n_f32((float)value));
        return vreinterpretq_u8_f16(vcombine_f16(halves, halves));
    }
    case TW_BF16:
        return tw_pack4(TW_BF16, vdupq_n_f32((float)value), vdupq_n_s16(0));
    case TW_QS16:
        return vreinterpretq_u8_s16(vdupq_n_s16((int16_t)tw_quantize((float)value, tensor)));
    default:
        return vdupq_n_u8((uint8_t)tw_quantize((float)value, tensor));
    }
}
