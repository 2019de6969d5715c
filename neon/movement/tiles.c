// Register transposes, written once for every unit and tile shape.
//
// A tile's rows are packed into registers end to end. Zipping the first half of the registers with
// the second rotates the bits of each unit's index left by one, so log2(rows) rounds of that
// exchange row and column. Unzipping rotates right, and needs log2(columns) rounds.
#include "common/specialize.h"
#include "transpose.h"

#include <arm_neon.h>
#include <string.h>

enum { MOST_VECTORS = 16, GROUP = 4 };

// Applies a two-register permute, named for each unit, to vectors of bytes.
#define BY_UNIT(unit, a, b, for_8, for_16, for_32, for_64)                                         \
    ((unit) == 1   ? for_8(a, b)                                                                   \
     : (unit) == 2 ? (uint8x16_t)for_16((uint16x8_t)(a), (uint16x8_t)(b))                          \
     : (unit) == 4 ? (uint8x16_t)for_32((uint32x4_t)(a), (uint32x4_t)(b))                          \
                   : (uint8x16_t)for_64((uint64x2_t)(a), (uint64x2_t)(b)))

TW_INLINE void zip_round(uint8x16_t *vectors, size_t count, size_t unit) {
    uint8x16_t zipped[MOST_VECTORS];
#pragma GCC unroll 8
    for (size_t i = 0; i < count / 2; i++) {
        const uint8x16_t a = vectors[i];
        const uint8x16_t b = vectors[i + count / 2];
        zipped[2 * i] = BY_UNIT(unit, a, b, vzip1q_u8, vzip1q_u16, vzip1q_u32, vzip1q_u64);
        zipped[2 * i + 1] = BY_UNIT(unit, a, b, vzip2q_u8, vzip2q_u16, vzip2q_u32, vzip2q_u64);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        vectors[i] = zipped[i];
    }
}

TW_INLINE void unzip_round(uint8x16_t *vectors, size_t count, size_t unit) {
    uint8x16_t unzipped[MOST_VECTORS];
#pragma GCC unroll 8
    for (size_t i = 0; i < count / 2; i++) {
        const uint8x16_t a = vectors[2 * i];
        const uint8x16_t b = vectors[2 * i + 1];
        unzipped[i] = BY_UNIT(unit, a, b, vuzp1q_u8, vuzp1q_u16, vuzp1q_u32, vuzp1q_u64);
        unzipped[i + count / 2] =
            BY_UNIT(unit, a, b, vuzp2q_u8, vuzp2q_u16, vuzp2q_u32, vuzp2q_u64);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        vectors[i] = unzipped[i];
    }
}

// A lane of several elements is only as aligned as one of them, hence the memcpy.
#define LOAD_LANE_AS(type)                                                                         \
    do {                                                                                           \
        type lanes = (type)vector;                                                                 \
        __typeof__(lanes[0]) lane = 0;                                                             \
        memcpy(&lane, in, sizeof lane);                                                            \
        lanes[index] = lane;                                                                       \
        vector = (uint8x16_t)lanes;                                                                \
    } while (0)

// Sets lane `index` of a vector whose lanes have `piece` bytes.
TW_INLINE uint8x16_t load_lane(uint8x16_t vector, size_t index, const uint8_t *in, size_t piece) {
    if (piece == 8) {
        LOAD_LANE_AS(uint64x2_t);
    } else if (piece == 4) {
        LOAD_LANE_AS(uint32x4_t);
    } else if (piece == 2) {
        LOAD_LANE_AS(uint16x8_t);
    } else {
        vector[index] = *in;
    }
    return vector;
}

TW_INLINE void store_lane(uint8x16_t vector, size_t index, uint8_t *out, size_t piece) {
    if (piece == TW_VECTOR) {
        vst1q_u8(out, vector);
    } else if (piece == 8) {
        const uint64_t lane = ((uint64x2_t)vector)[index];
        memcpy(out, &lane, sizeof lane);
    } else if (piece == 4) {
        const uint32_t lane = ((uint32x4_t)vector)[index];
        memcpy(out, &lane, sizeof lane);
    } else if (piece == 2) {
        const uint16_t lane = ((uint16x8_t)vector)[index];
        memcpy(out, &lane, sizeof lane);
    } else {
        *out = vector[index];
    }
}

