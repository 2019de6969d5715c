// The runner that `twincheck selftest` checks. See docs/selftest.md.
#include "specimen.h"

#include <stdio.h>
#include <twincheck/runner.h>

static const tw_specimen *const specimens[] = {
    &tw_specimen_copy,
    &tw_specimen_copy_assembly,
    &tw_specimen_pad,
    &tw_specimen_permute,
    &tw_specimen_floor,
    &tw_specimen_workspace,
    &tw_specimen_narrow,
    &tw_specimen_to_bf16,
    &tw_specimen_quantize,
    &tw_specimen_requantize,
    &tw_specimen_requantize_q15,
    &tw_specimen_hard_swish,
    &tw_specimen_logistic,
    &tw_specimen_tanh,
    &tw_specimen_table,
    &tw_specimen_max_f32,
    &tw_specimen_max_qs8,
    &tw_specimen_argmax,
    &tw_specimen_avg_float,
    &tw_specimen_avg_qu8,
    &tw_specimen_avg_2x2,
    &tw_specimen_l2_f32,
    &tw_specimen_l2_qs16,
    &tw_specimen_add,
    &tw_specimen_mul,
    &tw_specimen_softmax,
    &tw_specimen_norm,
    &tw_specimen_norm_f16,
    &tw_specimen_norm_half,
    &tw_specimen_norm_one_pass,
    &tw_specimen_norm_welford,
    &tw_specimen_rope,
    &tw_specimen_reduce_f32,
    &tw_specimen_reduce_qu8,
    &tw_specimen_reduce_half,
    &tw_specimen_fully_connected,
    &tw_specimen_fully_connected_bf16,
    &tw_specimen_conv2d,
    &tw_specimen_block_matmul,
    &tw_specimen_conv2d_paths,
    &tw_specimen_blocked_product,
    &tw_specimen_addressing,
    &tw_specimen_avg_half,
    &tw_specimen_l2_half,
    &tw_specimen_softmax_half,
    &tw_specimen_fully_connected_half,
    &tw_specimen_pointwise_half,
    &tw_specimen_fully_connected_flushing,
    &tw_specimen_winograd_2x2,
    &tw_specimen_winograd_4x4,
    &tw_specimen_winograd_6x6,
    &tw_specimen_winograd_4x4_half,
    &tw_specimen_matmul,
    &tw_specimen_attention,
#ifdef TW_HAS_SVE
    &tw_specimen_floor_sve,
    &tw_specimen_floor_long_sve,
#endif
#ifdef TW_HAS_SME
    &tw_specimen_add_sme,
    &tw_specimen_add_sme_alone,
#endif
};

enum { MAX_KERNELS = TW_COUNT(specimens) * (1 + TW_MAX_FAULTS), NAME_SIZE = 96 };

int main(int argc, char **argv) {
    static tw_planted planted[MAX_KERNELS];
    static char names[MAX_KERNELS][NAME_SIZE];
    static const tw_kernel *kernels[MAX_KERNELS];
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(specimens); i++) {
        const tw_specimen *specimen = specimens[i];
        kernels[count] = &planted[count].kernel;
        planted[count++].kernel = specimen->kernel;
        for (size_t j = 0; j < TW_MAX_FAULTS && specimen->faults[j] != NULL; j++, count++) {
            snprintf(names[count], NAME_SIZE, "%s.%s", specimen->kernel.name, specimen->faults[j]);
            planted[count] = (tw_planted){specimen->kernel, specimen->faults[j]};
            planted[count].kernel.name = names[count];
            kernels[count] = &planted[count].kernel;
        }
    }
    return tw_runner_main(argc, argv, kernels, count);
}
