// A row is covered by pieces of one size, and the last piece overlaps its neighbour so as to end
// where the row does. The size is chosen once for all rows. A fill is a copy whose source, the
// pattern, stands still.
#include "rows.h"

#include <arm_neon.h>
#include <string.h>

typedef struct job {
    const uint8_t *in;
    uint8_t *out;
    size_t size;
    tw_axis rows;
    bool fills;
} job;

// Copies `piece` bytes, a power of two up to a vector.
TW_INLINE void copy_piece(const uint8_t *restrict in, uint8_t *restrict out, size_t piece) {
    if (piece == TW_VECTOR) {
        vst1q_u8(out, vld1q_u8(in));
    } else if (piece == TW_VECTOR / 2) {
        vst1_u8(out, vld1_u8(in));
    } else {
        memcpy(out, in, piece);
    }
}

// Rows of more than pieces - 1 pieces, and at most `pieces`.
TW_INLINE void short_rows(job work, size_t piece, size_t pieces) {
    uint8_t value[TW_VECTOR]; // a copy that the stores cannot alias, so it stays in a register
    if (work.fills) {
        copy_piece(work.in, value, piece);
    }
    const size_t last = pieces == 1 ? 0 : work.size - piece;
#pragma GCC unroll 2
    for (size_t row = 0; row < work.rows.extent; row++) {
        const uint8_t *in = work.in + row * work.rows.in_step;
        uint8_t *out = work.out + row * work.rows.out_step;
#pragma GCC unroll 8
        for (size_t i = 0; i < pieces; i++) {
            const size_t at = i + 1 < pieces ? i * piece : last;
            copy_piece(work.fills ? value : in + at, out + at, piece);
        }
    }
}

// The load does not write its address back, which would stall the next one on an in-order core.
TW_INLINE void move_quads(job *row, uint8x16x4_t pattern, size_t quads) {
#pragma GCC unroll 8
    for (size_t i = 0; i < quads; i++) {
        vst1q_u8_x4(row->out, row->fills ? pattern : vld1q_u8_x4(row->in + i * TW_QUAD));
        TW_STEP(row->out, TW_QUAD);
    }
    row->in += row->fills ? 0 : quads * TW_QUAD;
}

TW_INLINE void long_rows(job work) {
    enum { BLOCK = 8 }; // quads
    const uint8x16x4_t pattern = vld1q_u8_x4(work.in);
    const size_t quads = (work.size - 1) / TW_QUAD; // before the last
    const size_t last = work.size - TW_QUAD;
    for (size_t index = 0; index < work.rows.extent; index++) {
        const uint8_t *in = work.in + index * work.rows.in_step;
        uint8_t *out = work.out + index * work.rows.out_step;
        job row = {.in = in, .out = out, .fills = work.fills};
        for (size_t blocks = quads / BLOCK; blocks > 0; blocks--) {
            move_quads(&row, pattern, BLOCK);
        }
#pragma GCC unroll 3
        for (int bit = 2; bit >= 0; bit--) {
            if ((quads >> bit & 1) != 0) {
                move_quads(&row, pattern, (size_t)1 << bit);
            }
        }
        vst1q_u8_x4(out + last, work.fills ? pattern : vld1q_u8_x4(in + last));
    }
}

// Rows of at least `piece` bytes, and less than twice that.
TW_INLINE void one_or_two_pieces(job work, size_t piece) {
    if (work.size == piece) {
        short_rows(work, piece, 1);
    } else {
        short_rows(work, piece, 2);
    }
}

TW_INLINE void move_rows(job work) {
    const size_t vectors = (work.size + TW_VECTOR - 1) / TW_VECTOR;
    if (vectors > 6) {
        long_rows(work);
    } else if (vectors == 6) {
        short_rows(work, TW_VECTOR, 6);
    } else if (vectors == 5) {
        short_rows(work, TW_VECTOR, 5);
    } else if (vectors == 4) {
        short_rows(work, TW_VECTOR, 4);
    } else if (vectors == 3) {
        short_rows(work, TW_VECTOR, 3);
    } else if (work.size >= TW_VECTOR) {
        one_or_two_pieces(work, TW_VECTOR);
    } else if (work.size >= 8) {
        one_or_two_pieces(work, 8);
    } else if (work.size >= 4) {
        one_or_two_pieces(work, 4);
    } else if (work.size >= 2) {
        one_or_two_pieces(work, 2);
    } else {
        short_rows(work, 1, 1);
    }
}

void tw_copy_rows(const uint8_t *in, uint8_t *out, size_t size, const tw_axis *rows) {
    move_rows((job){in, out, size, *rows, .fills = false});
}

void tw_fill_rows(const tw_pattern *pattern, uint8_t *out, size_t size, const tw_axis *rows) {
    move_rows((job){pattern->bytes, out, size, {rows->extent, 0, rows->out_step}, .fills = true});
}
