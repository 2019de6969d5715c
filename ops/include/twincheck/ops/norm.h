// Layer and RMS normalization. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef enum tw_norm_mode { TW_NORM_LAYER, TW_NORM_RMS } tw_norm_mode;

typedef struct tw_norm_params {
    tw_norm_mode mode;
    int32_t axis;    // a row is this axis and those inside it; -1 is the innermost
    float epsilon;   // finite, and not negative
    bool statistics; // adds the outputs TW_NORM_MEAN and TW_NORM_INVERSE_DEVIATION
} tw_norm_params;

enum { TW_NORM_SCALE = 1, TW_NORM_BIAS };             // inputs; either may be absent
enum { TW_NORM_MEAN = 1, TW_NORM_INVERSE_DEVIATION }; // outputs, in f32

extern const tw_op tw_op_norm;

// The first axis of a row, counted from 0.
uint32_t tw_norm_axis(const tw_problem *problem);

TW_END_C
