// Works out the state, and where things lie in packed memory and in scratch.
#include "steps.h"

// The terms in the segment that starts at term k.
static size_t segment_length(const tw_block_layer *layer, size_t k) {
    const size_t in_blocks = tw_smaller(layer->block - k % layer->block,
                                        layer->dynamic_block - k % layer->dynamic_block);
    return tw_smaller(in_blocks, tw_smaller(layer->chunk - k % layer->chunk, layer->depth - k));
}

// Lists a chunk's segments too, unless `segments` is null.
static tw_chunk cut_chunk(const tw_block_layer *layer, size_t index, tw_segment *segments) {
    const size_t end = tw_smaller((index + 1) * layer->chunk, layer->depth);
    tw_chunk chunk = {0};
    for (size_t k = index * layer->chunk, terms = 0; k < end; k += terms, chunk.segments++) {
        terms = segment_length(layer, k);
        const tw_segment segment = {(uint16_t)tw_count_granules(terms), (uint16_t)terms};
        chunk.granules += segment.granules;
        if (segments != NULL) {
            segments[chunk.segments] = segment;
        }
    }
    return chunk;
}

const tw_segment *tw_write_tables(const tw_block_layer *layer, char *packed) {
    tw_chunk *chunks = (tw_chunk *)packed;
    tw_segment *segments = (tw_segment *)(packed + layer->packed.segments);
    for (size_t i = 0, first = 0; i < layer->chunk_count; first += chunks[i++].segments) {
        chunks[i] = cut_chunk(layer, i, segments + first);
    }
    return segments;
}

static void choose_storage(tw_block_layer *layer, tw_weight_range range) {
    layer->in_nibbles = tw_weight_bits(range) <= 4;
    layer->granule_bytes = TW_PANEL * TW_GRANULE / (layer->in_nibbles ? 2 : 1);
    if (layer->in_nibbles && tw_weights_are_signed(range)) {
        layer->flipped_bits = 0x08;
        layer->excess[0] = 8;
    } else if (layer->in_nibbles) {
        layer->flipped_bits = 0x80;
        layer->excess[1] = -8;
    } else if (range == TW_WEIGHTS_U8) {
        layer->flipped_bits = 0x80;
        layer->excess[0] = layer->excess[1] = -128;
    }
}

// Returns where an array starts that follows `*end`, and moves that on.
static size_t place(size_t *end, size_t bytes) {
    const size_t start = *end;
    *end += tw_align(bytes);
    return start;
}

static void lay_out_packed(tw_block_layer *layer) {
    const size_t segments = layer->segment_count;
    layer->packed.segments = tw_align(layer->chunk_count * sizeof(tw_chunk));
    layer->packed.panels = layer->packed.segments + tw_align(segments * sizeof(tw_segment));

    size_t *end = &layer->panel.end;
    *end = 2 * TW_PANEL_BYTES;
    layer->panel.segment_sums =
        place(end, layer->has_segment_zero_points ? segments * TW_PANEL_BYTES : 0);
    layer->panel.scales = place(end, segments * layer->factor_bytes);
    layer->panel.offsets = place(end, layer->has_offsets ? segments * layer->factor_bytes : 0);
    layer->panel.weights = place(end, layer->granule_count * layer->granule_bytes);
}

