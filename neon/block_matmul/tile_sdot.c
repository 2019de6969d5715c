// SDOT: four terms of each of four channels in one instruction.
#include "nibbles.h"

enum { RUN = 4, FEWEST_ROWS = 1, ROW_STEP = TW_GRANULE };

// A macro, as lanes must be literals.
#define ADD_RUN(dots, rows, weights, x, lane)                                                      \
    TW_UNROLLED for (size_t i = 0; i < 4 * (rows); i++) {                                          \
        (dots)[i] = vdotq_laneq_s32((dots)[i], (weights).val[i % 4], (x)[i / 4], lane);            \
    }

#define ADD_TWO_RUNS(dots, rows, panel, in_nibbles, x, lane)                                       \
    do {                                                                                           \
        const int8x16x4_t packed = tw_take_x4(panel);                                              \
        const int8x16x4_t even = (in_nibbles) ? tw_nibbles_x4(packed, false) : packed;             \
        ADD_RUN(dots, rows, even, x, lane)                                                         \
        const int8x16x4_t odd = (in_nibbles) ? tw_nibbles_x4(packed, true) : tw_take_x4(panel);    \
        ADD_RUN(dots, rows, odd, x, (lane) + 1)                                                    \
    } while (0)

TW_INLINE void add_granule(int32x4_t *dots, const char *granule, const char **panel, size_t rows,
                           bool in_nibbles) {
    int8x16_t x[TW_TILE_ROWS];
    TW_UNROLLED
    for (size_t row = 0; row < rows; row++) {
        x[row] = vld1q_s8((const int8_t *)granule + row * ROW_STEP);
    }
    ADD_TWO_RUNS(dots, rows, panel, in_nibbles, x, 0);
    ADD_TWO_RUNS(dots, rows, panel, in_nibbles, x, 2);
}

// The dot products are in that order already.
#define sort_by_row(dots, rows)

#include "tile.h"

const tw_tile_method tw_tile_sdot = {
    .run = RUN, .row_step = ROW_STEP, .half_step = TW_GRANULE / 2, .multiply = multiply};