// Fills a vector from pieces at the given offsets.
TW_INLINE uint8x16_t gather(const uint8_t *in, const size_t *offsets, size_t piece) {
    if (piece == TW_VECTOR) {
        return vld1q_u8(in + offsets[0]);
    }
    uint8x16_t vector = vdupq_n_u8(0);
    const size_t pieces = TW_VECTOR / piece;
#pragma GCC unroll 16
    for (size_t i = 0; i < pieces; i++) {
        vector = load_lane(vector, i, in + offsets[i], piece);
    }
    return vector;
}

// Loads and transposes a block whose sides are at most a vector long.
TW_INLINE void load_block(uint8x16_t *vectors, const uint8_t *in, const size_t *offsets,
                          size_t unit, size_t rows, size_t columns) {
    const size_t count = rows * columns * unit / TW_VECTOR;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        vectors[i] = gather(in, offsets + i * (rows / count), columns * unit);
    }
    const int rounds = __builtin_ctzl(tw_smaller(rows, columns));
#pragma GCC unroll 4
    for (int round = 0; round < rounds; round++) {
        if (rows <= columns) {
            zip_round(vectors, count, unit);
        } else {
            unzip_round(vectors, count, unit);
        }
    }
}

// Multiples of the strides, kept in registers so that an access needs no arithmetic. There are
// registers for every row of the input, but only for a group of columns.
typedef struct multiples {
    size_t in[MOST_VECTORS];
    size_t out[GROUP + 1];
} multiples;

TW_INLINE void list_multiples(size_t *list, size_t count, size_t stride) {
    list[0] = 0;
#pragma GCC unroll 16
    for (size_t i = 1; i < count; i++) {
        list[i] = list[i - 1] + stride;
        TW_HIDE(list[i]);
    }
}

// A tile taller than a vector is a stack of square blocks, so that it writes longer runs. Returns
// where the column after its last goes.
TW_INLINE uint8_t *transpose_tile(const uint8_t *in, uint8_t *out, const multiples *strides,
                                  size_t unit, size_t rows, size_t columns) {
    const size_t block_rows = tw_smaller(rows, TW_VECTOR / unit);
    const size_t blocks = rows / block_rows;
    const size_t count = block_rows * columns * unit / TW_VECTOR; // vectors in a block
    uint8x16_t vectors[MOST_VECTORS];
#pragma GCC unroll 4
    for (size_t block = 0; block < blocks; block++) {
        load_block(vectors + block * count, in, strides->in + block * block_rows, unit, block_rows,
                   columns);
    }
    const size_t lanes = columns / count;
    const size_t group = blocks > 1 ? 1 : tw_smaller(columns, GROUP);
#pragma GCC unroll 16
    for (size_t column = 0; column < columns; column++) {
#pragma GCC unroll 4
        for (size_t block = 0; block < blocks; block++) {
            store_lane(vectors[block * count + column / lanes], column % lanes,
                       out + strides->out[column % group] + block * TW_VECTOR, block_rows * unit);
        }
        if ((column + 1) % group == 0) {
            TW_STEP(out, strides->out[group]);
        }
    }
    return out;
}

// The last tile overlaps its neighbour, so as to end where the line does.
TW_INLINE void transpose_line(const uint8_t *in, uint8_t *out, tw_matrix matrix, size_t length,
                              size_t unit, size_t rows, size_t columns) {
    multiples strides;
    list_multiples(strides.in, rows, matrix.in_stride);
    list_multiples(strides.out, GROUP + 1, matrix.out_stride);
    const bool down = tw_tile_runs_down(unit, rows, columns);
    const size_t side = down ? rows : columns;
    const size_t in_step = down ? matrix.in_stride : unit;
    const size_t out_step = down ? unit : matrix.out_stride;
    for (size_t tiles = length / side, left = length % side;; tiles = 1, left = 0) {
        do {
            uint8_t *next_column = transpose_tile(in, out, &strides, unit, rows, columns);
            out = down ? out + side * unit : next_column;
            TW_STEP(in, side * in_step);
        } while (--tiles > 0);
        if (left == 0) {
            return;
        }
        TW_HIDE(left); // or gcc repeats the arithmetic below for every tile
        in -= (side - left) * in_step;
        out -= (side - left) * out_step;
    }
}

