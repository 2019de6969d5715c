// The state that every variant of fully_connected and conv2d keeps, and the steps that they share.
//
// A run *stages* input into scratch, in the working format and with its padding; *multiplies* it by
// a panel of packed weights (method.h); and *finishes* the sums into the output.
#pragma once

#include "method.h"
#include "stage.h"

#include <twincheck/kernel.h>

typedef struct tw_layer {
    const tw_method *method;
    tw_filter *filter; // depthwise paths only
    tw_widen *widen;   // null if the input is in the working format
    tw_encode *encode;
    tw_type type;
    size_t size, output_size;        // of an element
    size_t staged_size;              // of an element once it is staged
    size_t input_step, output_step;  // bytes between channels
    int32_t input_zero, output_zero; // zero points; 0 for floats
    float lowest, highest;           // the clamp: real for floats, else stored values
    bool sums_are_results;           // so they need no finishing

    size_t groups;
    size_t channels;                  // of the output, in a group
    size_t terms;                     // of a sum, with the padding below
    size_t row_padding;               // terms of weight 0 after each row of the window
    bool is_deep;                     // integer sums of so many terms could overflow
    size_t chunk_terms, block_pixels; // those that a matrix product takes at a time

    // Packed weights are [group][panel]. A panel is the start of its sums, then its weights.
    size_t lanes;  // channels in a panel: TW_PANEL, unless vectors are scalable
    size_t panels; // in a group
    size_t panel_bytes;
    // A quantized layer's are followed by these. The bias and the input's zero point normally go
    // into the start. Where that could overflow, the start is 0 and they go into the offsets.
    size_t has_offsets; // a bool
    size_t offsets;     // an int64_t for each output channel
    size_t multipliers; // a float for each

    // Where the parts of scratch begin. Input is copied to its start, and widened to `staged`.
    size_t staged, interleaved, sums, totals;
} tw_layer;

static inline size_t tw_count_parts(size_t size, size_t part) {
    return (size + part - 1) / part;
}

// The bytes of a row of so many terms, in the working format.
static inline size_t tw_row_bytes(const tw_method *method, size_t terms) {
    return (terms * method->element_size + method->granule - 1) & ~(method->granule - 1);
}

// So many products add up to at most 2^30.
static inline size_t tw_exact_terms(tw_type type) {
    return type == TW_QS16 ? 256 : 32768;
}

// Fills in all but the chunk and the layout of scratch, and sets the plan's packed_size. `filter`
// is null unless the path is depthwise.
tw_status tw_layer_configure(tw_plan *plan, tw_layer *layer, const tw_method *method,
                             tw_filter *filter, size_t lanes);
// Lays out scratch for so many staged elements, and so many pixels of sums.
void tw_layer_reserve(tw_plan *plan, tw_layer *layer, size_t elements, size_t sums);
// The `prepare` of every variant.
tw_status tw_layer_pack(const tw_plan *plan, void *state, const tw_buffers *buffers);

// Fills scratch with elements that stand for real 0.
static inline void tw_stage_zeros(const tw_layer *layer, char *to, size_t count) {
    memset(to, layer->input_zero, count * layer->size); // only bytes have a zero point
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
    size_t lane;              // of the first, among the sums
} tw_target;

static inline char *tw_target_start(const tw_layer *layer, const tw_target *target) {
    return target->pixel + target->channel * layer->output_step;
}

// Whether the target has room for a whole panel at each pixel.
static inline bool tw_takes_whole_panels(const tw_layer *layer, const tw_target *target) {
    return target->channels == TW_PANEL && layer->output_step == layer->output_size;
}

tw_encode *tw_choose_encode(const tw_layer *layer, tw_type output);

// Scales, clamps, encodes and stores sums, which it overwrites. For a deep layer, `totals` has
// those of the earlier terms; otherwise it is null.
void tw_finish(const tw_layer *layer, const char *packed, void *sums, const int64_t *totals,
               const tw_target *target);
