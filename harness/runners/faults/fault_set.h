// A fault set is a plain, right kernel together with the faults that can be planted in it. The
// runner lists it once as NAME, and once more per fault as NAME.KIND.VARIANT.
#pragma once

#include <twincheck/kernel.h>

// The address of a fault's name, "KIND.VARIANT". Null in the right kernel.
typedef const char *tw_fault;

enum { TW_MAX_FAULTS = 20 };

typedef struct tw_fault_set {
    tw_kernel kernel;
    tw_fault faults[TW_MAX_FAULTS];
} tw_fault_set;

// What each entry of the runner's table really points to.
typedef struct tw_planted {
    tw_kernel kernel;
    tw_fault fault;
} tw_planted;

static inline tw_fault tw_fault_of(const tw_plan *plan) {
    return ((const tw_planted *)plan->kernel)->fault;
}

static inline size_t tw_least(size_t a, size_t b) {
    return a < b ? a : b;
}

extern const tw_fault_set tw_fault_set_copy;
extern const tw_fault_set tw_fault_set_copy_assembly;
extern const tw_fault_set tw_fault_set_copy_armv7;
extern const tw_fault_set tw_fault_set_add_flushing;
extern const tw_fault_set tw_fault_set_add_exact;
extern const tw_fault_set tw_fault_set_copy_words;
extern const tw_fault_set tw_fault_set_copy_helium;
extern const tw_fault_set tw_fault_set_fully_connected_dsp;
extern const tw_fault_set tw_fault_set_pad;
extern const tw_fault_set tw_fault_set_permute;
extern const tw_fault_set tw_fault_set_floor;
extern const tw_fault_set tw_fault_set_workspace;
extern const tw_fault_set tw_fault_set_narrow;
extern const tw_fault_set tw_fault_set_to_bf16;
extern const tw_fault_set tw_fault_set_quantize;
extern const tw_fault_set tw_fault_set_requantize;
extern const tw_fault_set tw_fault_set_requantize_q15;
extern const tw_fault_set tw_fault_set_hard_swish;
extern const tw_fault_set tw_fault_set_logistic;
extern const tw_fault_set tw_fault_set_tanh;
extern const tw_fault_set tw_fault_set_table;
extern const tw_fault_set tw_fault_set_max_f32;
extern const tw_fault_set tw_fault_set_max_qs8;
extern const tw_fault_set tw_fault_set_argmax;
extern const tw_fault_set tw_fault_set_avg_float;
extern const tw_fault_set tw_fault_set_avg_qu8;
extern const tw_fault_set tw_fault_set_avg_2x2;
extern const tw_fault_set tw_fault_set_l2_f32;
extern const tw_fault_set tw_fault_set_l2_qs16;
extern const tw_fault_set tw_fault_set_add;
extern const tw_fault_set tw_fault_set_mul;
extern const tw_fault_set tw_fault_set_softmax;
extern const tw_fault_set tw_fault_set_norm;
extern const tw_fault_set tw_fault_set_norm_f16;
extern const tw_fault_set tw_fault_set_norm_half;
extern const tw_fault_set tw_fault_set_norm_one_pass;
extern const tw_fault_set tw_fault_set_norm_welford;
extern const tw_fault_set tw_fault_set_rope;
extern const tw_fault_set tw_fault_set_reduce_f32;
extern const tw_fault_set tw_fault_set_reduce_qu8;
extern const tw_fault_set tw_fault_set_reduce_half;
extern const tw_fault_set tw_fault_set_fully_connected;
extern const tw_fault_set tw_fault_set_fully_connected_bf16;
extern const tw_fault_set tw_fault_set_conv2d;
extern const tw_fault_set tw_fault_set_block_matmul;
extern const tw_fault_set tw_fault_set_conv2d_paths;
extern const tw_fault_set tw_fault_set_blocked_product;
extern const tw_fault_set tw_fault_set_addressing;
extern const tw_fault_set tw_fault_set_avg_half;
extern const tw_fault_set tw_fault_set_l2_half;
extern const tw_fault_set tw_fault_set_softmax_half;
extern const tw_fault_set tw_fault_set_fully_connected_half;
extern const tw_fault_set tw_fault_set_pointwise_half;
extern const tw_fault_set tw_fault_set_fully_connected_flushing;
extern const tw_fault_set tw_fault_set_winograd_2x2;
extern const tw_fault_set tw_fault_set_winograd_4x4;
extern const tw_fault_set tw_fault_set_winograd_6x6;
extern const tw_fault_set tw_fault_set_winograd_4x4_half;
extern const tw_fault_set tw_fault_set_matmul;
extern const tw_fault_set tw_fault_set_attention;
extern const tw_fault_set tw_fault_set_floor_sve;
extern const tw_fault_set tw_fault_set_floor_long_sve;
extern const tw_fault_set tw_fault_set_add_sme;
extern const tw_fault_set tw_fault_set_add_sme_alone;
