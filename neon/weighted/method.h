// The inner loops of fully_connected and conv2d: sums of products, for a panel of output channels.
//
// Inputs and weights both reach these loops in a *working format*: f32, f16, bf16, s16 or s8. A
// pixel's sums take TW_PANEL_BYTES. They are s32 for the integer formats, and otherwise f32 or f16.
#pragma once

#include "common/bytes.h"

#include <stdbool.h>

// The output channels that are summed together, the bytes of their sums, and the rows or windows
// that are in registers at a time.
enum { TW_PANEL = 16, TW_PANEL_BYTES = TW_PANEL * 4, TW_TILE = 4 };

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

// sums = start + rows * weights. Assembly knows the order of the members.
typedef struct tw_product {
    tw_input_rows rows;
    const char *weights; // loads run up to TW_PANEL_BYTES ahead, past their end too
    size_t channels;     // the sums of any further ones may be anything
    const void *start;
    size_t start_step; // bytes from one row's to the next; 0 if all start alike
    void *sums;        // may be `start`
    size_t sums_step;
} tw_product;

typedef void tw_multiply(const tw_product *product);

// A padded image with TW_PANEL channels, under some rows of depthwise windows. Assembly knows the
// order of the members.
typedef struct tw_strips {
    const char *first;
    size_t row_step; // bytes
    size_t window[2];
    size_t stride[2]; // pixels from one window to the next
    size_t count[2];  // of windows; at least TW_TILE in a row

    // The start of the sums, then the weights, with each row of the window padded to whole runs.
    // Where a run is longer than 1, each lane of the image holds a run too: its own pixel and those
    // to its right.
    const char *panel;
    char *sums;
    size_t sums_step[2];
} tw_strips;

typedef void tw_filter(const tw_strips *strips);

// Turns the sums of some pixels into TW_PANEL output elements each. `to` may be `sums`.
typedef struct tw_results {
    const void *sums;
    char *to;
    size_t step, pixels;
    const float *multipliers; // for a quantized output, as is its zero point
    int32_t zero_point;
    float lowest, highest; // the clamp: real for floats, else stored values
    bool are_split;        // for sums in f16: whether the odd terms' follow the even terms'
} tw_results;

typedef void tw_encode(const tw_results *results);

typedef struct tw_method {
    size_t element_size; // of the working format
    size_t run;          // a power of two; weights are packed as [terms / run][TW_PANEL][run]
    size_t granule;      // a row's bytes are a multiple of this
    // Rows must come from tw_interleave_rows, and start and sums must have room for whole tiles.
    bool interleaves;
    tw_multiply *multiply;
    tw_filter *filter, *filter_3x3; // optional; the second takes strides of 1 and 2
    tw_encode *encode_halves;       // only if the sums are f16
} tw_method;

extern const tw_method tw_method_f32, tw_method_f16_fp16, tw_method_f16_fp16fml;
extern const tw_method tw_method_bf16_bfdot, tw_method_bf16_bfmmla;
extern const tw_method tw_method_s16, tw_method_s8_dotprod, tw_method_s8_i8mm;

static inline size_t tw_whole_tiles(size_t rows) {
    return (rows + TW_TILE - 1) / TW_TILE * TW_TILE;
}

// Lays each tile of rows out as [bytes / 8][TW_TILE][8]. The last row fills up the last tile.
tw_input_rows tw_interleave_rows(char *to, tw_input_rows rows);
