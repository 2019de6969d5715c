// How block_matmul lays out packed weights and quantized activations.
//
// K is cut into *chunks*, whose weights fit the first cache, and into *segments* wherever a chunk,
// a block of weights or a block of activations ends, so that one scale of each kind holds
// throughout a segment. Each segment is padded with zeros to whole *granules* of 16 terms, so the
// inner loops never meet a tail.
//
// Packed memory starts with a table of the chunks and one of the segments. Then come the *panels*,
// each for 16 channels:
//
//     float bias[16];
//     float row_sums[16];                 of the scaled weights; for a zero point that a row shares
//     float segment_sums[segments][16];   the same; only if each block has its own zero point
//     T scales[segments][16];             T is the type that `scales` names
//     T offsets[segments][16];            only with offsets=yes
//     the weights
//
// A *quad* is four registers with 8 terms of 8 channels, as int8_t[8 / run][8][run]. For each 8
// terms there is a quad of the *low* channels, 0 to 7, and one of the *high* channels. Weights of
// up to four bits share one quad: low channels in the low nibbles, unsigned, and high channels in
// the high nibbles, signed. Where that or int8_t does not suit their range, weights are stored with
// their top bit flipped, which adds a constant to them: their *excess*.
#pragma once

#include "weighted/method.h"

#include <twincheck/kernel.h>
#include <twincheck/ops/block_matmul.h>

enum {
    TW_GRANULE = 16,
    TW_QUAD_TERMS = 8,
    TW_NIBBLE_SHIFT = 4,
    TW_TILE_ROWS = 4,
    TW_BAND_ROWS = 64, // so many rows, or half as many, are staged at a time and share each panel
    // The terms in a chunk: a panel has 32 KiB of them as bytes, or 16 KiB as f32.
    TW_INTEGER_CHUNK = 2048,
    TW_FLOAT_CHUNK = 256,
};

typedef struct tw_chunk {
    uint32_t segments, granules;
} tw_chunk;

typedef struct tw_segment {
    uint16_t granules, terms; // assembly knows this order
} tw_segment;

// A *tile* holds four rows of quantized activations, or a single one. For each segment it has a
// header, and then int8_t[terms / 8][rows][8]. The header has these fields, each a 32-bit word for
// every row.
enum {
    TW_LOW_START, // where the dot products of the low channels start, so that the excess cancels
    TW_HIGH_START,
    TW_SEGMENT_SCALE, // a float
    TW_MINUS_ZERO_POINT,
    TW_HEADER_FIELDS,
};

// Multiplies a chunk of four rows by a chunk of a panel, as bytes, and writes TW_PANEL sums for
// each row. Each segment's dot products are multiplied by its `scales`, and with `scales_segments`
// by the scale in its header too. Zero points and offsets are left out.
typedef void tw_tile_routine(const char *tile, const tw_segment *segments, const tw_segment *end,
                             const int8_t *weights, const float *scales, bool scales_segments,
                             float *sums);

// The same for a single row, which takes weights and scales as they are packed.
typedef void tw_row_routine(const char *tile, const tw_segment *segments, const tw_segment *end,
                            const int8_t *weights, const void *scales, bool scales_segments,
                            float *sums, tw_type scale_type);

typedef struct tw_block_method {
    size_t run;         // of weights: 4 or 8
    size_t chunk;       // terms
    int32_t parts;      // the lanes over which one_row spreads a dot product
    size_t fewest_rows; // that are worth a tile of four
    tw_tile_routine *four_rows;
    tw_row_routine *one_row[2]; // by whether they are nibbles
} tw_block_method;

// The state of every variant.
typedef struct tw_block_layer {
    const tw_block_method *method;
    tw_type scale_type;
    bool in_nibbles, has_offsets;
    bool scales_segments;         // a row has several blocks of activations
    bool has_segment_zero_points; // and they are asymmetric
    uint8_t flipped_bits;         // of a stored byte
    int32_t excess[2];            // of the low and the high channels
    size_t depth;
    size_t block, dynamic_block, chunk; // lengths; SIZE_MAX for a whole row
    size_t chunk_count, segment_count, granule_count;
    size_t band_rows;
    size_t granule_bytes; // of a panel
    size_t factor_bytes;  // of a panel's scales or offsets for one segment
    size_t row_bytes;     // of a quantized row
    size_t row_floats;    // the room for a row in f32

    // Where things lie, in bytes.
    struct {
        size_t segments, panels;
    } packed;
    struct {
        size_t segment_sums, scales, offsets, weights, end;
    } panel;
    // Scratch starts with rows in f32: a band of them, or a tile if they are quantized.
    struct {
        size_t tiles;
        size_t zero_terms, offset_terms; // see tw_terms_of
        size_t factors, weights;         // a chunk of a panel, widened
        size_t sums, totals;             // of a pass; the second over its chunks
    } scratch;
} tw_block_layer;

static inline size_t tw_count_granules(size_t terms) {
    return (terms + TW_GRANULE - 1) / TW_GRANULE;
}

// The bytes that one row of a tile takes for so many segments and granules.
static inline size_t tw_tile_row_bytes(size_t segments, size_t granules) {
    return segments * TW_HEADER_FIELDS * sizeof(int32_t) + granules * TW_GRANULE;
}
