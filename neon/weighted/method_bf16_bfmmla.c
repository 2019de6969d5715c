// BFMMLA: four terms of two rows and two channels in one instruction. It rounds as BFDOT does.
#include "sums_float.h"

TW_INLINE sum_vector block_times(sum_vector sum, int8x16_t rows, int8x16_t channels) {
    return vbfmmlaq_f32(sum, vreinterpretq_bf16_s8(rows), vreinterpretq_bf16_s8(channels));
}

#include "multiply_pairs.h"

const tw_method tw_method_bf16_bfmmla = {
    .element_size = 2, .run = RUN_BYTES / 2, .granule = RUN_BYTES, .multiply = multiply};
