// SMLAL, on values widened to 16 bits: one term of four channels in one instruction.
#include "nibbles.h"

enum { RUN = 1, FEWEST_ROWS = 1, ROW_STEP = TW_GRANULE, HALF = TW_GRANULE / 2 };

TW_INLINE void add_term(int32x4_t *dots, int8x16_t weights, const int16x8_t *x, size_t lane,
                        size_t rows) {
    const int16x8_t low = vmovl_s8(vget_low_s8(weights));
    const int16x8_t high = vmovl_high_s8(weights);
    TW_UNROLLED
    for (size_t row = 0; row < rows; row++, dots += 4) {
        const int16_t term = x[row][lane];
        dots[0] = vmlal_n_s16(dots[0], vget_low_s16(low), term);
        dots[1] = vmlal_high_n_s16(dots[1], low, term);
        dots[2] = vmlal_n_s16(dots[2], vget_low_s16(high), term);
        dots[3] = vmlal_high_n_s16(dots[3], high, term);
    }
}

TW_INLINE int8x16_t take_weights(const char **panel) {
    return vld1q_s8((const int8_t *)tw_take(panel, TW_VECTOR));
}

TW_INLINE void add_granule(int32x4_t *dots, const char *granule, const char **panel, size_t rows,
                           bool in_nibbles) {
    for (const char *half = granule; half < granule + TW_GRANULE; half += HALF) {
        TW_HIDE(half); // unrolling this loop too would gain little
        int16x8_t x[TW_TILE_ROWS];
        TW_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            x[row] = vmovl_s8(vld1_s8((const int8_t *)half + row * ROW_STEP));
        }
        TW_UNROLLED
        for (size_t lane = 0; lane < HALF; lane += 2) {
            const int8x16_t packed = take_weights(panel);
            add_term(dots, in_nibbles ? tw_low_nibbles(packed) : packed, x, lane, rows);
            add_term(dots, in_nibbles ? tw_high_nibbles(packed) : take_weights(panel), x, lane + 1,
                     rows);
        }
    }
}

// The dot products are in that order already.
#define sort_by_row(dots, rows)

#include "tile.h"

const tw_tile_method tw_tile_smlal = {
    .run = RUN, .row_step = ROW_STEP, .half_step = HALF, .multiply = multiply};
