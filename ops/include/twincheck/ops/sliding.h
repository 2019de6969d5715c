// What ops with a sliding window have in common.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef enum tw_layout { TW_NHWC, TW_NCHW } tw_layout;

// How the output size rounds. CEIL_INSIDE drops a last window that starts past the input.
typedef enum tw_rounding { TW_ROUND_FLOOR, TW_ROUND_CEIL, TW_ROUND_CEIL_INSIDE } tw_rounding;

// Indices of the spatial axes in pairs such as stride[], and of the sides in pad[].
enum { TW_Y, TW_X };
enum { TW_TOP, TW_BOTTOM, TW_LEFT, TW_RIGHT };

// A window sliding along one axis.
typedef struct tw_slide {
    size_t size, window, stride, dilation, pad_before, pad_after;
} tw_slide;

// The number of positions that the window takes.
tw_status tw_slide_positions(const tw_slide *slide, tw_rounding rounding, size_t *positions);

TW_END_C
