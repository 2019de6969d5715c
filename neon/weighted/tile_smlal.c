// Widening multiply-adds of s16. Also serves qu8 and qs8, widened and less their zero point. It is
// in C, and so suits any CPU with NEON.
#include "routines.h"

enum { VECTORS = TW_PANEL / 4 };

// A macro, as lanes must be literals.
#define ADD_TERM(lane)                                                                             \
    do {                                                                                           \
        const int16x8x2_t w = vld1q_s16_x2((const int16_t *)tw_take(&weights, 2 * TW_PANEL));      \
        TW_UNROLLED for (size_t i = 0; i < rows * vectors; i++) {                                  \
            const int16x8_t eight = w.val[i % vectors / 2];                                        \
            sums[i] = vmlal_lane_s16(sums[i], i % 2 ? vget_high_s16(eight) : vget_low_s16(eight),  \
                                     terms[i / vectors], lane);                                    \
        }                                                                                          \
    } while (0)

TW_INLINE void multiply_tile(const tw_product *at, size_t rows, size_t vectors) {
    int32x4_t sums[TW_TILE * VECTORS];
    int16x4_t terms[TW_TILE];
    TW_UNROLLED
    for (size_t i = 0; i < rows * vectors; i++) {
        const char *start = (const char *)at->start + i / vectors * at->start_step;
        sums[i] = vld1q_s32((const int32_t *)start + i % vectors * 4);
    }
    const char *first = at->rows.first;
    const char *weights = at->weights;
    for (size_t left = at->rows.bytes / 8; left > 0; left--, first += 8) {
        TW_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            terms[row] = vld1_s16((const int16_t *)(first + row * at->rows.step));
        }
        ADD_TERM(0);
        ADD_TERM(1);
        ADD_TERM(2);
        ADD_TERM(3);
    }
    if (at->rows.bytes % 8 != 0) {
        TW_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            terms[row] = vcreate_s16(tw_load_word(first + row * at->rows.step, 4));
        }
        ADD_TERM(0);
        ADD_TERM(1);
    }
    TW_UNROLLED
    for (size_t i = 0; i < rows * vectors; i++) {
        char *to = (char *)at->sums + i / vectors * at->sums_step;
        vst1q_s32((int32_t *)to + i % vectors * 4, sums[i]);
    }
}

// Takes so many rows at a time, while there are that many.
TW_INLINE void multiply_rows(tw_product *rest, size_t rows, size_t vectors) {
    for (; rest->rows.count >= rows; rest->rows.count -= rows) {
        multiply_tile(rest, rows, vectors);
        rest->rows.first += rows * rest->rows.step;
        rest->start = (const char *)rest->start + rows * rest->start_step;
        rest->sums = (char *)rest->sums + rows * rest->sums_step;
    }
}

void tw_multiply_smlal(const tw_product *product) {
    tw_product rest = *product;
    if (rest.channels > TW_PANEL / 2) {
        multiply_rows(&rest, TW_TILE, VECTORS);
    } else {
        multiply_rows(&rest, TW_TILE, VECTORS / 2);
    }
    multiply_rows(&rest, 1, VECTORS);
}
