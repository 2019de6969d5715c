// The steps of block_matmul, in the order in which they run.
#pragma once

#include "layout.h"

tw_status tw_block_configure(tw_plan *plan, tw_block_layer *layer, const tw_tile_method *method);
tw_status tw_block_pack(const tw_plan *plan, void *state, const tw_buffers *buffers);
void tw_block_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// Copies a row of activations as f32, and writes up to layer->row_floats in all.
void tw_stage_row(const tw_plan *plan, const tw_buffers *buffers, size_t row, float *to);

// The least and the greatest of some activations and 0.
typedef struct tw_extent {
    float low, high;
} tw_extent;

// That of all activations. It overwrites scratch.
tw_extent tw_measure_tensor(const tw_plan *plan, const tw_buffers *buffers);
// Quantizes a staged row into row `row` of a tile. `of_tensor` is for dynamic_block=tensor.
void tw_quantize_row(const tw_plan *plan, const float *x, tw_extent of_tensor, char *tile,
                     size_t row);

// Stages up to TW_BAND_ROWS rows in scratch: as tiles if they are quantized.
void tw_stage_band(const tw_plan *plan, const tw_buffers *buffers, size_t first, size_t rows,
                   tw_extent of_tensor);

// Both add the products of a band's rows and one panel, from its first segment on, to the sums.
void tw_add_float_products(const tw_block_layer *layer, char *scratch, size_t rows,
                           const char *panel, size_t channels, float *sums);
void tw_add_integer_products(const tw_block_layer *layer, const char *scratch, size_t rows,
                             const char *panel, float *sums);

// Clamps, encodes and stores the sums of some channels of one panel.
void tw_block_finish(const tw_plan *plan, const tw_buffers *buffers, float *sums,
                     const tw_window *part);

// For packing: a channel's bias, or one of its scales or offsets.
float tw_read_factor(const tw_plan *plan, const tw_buffers *buffers, size_t input, size_t channel,
                     size_t index);
