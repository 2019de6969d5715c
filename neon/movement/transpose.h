// Boxes in which the input and the output are contiguous along different axes.
#pragma once

#include "box.h"

// A matrix is named as the input holds it: the units of a row are adjacent there, and the units
// of a column are adjacent in the output.
typedef struct tw_matrix {
    size_t rows, columns;
    size_t in_stride;  // bytes between rows of the input
    size_t out_stride; // bytes between columns in the output
} tw_matrix;

// Transposes a line of tiles that is `length` units long, at least one tile.
typedef void tw_tile_line(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t length);

// A block that is transposed in registers.
typedef struct tw_tile {
    uint8_t unit, rows, columns;
    tw_tile_line *line;
} tw_tile;

// By unit, then cheapest per element first. Ended by a unit of 0.
extern const tw_tile tw_tiles[];

// A line runs along the longer side of a narrow tile, and otherwise along the input's rows.
static inline bool tw_tile_runs_down(size_t unit, size_t rows, size_t columns) {
    return rows > columns && columns * unit < 16;
}

// For units of 1, 2 or 4 bytes, 2 to 4 channels and at least a vector's worth of pixels.
// Interleaving takes a row per channel to an output without gaps; deinterleaving takes an input
// without gaps and with a column per channel.
void tw_interleave(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t unit);
void tw_deinterleave(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t unit);

// Copies the box and uses it up; or returns false, if neither side has a contiguous axis long
// enough for a tile.
bool tw_try_transpose(tw_box *box);
