// Works out the state, and the sizes of packed weights and scratch.
#include "steps.h"

static void measure_segments(tw_block_layer *layer) {
    layer->panel_bytes = TW_PANEL_BYTES;
    for (size_t k = 0, length = 0; k < layer->depth; k += length) {
        length = tw_segment_length(layer, k);
        const size_t granules = tw_count_granules(length);
        layer->panel_bytes += tw_factor_bytes(layer) + granules * layer->granule_bytes;
        layer->tile_bytes += sizeof(tw_segment_header) + granules * TW_TILE_GRANULE_BYTES;
    }
}

static void lay_out_scratch(tw_plan *plan, tw_block_layer *layer, bool quantizes) {
    const size_t rows = tw_smaller(plan->problem.outputs[0].shape[0], TW_BAND_ROWS);
    const size_t tiles = (rows + TW_TILE_ROWS - 1) / TW_TILE_ROWS;
    // Weights in f32 follow a panel's starting values, and may end with a term too many.
    const size_t float_terms = 1 + tw_smaller(layer->depth, TW_FLOAT_CHUNK) + 1;
    layer->work = (quantizes ? 1 : rows) * layer->row_floats * sizeof(float);
    layer->sums =
        layer->work + (quantizes ? tiles * layer->tile_bytes : float_terms * TW_PANEL_BYTES);
    plan->scratch_size = layer->sums + 2 * tiles * TW_TILE_ROWS * TW_PANEL_BYTES;
}

tw_status tw_block_configure(tw_plan *plan, tw_block_layer *layer, const tw_tile_method *method) {
    enum { MOST_BYTES_PER_TERM = 1024 }; // of a panel or of scratch, where segments have one term
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t *shape = plan->problem.inputs[TW_BLOCK_INTEGERS].shape;
    const size_t panels = shape[0] / TW_PANEL + (shape[0] % TW_PANEL != 0);
    if (((double)panels + 2) * ((double)shape[1] + 64) * MOST_BYTES_PER_TERM >= (double)SIZE_MAX) {
        return tw_decline("the packed weights would not fit in memory");
    }
    const bool quantizes = params->dynamic != TW_DYNAMIC_NONE;
    const bool has_dynamic_blocks =
        params->dynamic_block != TW_WHOLE_ROW && params->dynamic_block != TW_WHOLE_TENSOR;
    const bool in_nibbles = tw_weight_bits(params->weights) <= 4;
    *layer = (tw_block_layer){
        .method = method,
        .in_nibbles = in_nibbles,
        .is_flipped = params->weights == TW_WEIGHTS_U4 || params->weights == TW_WEIGHTS_U8,
        .has_zero_points = params->dynamic == TW_DYNAMIC_ASYMMETRIC,
        .has_offsets = plan->problem.inputs[TW_BLOCK_OFFSETS].rank > 0,
        .depth = shape[1],
        .block = params->block != TW_WHOLE_ROW ? params->block : SIZE_MAX,
        .dynamic_block = has_dynamic_blocks ? params->dynamic_block : SIZE_MAX,
        .chunk = quantizes ? TW_INTEGER_CHUNK : TW_FLOAT_CHUNK,
        .granule_bytes = TW_PANEL * TW_GRANULE / (in_nibbles ? 2 : 1),
        .row_floats = (tw_count_granules(shape[1]) + 1) * TW_GRANULE,
    };
    measure_segments(layer);
    lay_out_scratch(plan, layer, quantizes);
    plan->packed_size = panels * layer->panel_bytes;
    return tw_ok();
}
