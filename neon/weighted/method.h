// The inner loops of fully_connected and conv2d: sums of products, for a panel of output channels.
//
// Inputs and weights both reach these loops in a *working format*: f32, f16, bf16, s16 or s8. Sums
// leave as f32, TW_PANEL to a pixel.
#pragma once

#include "common/bytes.h"

#include <stdbool.h>

// The output channels that are summed together, and the bytes of their sums.
enum { TW_PANEL = 16, TW_PANEL_BYTES = TW_PANEL * 4 };

// Returns a pointer and moves it on. Hiding its value keeps the compiler to one post-indexed load,
// where it would otherwise work out each address of an unrolled loop apart.
TW_INLINE const char *tw_take(const char **cursor, size_t bytes) {
    __asm__ volatile("" : "+r"(*cursor));
    const char *at = *cursor;
    *cursor += bytes;
    return at;
}

// Rows of input, each to be multiplied by the weights of every channel of a panel.
typedef struct tw_input_rows {
    const char *first;
    size_t step; // bytes from one row to the next
    size_t count;
    size_t bytes; // in a row
} tw_input_rows;

// `panel` holds TW_PANEL 32-bit values at which the sums start, then the weights. The sums of all
// but the first `channels` channels may be left unwritten. `sums` has room for an even row count.
typedef void tw_multiply(const tw_input_rows *rows, const char *panel, size_t channels,
                         float *sums);

// A padded image with TW_PANEL channels, under a row of depthwise windows.
typedef struct tw_strip {
    const char *first;
    size_t row_step; // bytes
    size_t window[2];
    size_t stride; // pixels from one window to the next
    size_t count;  // of windows; image and sums have room for a multiple of TW_STRIP_TILE
} tw_strip;

enum { TW_STRIP_TILE = 4 };

// `panel` is as for tw_multiply, with each row of the window padded to whole runs. Where a run is
// longer than 1, each lane of the image holds a run too: its own pixel and those to its right.
typedef void tw_filter(const tw_strip *strip, const char *panel, float *sums);

typedef struct tw_method {
    size_t element_size; // of the working format
    size_t run;          // a power of two; weights are packed as [terms / run][TW_PANEL][run]
    size_t granule;      // a row's bytes are a multiple of this
    tw_multiply *multiply;
    tw_filter *filter, *filter_3x3; // optional; the second takes strides of 1 and 2
} tw_method;

extern const tw_method tw_method_f32, tw_method_f16_fp16fml;
extern const tw_method tw_method_bf16_bfdot, tw_method_bf16_bfmmla;
extern const tw_method tw_method_s16, tw_method_s8_dotprod, tw_method_s8_i8mm;
