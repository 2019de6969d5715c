// Widening multiply-adds of s16. Also serves qu8 and qs8, widened and less their zero point.
#include "sums_integer.h"

enum { PIXEL_BYTES = 32, RUN = 1 };

#define TERM_TIMES(sum, weights, vector, words, term)                                              \
    ((vector) % 2 == 0 ? vmlal_laneq_s16(sum, vget_low_s16(weights), words, term)                  \
                       : vmlal_high_laneq_s16(sum, weights, words, term))

// The weights are two registers for each of a word's two terms.
#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    TERM_TIMES(TERM_TIMES(sum, vreinterpretq_s16_u8((weights).val[(vector) / 2]), vector,          \
                          vreinterpretq_s16_u8(words), 2 * (lane)),                                \
               vreinterpretq_s16_u8((weights).val[2 + (vector) / 2]), vector,                      \
               vreinterpretq_s16_u8(words), 2 * (lane) + 1)

TW_INLINE sum_vector pixel_times(sum_vector sum, uint8x16x4_t values, uint8x16x4_t weights,
                                 size_t vector) {
    const int16x8_t x = vreinterpretq_s16_u8(values.val[vector / 2]);
    const int16x8_t w = vreinterpretq_s16_u8(weights.val[vector / 2]);
    return vector % 2 == 0 ? vmlal_s16(sum, vget_low_s16(x), vget_low_s16(w))
                           : vmlal_high_s16(sum, x, w);
}

#include "filter.h"
#include "multiply.h"

const tw_method tw_method_s16 = {
    .element_size = 2,
    .run = RUN,
    .granule = WORD,
    .multiply = multiply,
    .filter = filter,
    .filter_3x3 = filter_3x3,
};
