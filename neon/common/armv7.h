// The AArch64 intrinsics that the kernels use and ARMv7-A lacks, made of those that every core with
// NEON has. The build for ARMv7 includes this ahead of each source. Where one differs from its
// namesake, its comment says how; beyond that, arithmetic on f32 lanes flushes subnormals.
// Macros may evaluate a vector argument twice.
#pragma once

#include "specialize.h"

#include <arm_neon.h>

// clang-format off

// Widening the high half, and narrowing into it.
#define vmovl_high_u8(x) vmovl_u8(vget_high_u8(x))
#define vmovl_high_s8(x) vmovl_s8(vget_high_s8(x))
#define vmovl_high_s16(x) vmovl_s16(vget_high_s16(x))
#define vshll_high_n_u16(x, n) vshll_n_u16(vget_high_u16(x), n)
#define vaddw_high_s32(sum, x) vaddw_s32(sum, vget_high_s32(x))
#define vsubl_high_u8(a, b) vsubl_u8(vget_high_u8(a), vget_high_u8(b))
#define vsubl_high_s8(a, b) vsubl_s8(vget_high_s8(a), vget_high_s8(b))
#define vsubl_high_u16(a, b) vsubl_u16(vget_high_u16(a), vget_high_u16(b))
#define vsubl_high_s16(a, b) vsubl_s16(vget_high_s16(a), vget_high_s16(b))
#define vmull_high_s16(a, b) vmull_s16(vget_high_s16(a), vget_high_s16(b))
#define vmull_high_lane_s16(a, b, lane) vmull_lane_s16(vget_high_s16(a), b, lane)
#define vmlal_high_lane_s16(sum, a, b, lane) vmlal_lane_s16(sum, vget_high_s16(a), b, lane)
#define vqmovn_high_s16(low, x) vcombine_s8(low, vqmovn_s16(x))
#define vqmovn_high_s32(low, x) vcombine_s16(low, vqmovn_s32(x))
#define vqmovun_high_s16(low, x) vcombine_u8(low, vqmovun_s16(x))
#define vrshrn_high_n_s16(low, x, n) vcombine_s8(low, vrshrn_n_s16(x, n))
#define vqrshrn_high_n_s32(low, x, n) vcombine_s16(low, vqrshrn_n_s32(x, n))

// Permutes. One instruction gives both results here.
#define vzip1q_u8(a, b) vzipq_u8(a, b).val[0]
#define vzip2q_u8(a, b) vzipq_u8(a, b).val[1]
#define vzip1q_u16(a, b) vzipq_u16(a, b).val[0]
#define vzip2q_u16(a, b) vzipq_u16(a, b).val[1]
#define vzip1q_u32(a, b) vzipq_u32(a, b).val[0]
#define vzip2q_u32(a, b) vzipq_u32(a, b).val[1]
#define vzip1q_u64(a, b) vcombine_u64(vget_low_u64(a), vget_low_u64(b))
#define vzip2q_u64(a, b) vcombine_u64(vget_high_u64(a), vget_high_u64(b))
#define vuzp1q_u8(a, b) vuzpq_u8(a, b).val[0]
#define vuzp2q_u8(a, b) vuzpq_u8(a, b).val[1]
#define vuzp1q_u16(a, b) vuzpq_u16(a, b).val[0]
#define vuzp2q_u16(a, b) vuzpq_u16(a, b).val[1]
#define vuzp1q_u32(a, b) vuzpq_u32(a, b).val[0]
#define vuzp2q_u32(a, b) vuzpq_u32(a, b).val[1]
#define vuzp1q_f32(a, b) vuzpq_f32(a, b).val[0]
#define vuzp2q_f32(a, b) vuzpq_f32(a, b).val[1]
#define vuzp1q_u64 vzip1q_u64
#define vuzp2q_u64 vzip2q_u64
#define vdupq_laneq_u8(x, lane) vdupq_lane_u8((lane) < 8 ? vget_low_u8(x) : vget_high_u8(x), (lane) % 8)

