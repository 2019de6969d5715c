// A matrix product, a block of pixels at a time. The caller says how to get the block's input.
#pragma once

#include "paths.h"

// Some terms of the sums of one group.
typedef struct tw_terms {
    size_t group;
    size_t first, count;
} tw_terms;

typedef struct tw_pixel_block tw_pixel_block;

// Returns a row for each pixel of the block, in the working format.
typedef tw_input_rows tw_source(const tw_pixel_block *block, tw_terms chunk);

struct tw_pixel_block {
    const tw_plan *plan;
    const tw_buffers *buffers;
    tw_source *source;
    size_t first_channel, end_channel; // of the output
    size_t pixels;
    char *output; // channel 0 of the first pixel
    size_t output_step;

    // For the source alone.
    const char *input;
    size_t input_step;
    size_t pixel; // the first one's number in its image
};

void tw_compute_block(const tw_pixel_block *block);
