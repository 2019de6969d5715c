// The loop nest of every matrix product. From the outside in, with what each level keeps in cache:
//
//     block of 64 pixels, or up to 256 if their rows and sums then fit L1
//       pass of up to 16 panels     their sums, 64 KiB, in L2
//         chunk of 1 KiB of terms   the block's rows, 64 KiB, in L2
//           panel                   its weights, 16 KiB, in L1
//             tile of 4 pixels      in registers; this loop is the method's
#include "matrix.h"

// A lone row uses each weight once, so only the row itself needs to stay in L1.
enum { CHUNK_BYTES = 1024, LONE_CHUNK_BYTES = 8192, PASS_PANELS = 16, L1_BYTES = 32768 };

static size_t size_block(const tw_problem *problem, const tw_layer *layer) {
    const size_t pixel_bytes = tw_row_bytes(layer->method, layer->terms) + TW_PANEL_BYTES;
    size_t most = 256;
    while (most > 64 && pixel_bytes > L1_BYTES / most) {
        most /= 2;
    }
    size_t pixels = 1;
    for (size_t axis = 0; axis + 1 < problem->outputs[0].rank; axis++) {
        pixels = tw_smaller(pixels * tw_smaller(problem->outputs[0].shape[axis], most), most);
    }
    return pixels;
}

tw_status tw_matrix_configure(tw_plan *plan, tw_layer *layer, const tw_method *method) {
    const tw_status status = tw_layer_configure(plan, layer, method, NULL, TW_PANEL);
    const size_t pixels = layer->block_pixels = size_block(&plan->problem, layer);
    layer->chunk_terms = (pixels > 1 ? CHUNK_BYTES : LONE_CHUNK_BYTES) / method->element_size;
    if (layer->is_deep) {
        layer->chunk_terms = tw_smaller(layer->chunk_terms, tw_exact_terms(layer->type));
    }
    const size_t row_bytes = tw_row_bytes(method, tw_smaller(layer->terms, layer->chunk_terms));
    const size_t panels =
        layer->terms > layer->chunk_terms ? tw_smaller(layer->panels, PASS_PANELS) : 1;
    const size_t rows = tw_whole_tiles(pixels);
    tw_layer_reserve(plan, layer, pixels * row_bytes / method->element_size, rows * panels);
    layer->interleaved = plan->scratch_size;
    layer->totals = layer->interleaved + (method->interleaves ? rows * row_bytes : 0);
    plan->scratch_size =
        layer->totals + (layer->is_deep ? rows * panels * TW_PANEL * sizeof(int64_t) : 0);
    return status;
}

static void add_to_totals(int64_t *restrict totals, const int32_t *restrict sums, size_t pixels) {
    for (; pixels > 0; pixels--, totals += TW_PANEL, sums += TW_PANEL) {
        for (size_t lane = 0; lane < TW_PANEL; lane++) {
            totals[lane] += sums[lane];
        }
    }
}

// Adds a chunk of terms to channels `begin` to `end` of its group; after the last, stores them.
static void compute_chunk(const tw_pixel_block *block, tw_terms chunk, size_t begin, size_t end) {
    const tw_layer *layer = tw_plan_state(block->plan);
    const tw_method *method = layer->method;
    const char *packed = block->buffers->packed;
    char *scratch = block->buffers->scratch;
    const bool is_last = chunk.first + chunk.count == layer->terms;
    const bool resumes = chunk.first > 0 && !layer->is_deep;
    const size_t rows = tw_whole_tiles(block->pixels);
    const bool may_store =
        is_last && layer->sums_are_results && (!method->interleaves || rows == block->pixels);
    // Between chunks, each panel keeps sums of its own.
    const size_t kept = chunk.count < layer->terms ? rows * TW_PANEL : 0;

    tw_product product = {.rows = block->source(block, chunk),
                          .start_step = resumes ? TW_PANEL_BYTES : 0};
    if (method->interleaves) {
        product.rows = tw_interleave_rows(scratch + layer->interleaved, product.rows);
    }
    tw_target target = {.pixel = block->output,
                        .step = block->output_step,
                        .pixels = block->pixels,
                        .channel = chunk.group * layer->channels + begin,
                        .lane = begin % TW_PANEL};
    const char *panel =
        packed + (chunk.group * layer->panels + begin / TW_PANEL) * layer->panel_bytes;
    const size_t weights = TW_PANEL_BYTES + chunk.first * method->element_size * TW_PANEL;
    for (size_t left = end - begin, at = 0; left > 0; at += kept, panel += layer->panel_bytes) {
        int32_t *sums = (int32_t *)(scratch + layer->sums) + at;
        int64_t *totals = layer->is_deep ? (int64_t *)(scratch + layer->totals) + at : NULL;
        target.channels = tw_smaller(left, TW_PANEL - target.lane);
        const bool stores = may_store && tw_takes_whole_panels(layer, &target);
        product.weights = panel + weights;
        product.channels = target.lane + target.channels;
        product.start = resumes ? (const void *)sums : panel;
        product.sums = stores ? (void *)tw_target_start(layer, &target) : sums;
        product.sums_step = stores ? target.step : TW_PANEL_BYTES;
        method->multiply(&product);
        if (is_last && !stores) {
            tw_finish(layer, packed, sums, totals, &target);
        } else if (totals != NULL) {
            add_to_totals(totals, sums, block->pixels);
        }
        left -= target.channels;
        target.channel += target.channels;
        target.lane = 0;
    }
}

void tw_compute_block(const tw_pixel_block *block) {
    const tw_layer *layer = tw_plan_state(block->plan);
    const size_t most = layer->terms > layer->chunk_terms ? PASS_PANELS * TW_PANEL : SIZE_MAX;
    for (size_t channel = block->first_channel; channel < block->end_channel;) {
        const size_t begin = channel % layer->channels;
        const size_t count =
            tw_smaller(tw_smaller(block->end_channel - channel, layer->channels - begin),
                       most - begin % TW_PANEL);
        if (layer->is_deep) {
            memset((char *)block->buffers->scratch + layer->totals, 0,
                   block->plan->scratch_size - layer->totals);
        }
        tw_terms chunk = {.group = channel / layer->channels};
        do {
            chunk.count = tw_smaller(layer->terms - chunk.first, layer->chunk_terms);
            compute_chunk(block, chunk, begin, begin + count);
        } while ((chunk.first += chunk.count) < layer->terms);
        channel += count;
    }
}
