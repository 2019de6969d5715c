// Fused multiply-adds in f32. Also serves f16, widened.
#include "sums_float.h"

enum { RUN = 1 };

typedef float32x4_t row_words;
typedef float32x4x4_t panel_weights;
typedef float32x4x4_t pixel;

TW_INLINE row_words as_words(uint8x16_t bytes) {
    return vreinterpretq_f32_u8(bytes);
}

TW_INLINE panel_weights load_weights(const char *from) {
    return vld1q_f32_x4((const float *)from);
}

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    vfmaq_laneq_f32(sum, (weights).val[vector], words, lane)

TW_INLINE pixel load_pixel(const char *from) {
    return vld1q_f32_x4((const float *)from);
}

TW_INLINE sum_vector pixel_times(sum_vector sum, pixel values, pixel weights, size_t vector) {
    return vfmaq_f32(sum, values.val[vector], weights.val[vector]);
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
