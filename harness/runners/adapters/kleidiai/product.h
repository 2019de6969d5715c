// One of KleidiAI's matrix kernels with its two packers, each behind one signature.
#pragma once

#include <kai/kai_common.h>
#include <twincheck/kernel.h>

// The sizes of a product, in the library's words. A convolution has k inputs at each of its taps.
typedef struct tw_kai_shape {
    size_t m, n, k, bl, taps;
    size_t m_step, n_step, mr, nr, kr, sr;
} tw_kai_shape;

// A window of the output. Pointers address the whole matrices.
typedef struct tw_kai_call {
    size_t row, rows, column, columns;
    const char *lhs;
    size_t lhs_stride;
    const void *const *offsets; // of a convolution: each pixel's from `lhs`, or `padding`
    const void *padding;
    char *packed_lhs;
    const char *packed_rhs;
    char *dst;
    size_t dst_stride;
    const float *clamp;
    const struct kai_matmul_requantize32_params *requantize;
} tw_kai_call;

typedef struct tw_kai_lhs_packer {
    const char *where;
    size_t (*size)(const tw_kai_shape *shape);
    void (*pack)(const tw_kai_shape *shape, const tw_kai_call *call);
} tw_kai_lhs_packer;

// How a packer wants its weights. Nibbles are two's complement, or offset by 8.
typedef enum tw_kai_encoding {
    TW_KAI_SAME,
    TW_KAI_WIDENED, // to f32
    TW_KAI_SIGNED_NIBBLES,
    TW_KAI_NIBBLES,
    TW_KAI_SWAPPED_NIBBLES, // the first of two is the high one
    TW_KAI_Q4_0,            // ggml's blocks, which hold their scales
} tw_kai_encoding;

typedef struct tw_kai_weights {
    const void *values, *bias, *scales, *offsets;
    size_t stride, scale_stride;
    struct kai_rhs_pack_qsi8cx_params qsi8;
    struct kai_rhs_pack_qs4cxs1s0_param qs4;
} tw_kai_weights;

typedef enum tw_kai_order { TW_KAI_NXK, TW_KAI_KXN } tw_kai_order;

typedef struct tw_kai_rhs_packer {
    size_t (*size)(const tw_kai_shape *shape);
    void (*pack)(const tw_kai_shape *shape, const tw_kai_weights *weights, void *packed);
    tw_kai_order order;
    tw_kai_encoding encoding;
    const char *where; // on block_matmul's keys; empty for the other ops
} tw_kai_rhs_packer;

// What an entry's `user` points to.
typedef struct tw_kai_product {
    const tw_kai_lhs_packer *lhs; // null if the kernel reads the activations as they are
    const tw_kai_rhs_packer *rhs;
    void (*get_tiles)(tw_kai_shape *shape);
    void (*multiply)(const tw_kai_shape *shape, const tw_kai_call *call);
} tw_kai_product;

// Gives an entry its callbacks.
void tw_kai_install(tw_kernel *kernel);

// Lays the plan's weights out as its packer takes them, and has it fill buffers->packed.
tw_status tw_kai_pack_weights(const tw_plan *plan, const tw_kai_shape *shape,
                              const tw_buffers *buffers);
