// FMLAL: f16 operands and f32 sums, so nothing is widened first and the weights take half the room.
#include "sums_float.h"

typedef float16x8_t row_words;
typedef float16x8x4_t panel_weights; // two registers for each of a word's two terms

TW_INLINE row_words as_words(uint8x16_t bytes) {
    return vreinterpretq_f16_u8(bytes);
}

TW_INLINE panel_weights load_weights(const char *from) {
    return vld1q_f16_x4((const float16_t *)from);
}

#define TERM_TIMES(sum, weights, vector, words, term)                                              \
    ((vector) % 2 == 0 ? vfmlalq_laneq_low_f16(sum, weights, words, term)                          \
                       : vfmlalq_laneq_high_f16(sum, weights, words, term))

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    TERM_TIMES(TERM_TIMES(sum, (weights).val[(vector) / 2], vector, words, 2 * (lane)),            \
               (weights).val[2 + (vector) / 2], vector, words, 2 * (lane) + 1)

#include "multiply.h"

const tw_method tw_method_f16_fp16fml = {
    .element_size = 2, .run = 1, .granule = WORD, .multiply = multiply};
