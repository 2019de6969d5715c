// SMMLA: eight terms of two rows and two channels in one instruction.
#include "sums_integer.h"

TW_INLINE sum_vector block_times(sum_vector sum, int8x16_t rows, int8x16_t channels) {
    return vmmlaq_s32(sum, rows, channels);
}

#include "multiply_pairs.h"

const tw_method tw_method_s8_i8mm = {
    .element_size = 1, .run = RUN_BYTES, .granule = RUN_BYTES, .multiply = multiply};
