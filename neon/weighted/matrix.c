#include "matrix.h"

#include "totals.h"

// Deep sums keep totals for so many panels at a time.
enum { PASS_PANELS = 16 };

tw_status tw_matrix_configure(tw_plan *plan, tw_layer *layer, const tw_method *method) {
    const tw_problem *problem = &plan->problem;
    const tw_status status = tw_layer_configure(plan, layer, method, NULL);
    size_t pixels = 1;
    for (size_t axis = 0; axis + 1 < problem->outputs[0].rank; axis++) {
        pixels = tw_smaller(pixels * tw_smaller(problem->outputs[0].shape[axis], TW_BLOCK_PIXELS),
                            TW_BLOCK_PIXELS);
    }
    const size_t row =
        tw_row_bytes(method, tw_smaller(layer->terms, layer->chunk_terms)) / method->element_size;
    const size_t totals = layer->chunks > 1 ? pixels * tw_smaller(layer->panels, PASS_PANELS) : 0;
    tw_layer_reserve(plan, layer, pixels * row, pixels + pixels % 2, totals);
    return status;
}

// Computes channels `begin` to `end` of a group, which span at most PASS_PANELS panels.
static void compute_pass(const tw_pixel_block *block, size_t group, size_t begin, size_t end) {
    const tw_layer *layer = tw_plan_state(block->plan);
    const char *packed = block->buffers->packed;
    float *sums = (float *)((char *)block->buffers->scratch + layer->sums);
    tw_target target = {
        .pixel = block->output, .step = block->output_step, .pixels = block->pixels};
    for (size_t chunk = 0; chunk < layer->chunks; chunk++) {
        const size_t first = chunk * layer->chunk_terms;
        const size_t terms = tw_smaller(layer->terms - first, layer->chunk_terms);
        const tw_input_rows rows = block->source(block, (tw_chunk){group, first, terms});
        const char *weights =
            packed + group * layer->panels * layer->panel_bytes + chunk * layer->chunk_bytes;
        double *totals = (double *)((char *)block->buffers->scratch + layer->totals);
        for (size_t channel = begin; channel < end; channel += target.channels) {
            const size_t lane = channel % TW_PANEL;
            target.channel = group * layer->channels + channel;
            target.channels = tw_smaller(end - channel, TW_PANEL - lane);
            layer->method->multiply(&rows, weights + channel / TW_PANEL * layer->panel_bytes,
                                    lane + target.channels, sums);
            if (chunk + 1 < layer->chunks) {
                if (chunk == 0) {
                    tw_add_chunk(totals, sums, block->pixels, true, false);
                } else {
                    tw_add_chunk(totals, sums, block->pixels, false, false);
                }
            } else {
                if (chunk > 0) {
                    tw_add_chunk(totals, sums, block->pixels, false, true);
                }
                tw_finish(layer, packed, sums + lane, &target);
            }
            totals += layer->chunks > 1 ? block->pixels * TW_PANEL : 0;
        }
    }
}

void tw_compute_block(const tw_pixel_block *block) {
    const tw_layer *layer = tw_plan_state(block->plan);
    for (size_t channel = block->first_channel; channel < block->end_channel;) {
        const size_t begin = channel % layer->channels;
        const size_t most =
            tw_smaller(layer->channels - begin, PASS_PANELS * TW_PANEL - begin % TW_PANEL);
        const size_t count = tw_smaller(block->end_channel - channel, most);
        compute_pass(block, channel / layer->channels, begin, begin + count);
        channel += count;
    }
}
