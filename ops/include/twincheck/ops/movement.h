// Ops that place values without computing on them. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef struct tw_pad_params {
    uint32_t count;               // twice the rank
    size_t pads[2 * TW_MAX_RANK]; // before axis 0, after axis 0, before axis 1, ...
    double value;                 // a real number: exact for s32, otherwise read as a float
} tw_pad_params;

typedef struct tw_fill_params {
    double value; // as for pad
} tw_fill_params;

typedef struct tw_permute_params {
    uint32_t rank;
    size_t perm[TW_MAX_RANK]; // output axis i is input axis perm[i]
} tw_permute_params;

typedef struct tw_reshape_params {
    uint32_t rank;
    size_t to[TW_MAX_RANK];
} tw_reshape_params;

extern const tw_op tw_op_copy;
extern const tw_op tw_op_pad;
extern const tw_op tw_op_fill;
extern const tw_op tw_op_permute;
extern const tw_op tw_op_reshape;

TW_END_C
