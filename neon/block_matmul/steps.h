// The steps of block_matmul, in the order in which they run.
#pragma once

#include "layout.h"

tw_status tw_block_configure(tw_plan *plan, tw_block_layer *layer, const tw_block_method *method);

// Writes the tables with which packed memory starts, and returns that of segments.
const tw_segment *tw_write_tables(const tw_block_layer *layer, char *packed);
tw_status tw_block_pack(const tw_plan *plan, void *state, const tw_buffers *buffers);
// A channel's bias, or one of its scales or offsets.
float tw_read_factor(const tw_plan *plan, const tw_buffers *buffers, size_t input, size_t channel,
                     size_t index);

void tw_block_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// The least and the greatest of some activations and 0.
typedef struct tw_extent {
    float low, high;
} tw_extent;

// The rows that are staged in scratch.
typedef struct tw_band {
    const tw_block_layer *layer;
    const tw_chunk *chunks;
    const tw_segment *segments;
    char *scratch;
    tw_extent of_tensor; // only with dynamic_block=tensor
    size_t rows;
    size_t rows_in_fours; // the rest have a tile each
    size_t padded_rows;   // the greater of the two

    // A row's result is bias + scale * sum + zero_term * row_sums. Where it has several blocks of
    // activations, its segments are scaled one by one, and these are 1 and 0.
    float scales[TW_BAND_ROWS], zero_terms[TW_BAND_ROWS];
} tw_band;

// What each row multiplies a segment's sums of weights by, or its offsets.
static inline float *tw_terms_of(const tw_band *band, size_t array, size_t segment) {
    return (float *)(band->scratch + array) + segment * band->padded_rows;
}

// An empty band. This overwrites scratch.
tw_band tw_begin_bands(const tw_plan *plan, const tw_buffers *buffers);
// Stages up to band_rows rows: as tiles if they are quantized, and else in f32.
void tw_stage_band(const tw_plan *plan, const tw_buffers *buffers, size_t first, size_t rows,
                   tw_band *band);

tw_extent tw_widen_extent(tw_extent extent, const float *x, size_t count);
void tw_quantize_four_rows(const tw_block_matmul_params *params, tw_band *band, size_t row,
                           const float *const x[TW_TILE_ROWS]);
void tw_quantize_row(const tw_block_matmul_params *params, tw_band *band, size_t row,
                     const float *x);

// A *pass* takes a band and as many panels as leave no more than TW_BAND_ROWS rows of sums. Both
// write its products, plus the bias, as float[panels][padded_rows][TW_PANEL].
void tw_float_products(const tw_band *band, const char *panel, size_t channels, float *sums);
void tw_integer_products(const tw_band *band, const char *panels, size_t count, float *sums);

typedef struct tw_pass_sums {
    float *first;
    size_t row_step, panel_step; // floats
} tw_pass_sums;

// Clamps, encodes and stores the sums of a part of the output, and may overwrite them. They start
// with the panel that holds its first channel.
void tw_block_finish(const tw_plan *plan, const tw_buffers *buffers, tw_pass_sums sums,
                     const tw_window *part);
