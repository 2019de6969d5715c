// Runs a tile routine over a band of quantized rows.
#include "steps.h"

// The chunks of a deep sum add up in double, so that their number adds no error.
static void add_chunks(const tw_block_layer *layer, tw_tile_cursor at, size_t rows, float *sums) {
    float64x2_t totals[TW_TILE_ROWS * TW_PANEL / 2] = {0};
    const size_t pairs = rows * TW_PANEL / 2;
    for (size_t k = 0; k < layer->depth; k += TW_INTEGER_CHUNK) {
        at = layer->method->multiply(layer, at, rows, sums);
        for (size_t i = 0; i < pairs; i++) {
            totals[i] = vaddq_f64(totals[i], vcvt_f64_f32(vld1_f32(sums + 2 * i)));
            vst1_f32(sums + 2 * i, vdup_n_f32(0));
        }
    }
    for (size_t i = 0; i < pairs; i++) {
        vst1_f32(sums + 2 * i, vcvt_f32_f64(totals[i]));
    }
}

void tw_add_integer_products(const tw_block_layer *layer, const char *scratch, size_t rows,
                             const char *panel, float *sums) {
    tw_tile_cursor at = {scratch + layer->work, panel};
    for (size_t row = 0; row < rows; row += TW_TILE_ROWS, at.tile += layer->tile_bytes) {
        const size_t height = tw_smaller(rows - row, TW_TILE_ROWS);
        if (layer->depth > TW_INTEGER_CHUNK) {
            add_chunks(layer, at, height, sums + row * TW_PANEL);
        } else if (layer->depth > 0) {
            layer->method->multiply(layer, at, height, sums + row * TW_PANEL);
        }
    }
}
