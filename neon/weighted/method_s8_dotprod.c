// SDOT: four terms of each of four channels in one instruction.
#include "sums_integer.h"

enum { RUN = 4 };

typedef int8x16_t row_words;
typedef int8x16x4_t panel_weights;
typedef int8x16x4_t pixel;

TW_INLINE row_words as_words(uint8x16_t bytes) {
    return vreinterpretq_s8_u8(bytes);
}

TW_INLINE panel_weights load_weights(const char *from) {
    return vld1q_s8_x4((const int8_t *)from);
}

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    vdotq_laneq_s32(sum, (weights).val[vector], words, lane)

TW_INLINE pixel load_pixel(const char *from) {
    return vld1q_s8_x4((const int8_t *)from);
}

TW_INLINE sum_vector pixel_times(sum_vector sum, pixel values, pixel weights, size_t vector) {
    return vdotq_s32(sum, values.val[vector], weights.val[vector]);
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
