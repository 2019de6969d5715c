// FMLAL: f16 operands and f32 sums, so nothing is widened first and the weights take half the room.
#include "sums_float.h"

#define TERM_TIMES(sum, weights, vector, words, term)                                              \
    ((vector) % 2 == 0 ? vfmlalq_laneq_low_f16(sum, weights, words, term)                          \
                       : vfmlalq_laneq_high_f16(sum, weights, words, term))

// The weights are two registers for each of a word's two terms.
#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    TERM_TIMES(TERM_TIMES(sum, vreinterpretq_f16_u8((weights).val[(vector) / 2]), vector,          \
                          vreinterpretq_f16_u8(words), 2 * (lane)),                                \
               vreinterpretq_f16_u8((weights).val[2 + (vector) / 2]), vector,                      \
               vreinterpretq_f16_u8(words), 2 * (lane) + 1)

#include "multiply.h"

const tw_method tw_method_f16_fp16fml = {
    .element_size = 2, .run = 1, .granule = WORD, .multiply = multiply};
