// Where a sliding window's taps fall. Only the tw_slide struct is shared with the kernels.
#pragma once

#include <twincheck/ref.h>

// The taps of one window along one axis.
typedef struct tw_ref_taps {
    size_t count;   // inside the input
    size_t first;   // the input coordinate of the first of those
    size_t skipped; // how many come before it
    size_t padded;  // inside the input or its padding
} tw_ref_taps;

// The number of windows. The slide must be valid.
static inline size_t tw_ref_positions(const tw_slide *slide, tw_rounding rounding) {
    const size_t extent = (slide->window - 1) * slide->dilation + 1;
    const size_t room = slide->pad_before + slide->size + slide->pad_after - extent;
    if (rounding == TW_ROUND_FLOOR) {
        return room / slide->stride + 1;
    }
    const size_t last = (room + slide->stride - 1) / slide->stride;
    const bool outside = last * slide->stride >= slide->pad_before + slide->size;
    return rounding == TW_ROUND_CEIL_INSIDE && outside ? last : last + 1;
}

// How many taps of a window at `start` lie before `edge`. Both count from the padding's start.
static inline size_t tw_ref_taps_before(const tw_slide *slide, size_t start, size_t edge) {
    if (edge <= start) {
        return 0;
    }
    if (edge > start + (slide->window - 1) * slide->dilation) {
        return slide->window;
    }
    return (edge - start - 1) / slide->dilation + 1;
}

static inline tw_ref_taps tw_ref_clip(const tw_slide *slide, size_t position) {
    const size_t start = position * slide->stride;
    const size_t input_end = slide->pad_before + slide->size;
    const size_t skipped = tw_ref_taps_before(slide, start, slide->pad_before);
    const size_t count = tw_ref_taps_before(slide, start, input_end) - skipped;
    return (tw_ref_taps){
        .count = count,
        .first = count > 0 ? start + skipped * slide->dilation - slide->pad_before : 0,
        .skipped = skipped,
        .padded = tw_ref_taps_before(slide, start, input_end + slide->pad_after),
    };
}

// Sets one axis of a region to the taps inside the input. False if there are none.
static inline bool tw_ref_tap_region(const tw_slide *slide, size_t position, size_t axis,
                                     tw_ref_region *region) {
    const tw_ref_taps taps = tw_ref_clip(slide, position);
    region->begin[axis] = taps.first;
    region->count[axis] = taps.count;
    region->step[axis] = slide->dilation;
    return taps.count > 0;
}
