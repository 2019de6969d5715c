#include "pack.h"

#include "bytes.h"

// `count` runs of `size` contiguous bytes, each a step after the last.
typedef struct runs {
    char *to;
    const char *from;
    size_t to_step, from_step, size, count;
} runs;

// `size` is a constant.
TW_INLINE void copy_piece(char *to, const char *from, size_t size) {
    if (size == sizeof(uint8x16x4_t)) {
        vst1q_u8_x4((uint8_t *)to, vld1q_u8_x4((const uint8_t *)from));
    } else {
        memcpy(to, from, size);
    }
}

TW_INLINE void copy_whole(runs run, size_t size) {
#pragma GCC unroll 4
    for (; run.count > 0; run.count--, run.to += run.to_step, run.from += run.from_step) {
        memcpy(run.to, run.from, size);
    }
}

// For runs of `width` to twice that: the two ends overlap.
TW_INLINE void copy_ends(runs run, size_t width) {
    const size_t last = run.size - width;
#pragma GCC unroll 2
    for (; run.count > 0; run.count--, run.to += run.to_step, run.from += run.from_step) {
        copy_piece(run.to, run.from, width);
        copy_piece(run.to + last, run.from + last, width);
    }
}

static void copy_long(runs run) {
    enum { WIDTH = 64 };
    const size_t last = run.size - WIDTH;
    for (; run.count > 0; run.count--, run.to += run.to_step, run.from += run.from_step) {
        for (size_t i = 0; i < last; i += WIDTH) {
            copy_piece(run.to + i, run.from + i, WIDTH);
        }
        copy_piece(run.to + last, run.from + last, WIDTH);
    }
}

static void copy_runs(const runs *run) {
    if (run->size > 128) {
        copy_long(*run);
    } else if (run->size > 64) {
        copy_ends(*run, 64);
    } else if (run->size > 32) {
        copy_ends(*run, 32);
    } else if (run->size > 16) {
        copy_ends(*run, 16);
    } else if (run->size > 8) {
        copy_ends(*run, 8);
    } else if (run->size > 4) {
        copy_ends(*run, 4);
    } else if (run->size == 4) {
        copy_whole(*run, 4);
    } else if (run->size == 3) {
        copy_ends(*run, 2);
    } else if (run->size == 2) {
        copy_whole(*run, 2);
    } else {
        copy_whole(*run, 1);
    }
}

static void copy_rows(const tw_rows *to, const tw_rows *from, size_t length, size_t rows) {
    const size_t size = from->element_size;
    if (to->step == size && from->step == size) {
        copy_runs(&(runs){to->data, from->data, to->row_step, from->row_step, length * size, rows});
        return;
    }
    // Element by element, with the longer direction in the inner loop.
    const bool by_row = length >= rows;
    runs run = {to->data, from->data, to->step, from->step, size, length};
    if (!by_row) {
        run = (runs){to->data, from->data, to->row_step, from->row_step, size, rows};
    }
    for (size_t i = 0; i < (by_row ? rows : length); i++) {
        run.to = to->data + i * (by_row ? to->row_step : to->step);
        run.from = from->data + i * (by_row ? from->row_step : from->step);
        copy_runs(&run);
    }
}

// Fills each row with its one element. A row's last store spills into the next, or the margin.
TW_INLINE void repeat(char *packed, const tw_rows *from, size_t size, size_t length, size_t rows) {
    const uint64_t copies = UINT64_MAX / (UINT64_MAX >> (64 - 8 * size)); // 1 in each element
    const tw_rows source = *from;
    for (size_t row = 0; row < rows; row++, packed += length * size) {
        const uint64_t word = tw_load_word(source.data + row * source.row_step, size) * copies;
        const uint8x16_t vector = vreinterpretq_u8_u64(vdupq_n_u64(word));
        for (char *to = packed; to < packed + length * size; to += TW_PACK_MARGIN) {
            vst1q_u8((uint8_t *)to, vector);
            vst1q_u8((uint8_t *)to + sizeof vector, vector);
        }
    }
}

void tw_pack_rows(char *packed, const tw_rows *from, size_t length, size_t rows) {
    const size_t size = from->element_size;
    if (from->step != 0) {
        copy_rows(&(tw_rows){packed, size, size, length * size}, from, length, rows);
    } else if (size == 4) {
        repeat(packed, from, 4, length, rows);
    } else if (size == 2) {
        repeat(packed, from, 2, length, rows);
    } else {
        repeat(packed, from, 1, length, rows);
    }
}

void tw_unpack_rows(const tw_rows *to, const char *packed, size_t length, size_t rows) {
    const size_t size = to->element_size;
    copy_rows(to, &(tw_rows){(char *)packed, size, size, length * size}, length, rows);
}
