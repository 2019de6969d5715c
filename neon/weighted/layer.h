// The state that every variant of fully_connected and conv2d keeps, and the steps that they share.
//
// A run *stages* input into scratch, in the working format and with its padding; *multiplies* it by
// a panel of packed weights (method.h); and *finishes* the sums into the output.
#pragma once

#include "method.h"

#include <twincheck/kernel.h>

// Integer sums of so many bytes of terms cannot overflow; for qs16, of half as many.
enum { TW_CHUNK_BYTES = 1024 };

// Rewrites `count` elements in the working format, rounded up to TW_STAGE_BYTES of the source.
typedef void tw_widen(char *to, const char *from, size_t count, int32_t zero_point);
enum { TW_STAGE_BYTES = 32 };

typedef struct tw_layer {
    const tw_method *method;
    tw_filter *filter; // depthwise paths only
    tw_widen *widen;   // null if the input is in the working format
    tw_type type, output_type;
    size_t size, output_size;        // of an element
    size_t staged_size;              // of an element once it is staged
    size_t input_step, output_step;  // bytes between channels
    int32_t input_zero, output_zero; // zero points; 0 for floats
    float lowest, highest;           // the clamp: real for floats, else stored values

    // Packed weights are [group][panel][chunk], each chunk as tw_multiply takes it. A quantized
    // layer's are followed by a multiplier per output channel, then an offset per output channel.
    size_t groups;
    size_t channels;    // of the output, in a group
    size_t terms;       // of a sum, with the padding below
    size_t row_padding; // terms of weight 0 after each row of the window
    size_t chunk_terms, chunks;
    size_t panels; // in a group
    size_t chunk_bytes, panel_bytes;
    size_t multipliers, offsets;

    // Where the parts of scratch begin. Input is copied to its start, and widened to `staged`.
    size_t staged, sums, totals;
} tw_layer;

static inline size_t tw_count_parts(size_t size, size_t part) {
    return (size + part - 1) / part;
}

// The bytes of a row of so many terms, in the working format.
static inline size_t tw_row_bytes(const tw_method *method, size_t terms) {
    return (terms * method->element_size + method->granule - 1) & ~(method->granule - 1);
}

// Fills in all but the layout of scratch, and sets the plan's packed_size. `filter` is null unless
// the path is depthwise.
tw_status tw_layer_configure(tw_plan *plan, tw_layer *layer, const tw_method *method,
                             tw_filter *filter);
// Lays out what follows so many bytes of panels, and sets the packed_size again.
void tw_layer_end_panels(tw_plan *plan, tw_layer *layer, size_t bytes);
// Lays out scratch for so many staged elements, and so many pixels of sums and of totals.
void tw_layer_reserve(tw_plan *plan, tw_layer *layer, size_t elements, size_t sums, size_t totals);
// The `prepare` of every variant.
tw_status tw_layer_pack(const tw_plan *plan, void *state, const tw_buffers *buffers);

// Packs a float layer's bias as the channel's `start`, or a quantized one's multiplier and offset.
void tw_pack_bias(const tw_plan *plan, const tw_layer *layer, const tw_buffers *buffers,
                  size_t channel, float *start);

// Where the elements of a block of pixels lie, in bytes.
typedef struct tw_steps {
    size_t pixel, channel;
} tw_steps;

// Copies at least one pixel of at least one channel.
void tw_copy_pixels(char *to, tw_steps to_steps, const char *from, tw_steps from_steps,
                    size_t pixels, size_t channels, size_t size);

// Null if `type` is already in the working format that has so large an element.
tw_widen *tw_choose_widen(tw_type type, size_t staged_size);

// Fills the start of scratch with elements that stand for real 0.
static inline void tw_stage_zeros(const tw_layer *layer, char *scratch, size_t count) {
    memset(scratch, layer->input_zero, count * layer->size); // only bytes have a zero point
}

// Brings the elements at the start of scratch into the working format, and says where they are.
static inline char *tw_stage_widen(const tw_layer *layer, char *scratch, size_t count) {
    if (layer->widen != NULL) {
        layer->widen(scratch + layer->staged, scratch, count, layer->input_zero);
    }
    return scratch + layer->staged;
}

// Part of the output: some channels of one panel, for pixels that are evenly spaced.
typedef struct tw_target {
    char *pixel; // channel 0 of the first
    size_t step, pixels;
    size_t channel, channels; // the first, and how many
} tw_target;

// Scales, clamps, encodes and stores sums. `sums` is that of the target's first element, has a
// panel's room after the last pixel's, and is overwritten.
void tw_finish(const tw_layer *layer, const char *packed, float *sums, const tw_target *target);
