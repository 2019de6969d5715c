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

static tw_status configure_i8mm(tw_plan *plan, void *state) {
    static const tw_block_method method = {
        .run = 8,
        .chunk = TW_INTEGER_CHUNK,
        .fewest_rows = 3,
        .four_rows = tw_tile_smmla,
        .one_row = {tw_row_sdot8_bytes, tw_row_sdot8_nibbles},
    };
    return tw_block_configure(plan, state, &method);
}

static tw_status configure_dotprod(tw_plan *plan, void *state) {
    static const tw_block_method method = {
        .run = 4,
        .chunk = TW_INTEGER_CHUNK,
        .fewest_rows = 3,
        .four_rows = tw_tile_sdot,
        .one_row = {tw_row_sdot_bytes, tw_row_sdot_nibbles},
    };
    return tw_block_configure(plan, state, &method);
}

static tw_status configure_any(tw_plan *plan, void *state) {
    static const tw_block_method method = {
        .run = 4,
        .chunk = TW_INTEGER_CHUNK,
        .fewest_rows = 3,
        .four_rows = tw_tile_smlal,
        .one_row = {tw_row_smlal_bytes, tw_row_smlal_nibbles},
    };
    return tw_block_configure(plan, state, &method);
}

#define BLOCK_MATMUL                                                                               \
    .op = &tw_op_block_matmul, .types = TW_F32_F16_BF16, .state_size = sizeof(tw_block_layer),     \
    .prepare = tw_block_pack, .run = tw_block_run

const tw_kernel tw_block_matmul_i8mm = {
    .name = "block_matmul_i8mm",
    BLOCK_MATMUL,
    .features = TW_CPU_DOTPROD | TW_CPU_I8MM,
    .validate = require_quantized_activations,
    .configure = configure_i8mm,
};

const tw_kernel tw_block_matmul_dotprod = {
    .name = "block_matmul_dotprod",
    BLOCK_MATMUL,
    .features = TW_CPU_DOTPROD,
    .validate = require_quantized_activations,
    .configure = configure_dotprod,
};

const tw_kernel tw_block_matmul_any = {
    .name = "block_matmul_any",
    BLOCK_MATMUL,
    .configure = configure_any,
};
