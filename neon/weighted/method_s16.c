// Widening multiply-adds of s16. Also serves qu8 and qs8, widened and less their zero point.
#include "sums_integer.h"

enum { RUN = 1 };

typedef int16x8_t row_words;
typedef int16x8x4_t panel_weights; // two registers for each of a word's two terms
typedef int16x8x2_t pixel;

TW_INLINE row_words as_words(uint8x16_t bytes) {
    return vreinterpretq_s16_u8(bytes);
}

TW_INLINE panel_weights load_weights(const char *from) {
    return vld1q_s16_x4((const int16_t *)from);
}

#define TERM_TIMES(sum, weights, vector, words, term)                                              \
    ((vector) % 2 == 0 ? vmlal_laneq_s16(sum, vget_low_s16(weights), words, term)                  \
                       : vmlal_high_laneq_s16(sum, weights, words, term))

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    TERM_TIMES(TERM_TIMES(sum, (weights).val[(vector) / 2], vector, words, 2 * (lane)),            \
               (weights).val[2 + (vector) / 2], vector, words, 2 * (lane) + 1)

TW_INLINE pixel load_pixel(const char *from) {
    return vld1q_s16_x2((const int16_t *)from);
}

TW_INLINE sum_vector pixel_times(sum_vector sum, pixel values, pixel weights, size_t vector) {
    const int16x8_t x = values.val[vector / 2];
    const int16x8_t w = weights.val[vector / 2];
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
