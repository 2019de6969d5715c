#include "softmax.h"

#include "common/bytes.h"

typedef float element;
typedef float32x4_t vector;

#define repeat vdupq_n_f32
#define larger vmaxq_f32
#define largest vmaxvq_f32
#define divide vmulq_f32

// 2^(n + r) with |r| <= 1/2, times 2^40: that keeps it normal, so that a subnormal result is
// rounded just once. The relative error is under 3.2 * 2^-24.
TW_INLINE vector exponential(vector distance, vector factor) {
    // Minimax for (2^r - 1) / r.
    static const float c[] = {0x1.62e42ap-1F, 0x1.ebf9bcp-3F, 0x1.c6b752p-5F, 0x1.3cea88p-7F,
                              0x1.5bba14p-10F};
    // Adding this rounds to a whole number, and leaves a biased exponent in the low bits.
    const vector shift = repeat(0x1.8p23F + 127 + 40);
    const vector t = larger(distance * factor, repeat(-160)); // which ends as 0
    const vector z = t + shift;
    const vector r = t - (z - shift);
    const vector power = (vector)vshlq_n_u32((uint32x4_t)z, 23);
    const vector r2 = r * r;
    const vector high =
        vfmaq_f32(vfmaq_n_f32(repeat(c[1]), r, c[2]), r2, vfmaq_n_f32(repeat(c[3]), r, c[4]));
    return vfmaq_f32(power, power, vfmaq_f32(r * c[0], r2, high));
}

TW_INLINE float32x4_t add_four(float32x4_t sums, vector a, vector b, vector c, vector d) {
    return sums + ((a + b) + (c + d));
}

TW_INLINE vector invert(float sum) {
    return repeat(1 / sum);
}

#include "rows.h"

const tw_kernel tw_softmax_rows_f32 = {
    .name = "softmax_rows_f32", SOFTMAX_ROWS, .types = TW_TYPE(TW_F32)};