// Pairwise instructions take half a vector on each side.
#define TW_FOLD(pairwise, type, x) pairwise(vget_low_##type(x), vget_high_##type(x))
#define TW_PAIRS(pairwise, type, a, b) vcombine_##type(TW_FOLD(pairwise, type, a), TW_FOLD(pairwise, type, b))
#define vpaddq_s16(a, b) TW_PAIRS(vpadd_s16, s16, a, b)
#define vpaddq_s32(a, b) TW_PAIRS(vpadd_s32, s32, a, b)
#define vpaddq_f32(a, b) TW_PAIRS(vpadd_f32, f32, a, b)
#define vpmaxq_u8(a, b) TW_PAIRS(vpmax_u8, u8, a, b)
#define vpmaxq_s8(a, b) TW_PAIRS(vpmax_s8, s8, a, b)
#define vpmaxq_s16(a, b) TW_PAIRS(vpmax_s16, s16, a, b)
#define vpmaxq_f32(a, b) TW_PAIRS(vpmax_f32, f32, a, b)
#define vpmaxnmq_f32(a, b) vmaxnmq_f32(vuzp1q_f32(a, b), vuzp2q_f32(a, b))

#define vcltzq_s16(x) vcltq_s16(x, vdupq_n_s16(0))
#define vcltzq_f32(x) vcltq_f32(x, vdupq_n_f32(0))

// Compilers declare some of the rest, for later cores.
#undef vld1q_u8_x2
#undef vld1q_u8_x4
#undef vld1q_s16_x2
#undef vld1q_s32_x4
#undef vld1q_f32_x4
#undef vst1q_u8_x2
#undef vst1q_u8_x4
#undef vst1q_f32_x4
#define vld1q_u8_x2 tw_ld1_u8_x2
#define vld1q_u8_x4 tw_ld1_u8_x4
#define vld1q_s16_x2 tw_ld1_s16_x2
#define vld1q_s32_x4 tw_ld1_s32_x4
#define vld1q_f32_x4 tw_ld1_f32_x4
#define vst1q_u8_x2 tw_st1_u8_x2
#define vst1q_u8_x4 tw_st1_u8_x4
#define vst1q_f32_x4 tw_st1_f32_x4
#define vrndmq_f32 tw_frintm
#define vcvtnq_s32_f32 tw_fcvtns
#define vcvt_f32_f16 tw_fcvtl
#define vcvt_f16_f32 tw_fcvtn
#define vcvt_high_f32_f16(x) vcvt_f32_f16(vget_high_f16(x))
#define vcvt_high_f16_f32(low, x) vcombine_f16(low, vcvt_f16_f32(x))

// These round the product: Cortex-A9 has no fused multiply-add.
#define vfmaq_f32 vmlaq_f32
#define vfmsq_f32 vmlsq_f32
#define vfmaq_n_f32 vmlaq_n_f32

// These pass over signalling NaNs too.
#define TW_NUMBER_OR(a, b) vbslq_f32(vceqq_f32(a, a), a, b)
#define vmaxnmq_f32(a, b) vmaxq_f32(TW_NUMBER_OR(a, b), TW_NUMBER_OR(b, a))
#define vminnmq_f32(a, b) vminq_f32(TW_NUMBER_OR(a, b), TW_NUMBER_OR(b, a))

// clang-format on

// Loads and stores of several vectors, one at a time.
#define TW_DEFINE_LOAD(name, vectors, element, load)                                               \
    TW_INLINE vectors name(const element *from) {                                                  \
        vectors x;                                                                                 \
        TW_UNROLLED for (size_t i = 0; i < sizeof x / TW_VECTOR; i++) {                            \
            x.val[i] = load(from + i * TW_VECTOR / sizeof *from);                                  \
        }                                                                                          \
        return x;                                                                                  \
    }
#define TW_DEFINE_STORE(name, vectors, element, store)                                             \
    TW_INLINE void name(element to[], vectors x) {                                                 \
        TW_UNROLLED for (size_t i = 0; i < sizeof x / TW_VECTOR; i++) {                            \
            store(to + i * TW_VECTOR / sizeof *to, x.val[i]);                                      \
        }                                                                                          \
    }

TW_DEFINE_LOAD(tw_ld1_u8_x2, uint8x16x2_t, uint8_t, vld1q_u8)
TW_DEFINE_LOAD(tw_ld1_u8_x4, uint8x16x4_t, uint8_t, vld1q_u8)
TW_DEFINE_LOAD(tw_ld1_s16_x2, int16x8x2_t, int16_t, vld1q_s16)
TW_DEFINE_LOAD(tw_ld1_s32_x4, int32x4x4_t, int32_t, vld1q_s32)
TW_DEFINE_LOAD(tw_ld1_f32_x4, float32x4x4_t, float, vld1q_f32)
TW_DEFINE_STORE(tw_st1_u8_x2, uint8x16x2_t, uint8_t, vst1q_u8)
TW_DEFINE_STORE(tw_st1_u8_x4, uint8x16x4_t, uint8_t, vst1q_u8)
TW_DEFINE_STORE(tw_st1_f32_x4, float32x4x4_t, float, vst1q_f32)

