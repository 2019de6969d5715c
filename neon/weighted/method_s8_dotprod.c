// SDOT: four terms of each of four channels in one instruction.
#include "sums_integer.h"

enum { PIXEL_BYTES = 64, RUN = 4 };

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    vdotq_laneq_s32(sum, vreinterpretq_s8_u8((weights).val[vector]), vreinterpretq_s8_u8(words),   \
                    lane)

TW_INLINE sum_vector pixel_times(sum_vector sum, uint8x16x4_t values, uint8x16x4_t weights,
                                 size_t vector) {
    return vdotq_s32(sum, vreinterpretq_s8_u8(values.val[vector]),
                     vreinterpretq_s8_u8(weights.val[vector]));
}

#include "filter.h"
#include "multiply.h"

const tw_method tw_method_s8_dotprod = {
    .element_size = 1,
    .run = RUN,
    .granule = WORD,
    .multiply = multiply,
    .filter = filter,
    .filter_3x3 = filter_3x3,
};
