// Exponentials in f16, hence math=f16. Their sum is in f32.
#include "softmax.h"

#include "common/bytes.h"

typedef float16_t element;
typedef float16x8_t vector;

#define repeat vdupq_n_f16
#define larger vmaxq_f16
#define largest vmaxvq_f16

// 2^(n + r) with |r| <= 1/2, times 2^13: four of those still add up in f16, and none that matters
// is subnormal. The relative error is under 1.7 * 2^-11.
TW_INLINE vector exponential(vector distance, vector factor) {
    // Adding this rounds to a whole number, and leaves a biased exponent in the low bits.
    const vector shift = repeat(0x1.8p10F + 15 + 13);
    const vector t = larger(distance * factor, repeat(-15 - 13)); // whose power is 0
    const vector z = t + shift;
    const vector r = t - (z - shift);
    const vector power = (vector)vshlq_n_u16((uint16x8_t)z, 10);
    // Minimax for (2^r - 1) / r.
    const vector high = vfmaq_f16(repeat(0x1.fp-3F), r, repeat(0x1.c2cp-5F));
    return vfmaq_f16(power, power, r * vfmaq_f16(repeat(0x1.63p-1F), r, high));
}

TW_INLINE float32x4_t add_four(float32x4_t sums, vector a, vector b, vector c, vector d) {
    const vector four = (a + b) + (c + d);
    return sums + (vcvt_f32_f16(vget_low_f16(four)) + vcvt_high_f32_f16(four));
}

// The inverse itself would be subnormal, so it comes as two factors.
TW_INLINE vector invert(float sum) {
    return repeat((element)(0x1p14F / sum));
}

TW_INLINE vector divide(vector e, vector inverse) {
    return e * inverse * repeat(0x1p-14F);
}

#include "rows.h"

const tw_kernel tw_softmax_rows_f16_fp16 = {
    .name = "softmax_rows_f16_fp16",
    SOFTMAX_ROWS,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .contract = {.math = TW_MATH_F16},
};
