// The variants differ only in their tile routines, and in the run of weights that those want.
#include "block_matmul.h"
#include "steps.h"
#include "tiles.h"

static tw_status require_quantized_activations(const tw_problem *problem) {
    const tw_block_matmul_params *params = tw_params_of(problem);
    return params->dynamic != TW_DYNAMIC_NONE
               ? tw_ok()
               : tw_decline("integer products need quantized activations");
}

static const tw_block_method smmla = {
    .run = 8,
    .chunk = TW_INTEGER_CHUNK,
    .fewest_rows = 3,
    .parts = 2,
    .four_rows = tw_tile_smmla,
    .one_row = {tw_row_sdot8_bytes, tw_row_sdot8_nibbles},
};

static const tw_block_method sdot = {
    .run = 4,
    .chunk = TW_INTEGER_CHUNK,
    .fewest_rows = 3,
    .parts = 1,
    .four_rows = tw_tile_sdot,
    .one_row = {tw_row_sdot_bytes, tw_row_sdot_nibbles},
};

static const tw_block_method smlal = {
    .run = 4,
    .chunk = TW_INTEGER_CHUNK,
    .fewest_rows = 3,
    .parts = 2,
    .four_rows = tw_tile_smlal,
    .one_row = {tw_row_smull_bytes, tw_row_smull_nibbles},
};

static tw_status configure(tw_plan *plan, void *state) {
    return tw_block_configure(plan, state, plan->kernel->user);
}

#define BLOCK_MATMUL                                                                               \
    .op = &tw_op_block_matmul, .types = TW_F32_F16_BF16, .state_size = sizeof(tw_block_layer),     \
    .configure = configure, .prepare = tw_block_pack, .run = tw_block_run

const tw_kernel tw_block_matmul_i8mm = {
    .name = "block_matmul_i8mm",
    BLOCK_MATMUL,
    .features = TW_CPU_DOTPROD | TW_CPU_I8MM,
    .validate = require_quantized_activations,
    .user = &smmla,
};

const tw_kernel tw_block_matmul_dotprod = {
    .name = "block_matmul_dotprod",
    BLOCK_MATMUL,
    .features = TW_CPU_DOTPROD,
    .validate = require_quantized_activations,
    .user = &sdot,
};

const tw_kernel tw_block_matmul_any = {
    .name = "block_matmul_any",
    BLOCK_MATMUL,
    .user = &smlal,
};
