// MxK float activations times the transpose of NxK low-bit weights, plus a bias: an MxN output.
// A weight is scale * integer + offset. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

// The inputs, for tw_input_data. `prepare` may read all but the first.
enum {
    TW_BLOCK_ACTIVATIONS,
    TW_BLOCK_INTEGERS, // s8 or u8, one to a byte
    TW_BLOCK_BIAS,     // optional
    TW_BLOCK_SCALES,   // f32, N by ceil(K / block)
    TW_BLOCK_OFFSETS,  // optional; like the scales
    // Only with sub_scales: f16, N by ceil(K / super_block) by 2. Each scale is the first of its
    // pair times a small integer, exactly, and each offset is the second times another.
    TW_BLOCK_SUPER_SCALES,
};

// The range of the weights' integers.
typedef enum tw_weight_range {
    TW_WEIGHTS_S2,
    TW_WEIGHTS_S3,
    TW_WEIGHTS_S4,
    TW_WEIGHTS_S5,
    TW_WEIGHTS_S6,
    TW_WEIGHTS_S7,
    TW_WEIGHTS_S8,
    TW_WEIGHTS_U2,
    TW_WEIGHTS_U3,
    TW_WEIGHTS_U4,
    TW_WEIGHTS_U5,
    TW_WEIGHTS_U6,
    TW_WEIGHTS_U7,
    TW_WEIGHTS_U8,
} tw_weight_range;

static inline bool tw_weights_are_signed(tw_weight_range range) {
    return range <= TW_WEIGHTS_S8;
}

static inline int tw_weight_bits(tw_weight_range range) {
    return 2 + (int)range - (tw_weights_are_signed(range) ? TW_WEIGHTS_S2 : TW_WEIGHTS_U2);
}

// The range of the integers in two-level scales.
typedef enum tw_sub_scales {
    TW_ONE_LEVEL,
    TW_SUB_SCALES_U4,
    TW_SUB_SCALES_S6,
    TW_SUB_SCALES_U6,
    TW_SUB_SCALES_S8,
} tw_sub_scales;

// How the kernel quantizes the activations to 8 bits.
typedef enum tw_dynamic { TW_DYNAMIC_NONE, TW_DYNAMIC_SYMMETRIC, TW_DYNAMIC_ASYMMETRIC } tw_dynamic;

// The lengths of blocks that are spelled `row` and `tensor`.
enum { TW_WHOLE_ROW = 0, TW_WHOLE_TENSOR = INT32_MAX };

typedef struct tw_block_matmul_params {
    tw_weight_range weights;
    size_t block;
    tw_type scales; // scales and offsets are exact in this type
    tw_sub_scales sub_scales;
    size_t super_block;
    tw_dynamic dynamic;
    size_t dynamic_block;
    tw_type dynamic_scales;
    float clamp[2];
} tw_block_matmul_params;

extern const tw_op tw_op_block_matmul;

TW_END_C
