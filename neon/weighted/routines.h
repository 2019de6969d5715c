// The routines that methods.c joins into methods. tw_multiply_X is in tile_X.
#pragma once

#include "method.h"

tw_multiply tw_multiply_fmla_f32, tw_multiply_fmla_f16, tw_multiply_fmlal, tw_multiply_bfdot,
    tw_multiply_bfmmla;
tw_multiply tw_multiply_smlal, tw_multiply_sdot, tw_multiply_smmla;

tw_filter tw_filter_f32, tw_filter_f16, tw_filter_s16, tw_filter_s8;
tw_filter tw_filter_3x3_f32, tw_filter_3x3_f16, tw_filter_3x3_s16, tw_filter_3x3_s8;

tw_encode tw_encode_halves;