TW_INLINE void vst4q_u64(uint64_t *to, uint64x2x4_t x) {
    const uint8x16x4_t rows = {
        {(uint8x16_t)vzip1q_u64(x.val[0], x.val[1]), (uint8x16_t)vzip1q_u64(x.val[2], x.val[3]),
         (uint8x16_t)vzip2q_u64(x.val[0], x.val[1]), (uint8x16_t)vzip2q_u64(x.val[2], x.val[3])}};
    vst1q_u8_x4((uint8_t *)to, rows);
}

// A table holds at most two vectors, and a lookup gives half of one.
TW_INLINE uint8x16_t vqtbx2q_u8(uint8x16_t otherwise, uint8x16x2_t table, uint8x16_t index) {
    const uint8x8x4_t halves = {{vget_low_u8(table.val[0]), vget_high_u8(table.val[0]),
                                 vget_low_u8(table.val[1]), vget_high_u8(table.val[1])}};
    return vcombine_u8(vtbx4_u8(vget_low_u8(otherwise), halves, vget_low_u8(index)),
                       vtbx4_u8(vget_high_u8(otherwise), halves, vget_high_u8(index)));
}

TW_INLINE uint8x16_t vqtbx4q_u8(uint8x16_t otherwise, uint8x16x4_t table, uint8x16_t index) {
    const uint8x16_t y = vqtbx2q_u8(otherwise, (uint8x16x2_t){{table.val[0], table.val[1]}}, index);
    return vqtbx2q_u8(y, (uint8x16x2_t){{table.val[2], table.val[3]}},
                      vsubq_u8(index, vdupq_n_u8(32)));
}

#define vqtbl1q_u8(table, index) vqtbl2q_u8(((uint8x16x2_t){{table, vdupq_n_u8(0)}}), index)
#define vqtbl2q_u8(table, index) vqtbx2q_u8(vdupq_n_u8(0), table, index)
#define vqtbl4q_u8(table, index) vqtbx4q_u8(vdupq_n_u8(0), table, index)

TW_INLINE uint8_t vmaxvq_u8(uint8x16_t x) {
    uint8x8_t most = TW_FOLD(vpmax_u8, u8, x);
    for (int lanes = 8; lanes > 1; lanes /= 2) {
        most = vpmax_u8(most, most);
    }
    return vget_lane_u8(most, 0);
}

TW_INLINE float vmaxvq_f32(float32x4_t x) {
    const float32x2_t two = TW_FOLD(vpmax_f32, f32, x);
    return vget_lane_f32(vpmax_f32(two, two), 0);
}

TW_INLINE float vaddvq_f32(float32x4_t x) {
    const float32x2_t two = TW_FOLD(vpadd_f32, f32, x);
    return vget_lane_f32(vpadd_f32(two, two), 0);
}

TW_INLINE float32x4_t tw_with_sign_of(float32x4_t sign, float32x4_t magnitude) {
    return vbslq_f32(vdupq_n_u32(0x80000000), sign, magnitude);
}

// From 2^23 up every float is whole. Bits are compared, so that a subnormal is not taken for 0.
TW_INLINE float32x4_t tw_frintm(float32x4_t x) {
    const float32x4_t cut = tw_with_sign_of(x, vcvtq_f32_s32(vcvtq_s32_f32(x)));
    const uint32x4_t rose =
        vbicq_u32(vcltq_s32((int32x4_t)x, vdupq_n_s32(0)), vceqq_s32((int32x4_t)x, (int32x4_t)cut));
    const float32x4_t floored = vbslq_f32(rose, vsubq_f32(cut, vdupq_n_f32(1)), cut);
    return vbslq_f32(vcaltq_f32(x, vdupq_n_f32(0x1p23F)), floored, x);
}

