// Interleaves four rows, for the packing of weights and for the methods that need it of the input.
#include "method.h"
#include "stage.h"

TW_INLINE void interleave_vectors(char *to, const char *const rows[4], size_t at, size_t unit) {
    uint8x16_t x[4];
    TW_UNROLLED
    for (size_t row = 0; row < 4; row++) {
        x[row] = vld1q_u8((const uint8_t *)rows[row] + at);
    }
    if (unit == 2) {
        vst4q_u16((uint16_t *)to, ((uint16x8x4_t){{(uint16x8_t)x[0], (uint16x8_t)x[1],
                                                   (uint16x8_t)x[2], (uint16x8_t)x[3]}}));
    } else if (unit == 4) {
        vst4q_u32((uint32_t *)to, ((uint32x4x4_t){{(uint32x4_t)x[0], (uint32x4_t)x[1],
                                                   (uint32x4_t)x[2], (uint32x4_t)x[3]}}));
    } else {
        vst4q_u64((uint64_t *)to, ((uint64x2x4_t){{(uint64x2_t)x[0], (uint64x2_t)x[1],
                                                   (uint64x2_t)x[2], (uint64x2_t)x[3]}}));
    }
}

TW_INLINE void interleave(char *to, const char *const from[4], size_t bytes, size_t unit) {
    const char *const rows[] = {from[0], from[1], from[2], from[3]}; // which no store can alias
    for (size_t at = 0; at < bytes; at += TW_VECTOR) {
        interleave_vectors(to, rows, at, unit);
        TW_STEP(to, TW_QUAD);
    }
}

void tw_interleave_four(char *to, const char *const rows[4], size_t bytes, size_t unit) {
    if (unit == 2) {
        interleave(to, rows, bytes, 2);
    } else if (unit == 4) {
        interleave(to, rows, bytes, 4);
    } else {
        interleave(to, rows, bytes, 8);
    }
}

tw_input_rows tw_interleave_rows(char *to, tw_input_rows rows) {
    enum { RUN = 8 };
    const size_t whole = rows.bytes - rows.bytes % TW_VECTOR;
    const char *last = rows.first + (rows.count - 1) * rows.step;
    char *tile = to;
    for (size_t first = 0; first < rows.count; first += TW_TILE, tile += TW_TILE * rows.bytes) {
        const char *from[TW_TILE];
        TW_UNROLLED
        for (size_t i = 0; i < TW_TILE; i++) {
            from[i] = first + i < rows.count ? rows.first + (first + i) * rows.step : last;
        }
        interleave(tile, from, whole, RUN);
        if (whole < rows.bytes) {
            TW_UNROLLED
            for (size_t i = 0; i < TW_TILE; i++) {
                memcpy(tile + TW_TILE * whole + i * RUN, from[i] + whole, RUN);
            }
        }
    }
    return (tw_input_rows){to, rows.bytes, rows.count, rows.bytes};
}