// Returns its size. `most` has the most segments and granules of any chunk.
static size_t lay_out_scratch(tw_block_layer *layer, size_t rows, tw_chunk most, bool quantizes) {
    const size_t in_fours = tw_round_up_to(rows, TW_TILE_ROWS);
    size_t end =
        (quantizes ? tw_smaller(rows, TW_TILE_ROWS) : rows) * layer->row_floats * sizeof(float);
    if (quantizes) {
        const size_t terms_bytes = in_fours * layer->segment_count * sizeof(float);
        const size_t as_bytes = (size_t)most.granules * TW_GRANULE * TW_PANEL;
        const bool expands = layer->in_nibbles && layer->method->four_rows != NULL &&
                             rows >= layer->method->fewest_rows;
        layer->scratch.tiles = place(&end, in_fours * layer->row_bytes);
        layer->scratch.zero_terms = place(&end, layer->has_segment_zero_points ? terms_bytes : 0);
        layer->scratch.offset_terms = place(&end, layer->has_offsets ? terms_bytes : 0);
        layer->scratch.factors = place(&end, (size_t)most.segments * TW_PANEL_BYTES);
        layer->scratch.weights = place(&end, expands ? as_bytes : 0);
    } else {
        // Weights in f32 may end with a quad's spare terms, and are loaded a term ahead.
        const size_t terms = 1 + tw_smaller(layer->depth, layer->chunk) + TW_QUAD_TERMS;
        layer->scratch.weights = place(&end, terms * TW_PANEL_BYTES);
    }
    layer->scratch.sums = place(&end, (size_t)TW_BAND_ROWS * TW_PANEL_BYTES);
    const bool has_totals = quantizes && layer->chunk_count != 1;
    layer->scratch.totals = place(&end, has_totals ? sizeof(double) * TW_BAND_ROWS * TW_PANEL : 0);
    return end;
}

tw_status tw_block_configure(tw_plan *plan, tw_block_layer *layer, const tw_block_method *method) {
    enum {
        MOST_BYTES_PER_TERM = 4096, // of a panel or of scratch, where segments have one term
        SECOND_CACHE = 256 << 10,   // bytes
    };
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t *shape = plan->problem.inputs[TW_BLOCK_INTEGERS].shape;
    const size_t panels = shape[0] / TW_PANEL + (shape[0] % TW_PANEL != 0);
    if (((double)panels + 2) * ((double)shape[1] + 64) * MOST_BYTES_PER_TERM >= (double)SIZE_MAX) {
        return tw_decline("the packed weights would not fit in memory");
    }
    const bool quantizes = params->dynamic != TW_DYNAMIC_NONE;
    const bool has_dynamic_blocks = params->dynamic_block != TW_WHOLE_ROW &&
                                    params->dynamic_block != TW_WHOLE_TENSOR &&
                                    params->dynamic_block < shape[1];
    *layer = (tw_block_layer){
        .method = method,
        .scale_type = params->scales,
        .has_offsets = plan->problem.inputs[TW_BLOCK_OFFSETS].rank > 0,
        .scales_segments = has_dynamic_blocks,
        .has_segment_zero_points = has_dynamic_blocks && params->dynamic == TW_DYNAMIC_ASYMMETRIC,
        .depth = shape[1],
        .block = params->block != TW_WHOLE_ROW ? params->block : SIZE_MAX,
        .dynamic_block = has_dynamic_blocks ? params->dynamic_block : SIZE_MAX,
        .chunk = quantizes ? method->chunk : TW_FLOAT_CHUNK,
        .factor_bytes = TW_PANEL * tw_type_size(params->scales),
        .row_floats = (tw_count_granules(shape[1]) + 1) * TW_GRANULE,
    };
    choose_storage(layer, params->weights);

    layer->chunk_count = (layer->depth + layer->chunk - 1) / layer->chunk;
    tw_chunk most = {0};
    for (size_t i = 0; i < layer->chunk_count; i++) {
        const tw_chunk chunk = cut_chunk(layer, i, NULL);
        layer->segment_count += chunk.segments;
        layer->granule_count += chunk.granules;
        most.segments = chunk.segments > most.segments ? chunk.segments : most.segments;
        most.granules = chunk.granules > most.granules ? chunk.granules : most.granules;
    }
    layer->row_bytes = tw_tile_row_bytes(layer->segment_count, layer->granule_count);
    const bool fits = quantizes && TW_BAND_ROWS * layer->row_bytes <= SECOND_CACHE;
    layer->band_rows = fits ? TW_BAND_ROWS : TW_BAND_ROWS / 2;

    lay_out_packed(layer);
    plan->packed_size = layer->packed.panels + panels * layer->panel.end;
    const size_t rows = tw_smaller(plan->problem.outputs[0].shape[0], layer->band_rows);
    plan->scratch_size = lay_out_scratch(layer, rows, most, quantizes);
    return tw_ok();
}