// Conversion truncates, but a sum with 2^23 rounds to a whole number, ties to even.
TW_INLINE int32x4_t tw_fcvtns(float32x4_t x) {
    const float32x4_t shift = tw_with_sign_of(x, vdupq_n_f32(0x1p23F));
    const float32x4_t whole = vsubq_f32(vaddq_f32(x, shift), shift);
    return vcvtq_s32_f32(vbslq_f32(vcaltq_f32(x, shift), whole, x));
}

// For a finite `a` and a divisor from 2^-125 to 2^125. The last step corrects the quotient by its
// remainder, to within 2 * 2^-24, relative; or 4 * 2^-24, where that step is flushed.
TW_INLINE float32x4_t vdivq_f32(float32x4_t a, float32x4_t b) {
    float32x4_t inverse = vrecpeq_f32(b);
    inverse = vmulq_f32(inverse, vrecpsq_f32(b, inverse));
    inverse = vmulq_f32(inverse, vrecpsq_f32(b, inverse));
    const float32x4_t quotient = vmulq_f32(a, inverse);
    return vmlaq_f32(quotient, vmlsq_f32(a, quotient, b), inverse);
}

// Within 3 * 2^-24, relative: two Newton steps, of which the second is on the root itself.
TW_INLINE float32x4_t vsqrtq_f32(float32x4_t x) {
    float32x4_t inverse = vrsqrteq_f32(x);
    inverse = vmulq_f32(inverse, vrsqrtsq_f32(vmulq_f32(x, inverse), inverse));
    const float32x4_t root = vmulq_f32(x, inverse);
    const uint32x4_t is_own_root =
        vorrq_u32(vceqq_f32(x, vdupq_n_f32(0)), vceqq_f32(x, vdupq_n_f32(__builtin_inff())));
    return vbslq_f32(is_own_root, x, vmulq_f32(root, vrsqrtsq_f32(root, inverse)));
}

#define vsqrt_f32(x) vget_low_f32(vsqrtq_f32(vcombine_f32(x, x)))

// The instructions for half precision are optional, so these two move the fields. A subnormal f16
// is its bits times 2^-24.
enum { TW_F16_REBIAS = (127 - 15) << 23, TW_F16_LEAST_NORMAL = 0x400, TW_F16_INFINITY = 0x7c00 };

TW_INLINE float32x4_t tw_fcvtl(float16x4_t x) {
    const uint32x4_t magnitude = vandq_u32(vmovl_u16((uint16x4_t)x), vdupq_n_u32(0x7fff));
    const uint32x4_t normal = vaddq_u32(vshlq_n_u32(magnitude, 13), vdupq_n_u32(TW_F16_REBIAS));
    const uint32x4_t not_finite = vcgeq_u32(magnitude, vdupq_n_u32(TW_F16_INFINITY));
    const uint32x4_t large = vorrq_u32(normal, vshlq_n_u32(not_finite, 23));
    const float32x4_t y = vbslq_f32(vcltq_u32(magnitude, vdupq_n_u32(TW_F16_LEAST_NORMAL)),
                                    vcvtq_n_f32_u32(magnitude, 24), (float32x4_t)large);
    return tw_with_sign_of((float32x4_t)vshll_n_u16((uint16x4_t)x, 16), y);
}

// The last bit of a sum with 0.5 is worth 2^-24, so that addition rounds a subnormal result.
TW_INLINE float16x4_t tw_fcvtn(float32x4_t x) {
    const uint32x4_t magnitude = (uint32x4_t)vabsq_f32(x);
    const uint32x4_t odd = vandq_u32(vshrq_n_u32(magnitude, 13), vdupq_n_u32(1));
    const uint32x4_t raised =
        vaddq_u32(magnitude, vaddq_u32(odd, vdupq_n_u32(0xfffU - TW_F16_REBIAS)));
    const uint32x4_t normal = vminq_u32(vshrq_n_u32(raised, 13), vdupq_n_u32(TW_F16_INFINITY));
    const uint32x4_t subnormal = (uint32x4_t)vaddq_f32(vabsq_f32(x), vdupq_n_f32(0.5F));
    const uint32x4_t number = vbslq_u32(vcaltq_f32(x, vdupq_n_f32(0x1p-14F)), subnormal, normal);
    const uint16x4_t bits = vmovn_u32(vbslq_u32(vceqq_f32(x, x), number, vdupq_n_u32(0x7e00)));
    return (float16x4_t)vbsl_u16(vdup_n_u16(0x8000), vshrn_n_u32((uint32x4_t)x, 16), bits);
}
