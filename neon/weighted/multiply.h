// Template of a tw_multiply, named `multiply`. It works in 32-bit *words* of a row, each of which
// holds one, two or four terms and meets 64 bytes of weights. The including file includes one of
// the sums_*.h headers, and defines:
//
//     WORD_TIMES(sum, weights, vector, words, lane)
//                                         `sum` plus the products of word `lane` for the four
//                                         channels of `vector`; a macro, as lanes must be literals
//
// `weights` and `words` are registers of raw bytes. Four rows take 16 registers for sums, 4 for
// words and 4 for weights.
#pragma once

enum { TILE_ROWS = 4, WORD = 4, VECTORS = TW_PANEL / 4 };

#define ADD_WORD(sums, rows, vectors, weights_at, words, lane)                                     \
    do {                                                                                           \
        const uint8x16x4_t weights = vld1q_u8_x4((const uint8_t *)(weights_at));                   \
        TW_UNROLLED for (size_t i = 0; i < (rows) * (vectors); i++) {                              \
            (sums)[i] =                                                                            \
                WORD_TIMES((sums)[i], weights, i % (vectors), (words)[i / (vectors)], lane);       \
        }                                                                                          \
    } while (0)

TW_INLINE void multiply_tile(const char *first, size_t step, size_t bytes, const char *panel,
                             float *out, size_t rows, size_t vectors) {
    sum_vector sums[TILE_ROWS * VECTORS];
    uint8x16_t words[TILE_ROWS];
    TW_UNROLLED
    for (size_t i = 0; i < rows * vectors; i++) {
        sums[i] = load_start(panel + i % vectors * 16);
    }
    panel += TW_PANEL_BYTES;
    for (size_t left = bytes / 16; left > 0; left--, first += 16) {
        TW_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            words[row] = vld1q_u8((const uint8_t *)first + row * step);
            // Without this, gcc 12 moves f32 sums between registers inside the loop.
            __asm__ volatile("" : "+w"(words[row]));
        }
        ADD_WORD(sums, rows, vectors, tw_take(&panel, TW_PANEL_BYTES), words, 0);
        ADD_WORD(sums, rows, vectors, tw_take(&panel, TW_PANEL_BYTES), words, 1);
        ADD_WORD(sums, rows, vectors, tw_take(&panel, TW_PANEL_BYTES), words, 2);
        ADD_WORD(sums, rows, vectors, tw_take(&panel, TW_PANEL_BYTES), words, 3);
    }
    for (size_t left = bytes % 16; left > 0; left -= WORD, first += WORD) {
        TW_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            words[row] = tw_load_bytes(first + row * step, WORD);
        }
        ADD_WORD(sums, rows, vectors, tw_take(&panel, TW_PANEL_BYTES), words, 0);
    }
    TW_UNROLLED
    for (size_t i = 0; i < rows * vectors; i++) {
        vst1q_f32(out + i / vectors * TW_PANEL + i % vectors * 4, as_floats(sums[i]));
    }
}

TW_INLINE void multiply_rows(tw_input_rows rows, const char *panel, float *sums, size_t vectors) {
    for (; rows.count >= TILE_ROWS; rows.count -= TILE_ROWS) {
        multiply_tile(rows.first, rows.step, rows.bytes, panel, sums, TILE_ROWS, vectors);
        rows.first += TILE_ROWS * rows.step;
        sums += TILE_ROWS * TW_PANEL;
    }
    for (; rows.count > 0; rows.count--) {
        multiply_tile(rows.first, rows.step, rows.bytes, panel, sums, 1, vectors);
        rows.first += rows.step;
        sums += TW_PANEL;
    }
}

static void multiply(const tw_input_rows *rows, const char *panel, size_t channels, float *sums) {
    if (channels > TW_PANEL / 2) {
        multiply_rows(*rows, panel, sums, VECTORS);
    } else {
        multiply_rows(*rows, panel, sums, VECTORS / 2);
    }
}
