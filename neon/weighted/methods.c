#include "routines.h"

const tw_method tw_method_s16 = {
    .element_size = 2,
    .run = 1,
    .granule = 4,
    .multiply = tw_multiply_smlal,
    .filter = tw_filter_s16,
    .filter_3x3 = tw_filter_3x3_s16,
};

// The rest have tiles in AArch64 assembly.
#ifdef __aarch64__
const tw_method tw_method_f32 = {
    .element_size = 4,
    .run = 1,
    .granule = 4,
    .multiply = tw_multiply_fmla_f32,
    .filter = tw_filter_f32,
    .filter_3x3 = tw_filter_3x3_f32,
};

const tw_method tw_method_f16_fp16 = {
    .element_size = 2,
    .run = 1,
    .granule = 4,
    .multiply = tw_multiply_fmla_f16,
    .filter = tw_filter_f16,
    .filter_3x3 = tw_filter_3x3_f16,
    .encode_halves = tw_encode_halves,
};

const tw_method tw_method_f16_fp16fml = {
    .element_size = 2, .run = 1, .granule = 4, .multiply = tw_multiply_fmlal};

const tw_method tw_method_bf16_bfdot = {
    .element_size = 2, .run = 2, .granule = 4, .multiply = tw_multiply_bfdot};

const tw_method tw_method_bf16_bfmmla = {
    .element_size = 2, .run = 4, .granule = 8, .interleaves = true, .multiply = tw_multiply_bfmmla};

const tw_method tw_method_s8_dotprod = {
    .element_size = 1,
    .run = 4,
    .granule = 4,
    .multiply = tw_multiply_sdot,
    .filter = tw_filter_s8,
    .filter_3x3 = tw_filter_3x3_s8,
};

const tw_method tw_method_s8_i8mm = {
    .element_size = 1, .run = 8, .granule = 8, .interleaves = true, .multiply = tw_multiply_smmla};
#endif
