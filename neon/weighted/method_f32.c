// Fused multiply-adds in f32. Also serves f16 and bf16, widened.
#include "sums_float.h"

enum { PIXEL_BYTES = 64, RUN = 1 };

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    vfmaq_laneq_f32(sum, vreinterpretq_f32_u8((weights).val[vector]), vreinterpretq_f32_u8(words), \
                    lane)

TW_INLINE sum_vector pixel_times(sum_vector sum, uint8x16x4_t values, uint8x16x4_t weights,
                                 size_t vector) {
    return vfmaq_f32(sum, vreinterpretq_f32_u8(values.val[vector]),
                     vreinterpretq_f32_u8(weights.val[vector]));
}

#include "filter.h"
#include "multiply.h"

const tw_method tw_method_f32 = {
    .element_size = 4,
    .run = RUN,
    .granule = WORD,
    .multiply = multiply,
    .filter = filter,
    .filter_3x3 = filter_3x3,
};
