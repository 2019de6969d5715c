// How block_matmul lays out packed weights and quantized activations.
//
// K is cut into *segments* wherever a block of weights, a block of activations or a chunk ends, so
// that one scale of each kind holds throughout a segment. Each is padded to whole *granules* of 16
// terms, with weights of 0, so the inner loops never meet a tail.
//
// A *panel* holds the weights of 16 channels: their biases, then for each segment
//
//     float scales[16];
//     int32_t sums[16];     of each channel's stored weights; only with dynamic=asymmetric
//     float offsets[16];    only with offsets=yes
//     int8_t weights[terms / run][16][run];
//
// Weights of up to four bits take half that room: each odd run lies in the high nibbles of the even
// one before it, and a nibble stands for the byte that has it on top, so for 16 times its value.
// u4 and u8 weights are stored with their top bit flipped, which makes them signed.
#pragma once

#include "weighted/method.h"

#include <twincheck/kernel.h>

enum {
    TW_GRANULE = 16,
    TW_TILE_ROWS = 4,
    TW_TILE_GRANULE_BYTES = TW_TILE_ROWS * TW_GRANULE,
    TW_BAND_ROWS = 32, // so many rows are staged at a time, and share each pass over the weights
    TW_NIBBLE_SHIFT = 4,
    TW_FLIPPED_BIT = 128, // what flipping has taken off a stored weight

    // The terms in a chunk. So many products of 255 * 255 fit an int32_t, and so many f32 weights
    // of a panel fit the first cache.
    TW_INTEGER_CHUNK = 1 << 15,
    TW_FLOAT_CHUNK = 256,
};

// A *tile* holds four rows of quantized activations: for each segment this, then its granules.
typedef struct tw_segment_header {
    float scales[TW_TILE_ROWS];
    int32_t minus_zero_points[TW_TILE_ROWS];
    int32_t flip_corrections[TW_TILE_ROWS]; // TW_FLIPPED_BIT times the sum of q - z
    float totals[TW_TILE_ROWS];             // the scale times that sum
    uint32_t granules;
    uint32_t ends_chunk;
    uint32_t padding[2];
} tw_segment_header;

// Where a tile routine reads next.
typedef struct tw_tile_cursor {
    const char *tile, *panel;
} tw_tile_cursor;

typedef struct tw_block_layer tw_block_layer;

// Adds the products of one chunk, for the first `rows` rows of a tile, to TW_PANEL sums for each of
// its rows. Returns the cursor of the next chunk.
typedef tw_tile_cursor tw_tile_routine(const tw_block_layer *layer, tw_tile_cursor at, size_t rows,
                                       float *sums);

typedef struct tw_tile_method {
    size_t run; // of weights: a power of two, up to 8
    // In a tile's granule, the bytes from a row to the next, and from its first 8 terms to the
    // rest.
    size_t row_step, half_step;
    tw_tile_routine *multiply;
} tw_tile_method;

extern const tw_tile_method tw_tile_smlal, tw_tile_sdot, tw_tile_smmla;

// The state of every variant.
struct tw_block_layer {
    const tw_tile_method *method;
    bool in_nibbles, is_flipped, has_zero_points, has_offsets;
    size_t depth;
    size_t block, dynamic_block, chunk; // lengths; SIZE_MAX for a whole row
    size_t granule_bytes;               // of a panel
    size_t panel_bytes, tile_bytes;
    size_t row_floats; // the room for a row of activations in f32

    // Scratch starts with such rows: a band of them, or one if they are quantized.
    size_t work; // where a band's tiles begin, or else a chunk of weights in f32
    size_t sums; // where two arrays of a band's sums for one panel begin
};

static inline size_t tw_count_granules(size_t terms) {
    return (terms + TW_GRANULE - 1) / TW_GRANULE;
}

// The terms in the segment that starts at term k.
static inline size_t tw_segment_length(const tw_block_layer *layer, size_t k) {
    const size_t in_blocks = tw_smaller(layer->block - k % layer->block,
                                        layer->dynamic_block - k % layer->dynamic_block);
    return tw_smaller(in_blocks, tw_smaller(layer->chunk - k % layer->chunk, layer->depth - k));
}

// The bytes of a panel's segment that come before its weights.
static inline size_t tw_factor_bytes(const tw_block_layer *layer) {
    return (size_t)(1 + layer->has_zero_points + layer->has_offsets) * TW_PANEL_BYTES;
}
