// BFDOT: two terms of four channels in one instruction. Each step rounds to odd and flushes.
#include "sums_float.h"

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    vbfdotq_laneq_f32(sum, vreinterpretq_bf16_u8((weights).val[vector]),                           \
                      vreinterpretq_bf16_u8(words), lane)

#include "multiply.h"

const tw_method tw_method_bf16_bfdot = {
    .element_size = 2, .run = 2, .granule = WORD, .multiply = multiply};
