// SMMLA: eight terms of two rows and two channels in one instruction.
#include "nibbles.h"

enum { RUN = 8, FEWEST_ROWS = 2, ROW_STEP = RUN, HALF_STEP = TW_TILE_ROWS * RUN };
enum { CHANNEL_PAIRS = TW_PANEL / 2 };

// Adds one run of four pairs of channels, for each pair of rows.
TW_INLINE void add_run(int32x4_t *dots, const int8x16_t *x, int8x16x4_t weights, size_t rows) {
    TW_UNROLLED
    for (size_t i = 0; i < 2 * rows; i++) {
        int32x4_t *dot = &dots[i / 4 * CHANNEL_PAIRS + i % 4];
        *dot = vmmlaq_s32(*dot, x[i / 4], weights.val[i % 4]);
    }
}

// A last odd row pairs with whatever its tile holds, and that row's sums go unused.
TW_INLINE void add_granule(int32x4_t *dots, const char *granule, const char **panel, size_t rows,
                           bool in_nibbles) {
    int8x16_t x[2][TW_TILE_ROWS / 2];
    TW_UNROLLED
    for (size_t i = 0; i < rows; i++) {
        x[i % 2][i / 2] = vld1q_s8((const int8_t *)granule + i % 2 * HALF_STEP + i / 2 * TW_VECTOR);
    }
    const size_t loads = in_nibbles ? 2 : 4;
    TW_UNROLLED
    for (size_t i = 0; i < loads; i++) {
        const int8x16x4_t packed = tw_take_x4(panel);
        if (in_nibbles) {
            add_run(dots + 4 * i, x[0], tw_nibbles_x4(packed, false), rows);
            add_run(dots + 4 * i, x[1], tw_nibbles_x4(packed, true), rows);
        } else {
            add_run(dots + i % 2 * 4, x[i / 2], packed, rows);
        }
    }
}

// A register holds a 2x2 block: two channels of the upper row, then of the lower.
TW_INLINE void sort_by_row(int32x4_t *dots, size_t rows) {
    int64x2_t blocks[TW_TILE_ROWS / 2 * CHANNEL_PAIRS];
    TW_UNROLLED
    for (size_t i = 0; i < 4 * rows; i++) {
        blocks[i] = vreinterpretq_s64_s32(dots[i]);
    }
    TW_UNROLLED
    for (size_t i = 0; i < 4 * rows; i += 2) {
        int32x4_t *upper = &dots[i / CHANNEL_PAIRS * CHANNEL_PAIRS + i % CHANNEL_PAIRS / 2];
        upper[0] = vreinterpretq_s32_s64(vzip1q_s64(blocks[i], blocks[i + 1]));
        upper[4] = vreinterpretq_s32_s64(vzip2q_s64(blocks[i], blocks[i + 1]));
    }
}

#include "tile.h"

const tw_tile_method tw_tile_smmla = {
    .run = RUN, .row_step = ROW_STEP, .half_step = HALF_STEP, .multiply = multiply};
