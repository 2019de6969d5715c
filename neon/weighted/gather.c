// Copies pixels and windows of any type.
#include "stage.h"

#include <stdbool.h>
#include <string.h>

// gcc 12 does not fold a step in a register into a load or a store.
#define COPY_AND_STEP(registers)                                                                   \
    __asm__ volatile("ld1 {" registers "}, [%0], %2\n\tst1 {" registers "}, [%1], %3"              \
                     : "+&r"(*from), "+&r"(*to)                                                    \
                     : "r"(from_step), "r"(to_step)                                                \
                     : "v0", "v1", "v2", "v3", "memory")

TW_INLINE void copy_piece(char **to, size_t to_step, const char **from, size_t from_step,
                          size_t piece) {
#ifdef __aarch64__
    switch (piece) {
    case 64:
        COPY_AND_STEP("v0.16b - v3.16b");
        return;
    case 32:
        COPY_AND_STEP("v0.16b, v1.16b");
        return;
    case 16:
        COPY_AND_STEP("v0.16b");
        return;
    case 8:
        COPY_AND_STEP("v0.8b");
        return;
    default:
        break;
    }
#endif
    memcpy(*to, *from, piece);
    *to += to_step;
    *from += from_step;
}

// Copies the same `piece` bytes of each pixel, at every `advance` channel steps and at `last`.
TW_INLINE void copy_columns(char *to, tw_steps to_steps, const char *from, tw_steps from_steps,
                            size_t pixels, size_t last, size_t advance, size_t piece) {
    for (size_t at = 0;; at = tw_smaller(at + advance, last)) {
        char *target = to + at * to_steps.channel;
        const char *source = from + at * from_steps.channel;
        for (size_t left = pixels / 4; left > 0; left--) {
            TW_UNROLLED
            for (size_t i = 0; i < 4; i++) {
                copy_piece(&target, to_steps.pixel, &source, from_steps.pixel, piece);
            }
        }
        for (size_t left = pixels % 4; left > 0; left--) {
            copy_piece(&target, to_steps.pixel, &source, from_steps.pixel, piece);
        }
        if (at == last) {
            break;
        }
    }
}

void tw_copy_pixels(char *to, tw_steps to_steps, const char *from, tw_steps from_steps,
                    size_t pixels, size_t channels, size_t size) {
    size_t piece = size;
    size_t last = channels - 1; // where the last piece begins, in channel steps
    size_t advance = 1;
    if (to_steps.channel == size && from_steps.channel == size) {
        const size_t bytes = channels * size;
        if (pixels == 1) {
            memcpy(to, from, bytes);
            return;
        }
        // The largest pieces that fit; the last one overlaps the one before.
        piece = advance = bytes >= 64 ? 64 : 1U << (31 - __builtin_clz((unsigned)bytes));
        last = bytes - piece;
        to_steps.channel = from_steps.channel = 1;
    }
    if (piece == 64) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 64);
    } else if (piece == 16) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 16);
    } else if (piece == 32) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 32);
    } else if (piece == 8) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 8);
    } else if (piece == 4) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 4);
    } else if (piece == 2) {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 2);
    } else {
        copy_columns(to, to_steps, from, from_steps, pixels, last, advance, 1);
    }
}

void tw_gather(char *to, size_t step, const tw_windows *from, size_t begin, size_t end) {
    const tw_tap_range rows = from->taps[TW_Y];
    const tw_tap_range columns = from->taps[TW_X];
    const size_t channel_step = from->depth > 1 ? from->channel_step : from->column_step;
    // A row of taps moves as one piece if all its elements are evenly spaced.
    const bool is_even = from->column_step == from->depth * channel_step;
    const size_t piece = from->depth * (is_even ? columns.end - columns.begin : 1);
    size_t y = begin / from->row_terms;
    for (y = y > rows.begin ? y : rows.begin; y < rows.end && y * from->row_terms < end; y++) {
        const char *tap = from->first + (y - rows.begin) * from->row_step;
        const size_t row_end = tw_smaller(y * from->row_terms + columns.end * from->depth, end);
        for (size_t term = y * from->row_terms + columns.begin * from->depth; term < row_end;
             term += piece, tap += from->column_step) {
            const size_t first = term > begin ? term : begin;
            const size_t last = tw_smaller(term + piece, end);
            if (first < last) {
                tw_copy_pixels(to + (first - begin) * from->size, (tw_steps){step, from->size},
                               tap + (first - term) * channel_step,
                               (tw_steps){from->step, channel_step}, from->count, last - first,
                               from->size);
            }
        }
    }
}
