// The runner that `twincheck selftest` checks. See docs/selftest.md.
#include "fault_set.h"

#include <stdio.h>
#include <twincheck/runner.h>

static const tw_fault_set *const fault_sets[] = {
    &tw_fault_set_copy,
    &tw_fault_set_pad,
    &tw_fault_set_permute,
    &tw_fault_set_floor,
    &tw_fault_set_workspace,
    &tw_fault_set_table,
#ifdef __linux__
    &tw_fault_set_addressing,
#endif
#if defined(__arm__) && defined(__linux__)
    &tw_fault_set_copy_armv7,
    &tw_fault_set_add_flushing,
    &tw_fault_set_add_exact,
#endif
#if !defined(__linux__) && defined(__ARM_FP)
    &tw_fault_set_copy_words,
#endif
#if !defined(__linux__) && defined(__ARM_FEATURE_SIMD32)
    &tw_fault_set_fully_connected_dsp,
#endif
#ifdef __ARM_FEATURE_MVE
    &tw_fault_set_copy_helium,
#endif
#ifdef __aarch64__
    &tw_fault_set_copy_assembly,
    &tw_fault_set_narrow,
    &tw_fault_set_to_bf16,
    &tw_fault_set_quantize,
    &tw_fault_set_requantize,
    &tw_fault_set_requantize_q15,
    &tw_fault_set_hard_swish,
    &tw_fault_set_logistic,
    &tw_fault_set_tanh,
    &tw_fault_set_max_f32,
    &tw_fault_set_max_qs8,
    &tw_fault_set_argmax,
    &tw_fault_set_avg_float,
    &tw_fault_set_avg_qu8,
    &tw_fault_set_avg_2x2,
    &tw_fault_set_l2_f32,
    &tw_fault_set_l2_qs16,
    &tw_fault_set_add,
    &tw_fault_set_mul,
    &tw_fault_set_softmax,
    &tw_fault_set_norm,
    &tw_fault_set_norm_f16,
    &tw_fault_set_norm_half,
    &tw_fault_set_norm_one_pass,
    &tw_fault_set_norm_welford,
    &tw_fault_set_rope,
    &tw_fault_set_reduce_f32,
    &tw_fault_set_reduce_qu8,
    &tw_fault_set_reduce_half,
    &tw_fault_set_fully_connected,
    &tw_fault_set_fully_connected_bf16,
    &tw_fault_set_conv2d,
    &tw_fault_set_block_matmul,
    &tw_fault_set_conv2d_paths,
    &tw_fault_set_blocked_product,
    &tw_fault_set_avg_half,
    &tw_fault_set_l2_half,
    &tw_fault_set_softmax_half,
    &tw_fault_set_fully_connected_half,
    &tw_fault_set_pointwise_half,
    &tw_fault_set_fully_connected_flushing,
    &tw_fault_set_winograd_2x2,
    &tw_fault_set_winograd_4x4,
    &tw_fault_set_winograd_6x6,
    &tw_fault_set_winograd_4x4_half,
    &tw_fault_set_matmul,
    &tw_fault_set_attention,
#endif
#ifdef TW_HAS_SVE
    &tw_fault_set_floor_sve,
    &tw_fault_set_floor_long_sve,
#endif
#ifdef TW_HAS_SME
    &tw_fault_set_add_sme,
    &tw_fault_set_add_sme_alone,
#endif
};

enum { MAX_KERNELS = TW_COUNT(fault_sets) * (1 + TW_MAX_FAULTS), NAME_SIZE = 96 };

int main(int argc, char **argv) {
    static tw_planted planted[MAX_KERNELS];
    static char names[MAX_KERNELS][NAME_SIZE];
    static const tw_kernel *kernels[MAX_KERNELS];
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(fault_sets); i++) {
        const tw_fault_set *fault_set = fault_sets[i];
        kernels[count] = &planted[count].kernel;
        planted[count++].kernel = fault_set->kernel;
        for (size_t j = 0; j < TW_MAX_FAULTS && fault_set->faults[j] != NULL; j++, count++) {
            snprintf(names[count], NAME_SIZE, "%s.%s", fault_set->kernel.name,
                     fault_set->faults[j]);
            planted[count] = (tw_planted){fault_set->kernel, fault_set->faults[j]};
            planted[count].kernel.name = names[count];
            kernels[count] = &planted[count].kernel;
        }
    }
    return tw_runner_main(argc, argv, kernels, count);
}