#define DEFINE_LINE(name, unit, rows, columns)                                                     \
    static void name(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t length) {    \
        transpose_line(in, out, *matrix, length, unit, rows, columns);                             \
    }

DEFINE_LINE(line_8bit_16x16, 1, 16, 16)
DEFINE_LINE(line_8bit_8x16, 1, 8, 16)
DEFINE_LINE(line_8bit_16x8, 1, 16, 8)
DEFINE_LINE(line_8bit_4x16, 1, 4, 16)
DEFINE_LINE(line_8bit_16x4, 1, 16, 4)
DEFINE_LINE(line_8bit_8x8, 1, 8, 8)
DEFINE_LINE(line_8bit_16x1, 1, 16, 1)
DEFINE_LINE(line_8bit_1x16, 1, 1, 16)
DEFINE_LINE(line_16bit_16x8, 2, 16, 8)
DEFINE_LINE(line_16bit_8x8, 2, 8, 8)
DEFINE_LINE(line_16bit_4x8, 2, 4, 8)
DEFINE_LINE(line_16bit_8x4, 2, 8, 4)
DEFINE_LINE(line_16bit_4x4, 2, 4, 4)
DEFINE_LINE(line_16bit_8x1, 2, 8, 1)
DEFINE_LINE(line_16bit_1x8, 2, 1, 8)
DEFINE_LINE(line_32bit_16x4, 4, 16, 4)
DEFINE_LINE(line_32bit_8x4, 4, 8, 4)
DEFINE_LINE(line_32bit_4x4, 4, 4, 4)
DEFINE_LINE(line_32bit_2x4, 4, 2, 4)
DEFINE_LINE(line_32bit_4x2, 4, 4, 2)
DEFINE_LINE(line_32bit_16x1, 4, 16, 1)
DEFINE_LINE(line_32bit_4x1, 4, 4, 1)
DEFINE_LINE(line_32bit_1x4, 4, 1, 4)
DEFINE_LINE(line_64bit_8x2, 8, 8, 2)
DEFINE_LINE(line_64bit_2x2, 8, 2, 2)

const tw_tile tw_tiles[] = {
    {1, 16, 16, line_8bit_16x16}, {1, 8, 16, line_8bit_8x16},
    {1, 16, 8, line_8bit_16x8},   {1, 4, 16, line_8bit_4x16},
    {1, 16, 4, line_8bit_16x4},   {1, 8, 8, line_8bit_8x8},
    {1, 16, 1, line_8bit_16x1},   {1, 1, 16, line_8bit_1x16},
    {2, 16, 8, line_16bit_16x8},  {2, 8, 8, line_16bit_8x8},
    {2, 4, 8, line_16bit_4x8},    {2, 8, 4, line_16bit_8x4},
    {2, 4, 4, line_16bit_4x4},    {2, 8, 1, line_16bit_8x1},
    {2, 1, 8, line_16bit_1x8},    {4, 16, 4, line_32bit_16x4},
    {4, 8, 4, line_32bit_8x4},    {4, 4, 4, line_32bit_4x4},
    {4, 2, 4, line_32bit_2x4},    {4, 4, 2, line_32bit_4x2},
    {4, 16, 1, line_32bit_16x1},  {4, 4, 1, line_32bit_4x1},
    {4, 1, 4, line_32bit_1x4},    {8, 8, 2, line_64bit_8x2},
    {8, 2, 2, line_64bit_2x2},    {0},
};
