// Moves elements into the places and the formats in which the methods take them.
#pragma once

#include "common/tap_range.h"

#include <twincheck/type.h>

// Where the elements of a block of pixels lie, in bytes.
typedef struct tw_steps {
    size_t pixel, channel;
} tw_steps;

// Copies at least one pixel of at least one channel, whose `size` is a power of two up to 64.
void tw_copy_pixels(char *to, tw_steps to_steps, const char *from, tw_steps from_steps,
                    size_t pixels, size_t channels, size_t size);

// Evenly spaced windows, of which the same taps exist: those of some pixels over the input, or
// those of some output channels in the weights. Their terms count from tap 0 of row 0.
typedef struct tw_windows {
    const char *first; // the first tap that exists
    size_t count;
    tw_tap_range taps[2];                             // those that exist, along TW_Y and TW_X
    size_t step, row_step, column_step, channel_step; // bytes
    size_t size;                                      // of an element
    size_t depth, row_terms; // the terms of a tap, and of a row of taps with any padding
} tw_windows;

// Copies terms `begin` to `end` of each window, where they exist, to rows that are `step` apart.
void tw_gather(char *to, size_t step, const tw_windows *from, size_t begin, size_t end);

// Rewrites `count` elements in the working format, rounded up to TW_STAGE_BYTES of the source.
typedef void tw_widen(char *to, const char *from, size_t count, int32_t zero_point);
enum { TW_STAGE_BYTES = 32 };

// Null if `type` is already in the working format that has so large an element.
tw_widen *tw_choose_widen(tw_type type, size_t staged_size);

// Takes `unit` bytes (2, 4 or 8) from each of four rows in turn. `bytes` is a multiple of 16.
void tw_interleave_four(char *to, const char *const rows[4], size_t bytes, size_t unit);
