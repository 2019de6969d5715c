// The packed weights of qs8 layers on Cortex-M. A *panel* holds four output channels of a group: a
// header, then blocks in which each channel in turn has as many weights as one instruction takes.
// Missing weights and channels are zeros.
#pragma once

#include "common/quantize.h"

#include <twincheck/kernel.h>

enum {
    TW_PANEL_CHANNELS = 4,
    TW_TERMS_IN_32_BITS = 1 << 16, // so many products, less a zero point or not, cannot overflow
};

// A total can need 39 bits. It is kept as high * 2^16 + low, whose parts are exact as floats.
typedef struct tw_panel {
    // Each total starts at the bias, less the input's zero point times the sum of the weights.
    int32_t high[TW_PANEL_CHANNELS], low[TW_PANEL_CHANNELS];
    float multipliers[TW_PANEL_CHANNELS];
    int8_t weights[];
} tw_panel;

// The state of a kernel that uses panels.
typedef struct tw_panels {
    size_t terms;    // of a sum
    size_t width;    // of a block: a channel's weights in it
    size_t channels; // in a group
    size_t panel_bytes, group_bytes;
    tw_step_range output;
} tw_panels;

tw_status tw_panels_validate(const tw_problem *problem);
// Sets the plan's packed_size.
tw_status tw_panels_configure(tw_plan *plan, tw_panels *panels, size_t groups, size_t width);
tw_status tw_panels_prepare(const tw_plan *plan, void *state, const tw_buffers *buffers);

// `channel` counts within the group.
static inline const tw_panel *tw_panel_of(const tw_panels *panels, const tw_buffers *buffers,
                                          size_t group, size_t channel) {
    return (const tw_panel *)((const char *)buffers->packed + group * panels->group_bytes +
                              channel / TW_PANEL_CHANNELS * panels->panel_bytes);
}
