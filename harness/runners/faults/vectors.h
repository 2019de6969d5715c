// Vector helpers for the fault sets of AArch64, which share no code with the library's kernels.
#pragma once

#include <arm_neon.h>
#include <math.h>
#include <string.h>
#include <twincheck/tensor.h>

// Up to 16 bytes. The other lanes are 0.
static inline uint8x16_t tw_read_bytes(const void *from, size_t size) {
    if (size == 16) {
        return vld1q_u8(from);
    }
    uint8_t lanes[16] = {0};
    memcpy(lanes, from, size);
    return vld1q_u8(lanes);
}

static inline void tw_write_bytes(void *to, uint8x16_t x, size_t size) {
    if (size == 16) {
        vst1q_u8(to, x);
    } else {
        memcpy(to, &x, size);
    }
}

// Up to four elements.
static inline float32x4_t tw_read_f32(const void *from, size_t count) {
    return vreinterpretq_f32_u8(tw_read_bytes(from, 4 * count));
}

static inline void tw_write_f32(void *to, float32x4_t x, size_t count) {
    tw_write_bytes(to, vreinterpretq_u8_f32(x), 4 * count);
}

static inline float32x4_t tw_read_f16(const void *from, size_t count) {
    return vcvt_f32_f16(vreinterpret_f16_u8(vget_low_u8(tw_read_bytes(from, 2 * count))));
}

static inline void tw_write_f16(void *to, float32x4_t x, size_t count) {
    const float16x4_t halves = vcvt_f16_f32(x);
    memcpy(to, &halves, 2 * count);
}

// What is left of a value that was kept in half precision.
static inline float32x4_t tw_through_f16(float32x4_t x) {
    return vcvt_f32_f16(vcvt_f16_f32(x));
}

// Up to four stored values of a quantized type.
static inline int32x4_t tw_read_stored(tw_type type, const void *from, size_t count) {
    const uint8x8_t raw = vget_low_u8(tw_read_bytes(from, count * tw_type_size(type)));
    if (type == TW_QS16) {
        return vmovl_s16(vreinterpret_s16_u8(raw));
    }
    const int16x8_t wide =
        type == TW_QS8 ? vmovl_s8(vreinterpret_s8_u8(raw)) : vreinterpretq_s16_u16(vmovl_u8(raw));
    return vmovl_s16(vget_low_s16(wide));
}

// Saturates to the type.
static inline void tw_write_stored(tw_type type, void *to, int32x4_t x, size_t count) {
    const int16x8_t wide = vcombine_s16(vqmovn_s32(x), vdup_n_s16(0));
    const uint8x8_t narrow =
        type == TW_QS8 ? vreinterpret_u8_s8(vqmovn_s16(wide)) : vqmovun_s16(wide);
    memcpy(to, type == TW_QS16 ? (const void *)&wide : &narrow, count * tw_type_size(type));
}

// Rounds results, given in units of the output's scale, and adds the zero point.
static inline void tw_write_steps(const tw_tensor *output, void *to, float32x4_t steps,
                                  size_t count) {
    const int32x4_t zero_point = vdupq_n_s32(output->quantization.zero_point);
    tw_write_stored(output->type, to, vqaddq_s32(vcvtnq_s32_f32(steps), zero_point), count);
}

// Clamps results that are given in units of `scale`.
static inline float32x4_t tw_clamp_lanes(float32x4_t x, const float bounds[2], float scale) {
    return vminq_f32(vmaxq_f32(x, vdupq_n_f32(bounds[0] / scale)), vdupq_n_f32(bounds[1] / scale));
}
