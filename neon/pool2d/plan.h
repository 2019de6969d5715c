// What the parts of pooling share. A run call cuts its window into *regions*, arranges each region
// as a *sweep*, and hands the sweep to one of its variant's *loops*. See docs/kernels/pool2d.md.
#pragma once

#include "common/lanes.h"

#include <twincheck/kernel.h>

// The axes of a region, in either layout: TW_Y, TW_X and these.
enum { TW_POOL_CHANNEL = 2, TW_POOL_BATCH, TW_POOL_AXES };

enum { TW_POOL_STRIP = 64 }; // the partial results that the `shared` loops keep at a time

// Outputs along an axis: how many, and the bytes between their windows and between themselves.
typedef struct tw_pool_axis {
    size_t count, in, out;
} tw_pool_axis;

// A window's taps along an axis: how many lie inside the input, and the bytes between them.
typedef struct tw_pool_taps {
    size_t count, step;
} tw_pool_taps;

// How a maximum or a sum becomes a stored value.
typedef struct tw_pool_finish {
    uint8x16_t low, high;   // the clamp, as stored values
    float32x4_t multiplier; // input scale over output scale (squared for l2), over the divisor
    int16x8_t in_zero, out_zero;
    int16x8_t reciprocal;  // plain 8-bit averages: 2^17 over the divisor
    uint16x8_t nan_shift;  // f16 maxima on integer keys: moves every NaN to one end
    int64_t sum_of_zeros;  // the input's zero point times the taps
    bool is_plain, clamps; // plain: the variant's short way to finish is exact
} tw_pool_finish;

// A run call's tensors and window, with the axes in the order of a region's.
typedef struct tw_pool_job {
    const uint8_t *in;
    uint8_t *out, *indices;
    size_t in_steps[TW_POOL_AXES], out_steps[TW_POOL_AXES], index_steps[TW_POOL_AXES];
    size_t begin[TW_POOL_AXES], end[TW_POOL_AXES];
    void *scratch;
} tw_pool_job;

// A box of outputs whose windows have the same taps and the same divisor.
typedef struct tw_pool_region {
    const uint8_t *in; // the first tap of the first output
    uint8_t *out;
    tw_pool_axis axes[TW_POOL_AXES];
    tw_pool_taps taps[2];
    size_t begin[TW_POOL_AXES]; // the position of the first output
    size_t first_tap[2];        // the position of its first tap
    tw_pool_finish finish;
} tw_pool_region;

// Two axes of a region. A vector holds outputs along `lanes`, and moves along `walk`.
typedef struct tw_pool_sweep {
    tw_pool_axis lanes, walk;
    tw_pool_taps along, across; // the walk, for the loops that share taps between outputs
    const tw_pool_finish *finish;
    void *strip;
} tw_pool_sweep;

typedef void tw_pool_loop(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out);

// Loops for windows of any size.
typedef struct tw_pool_general_loops {
    tw_pool_loop *direct;    // visits every tap of every output
    tw_pool_loop *shared;    // reduces across the walk once, for all the outputs that need it
    size_t most_shared_taps; // in a window
} tw_pool_general_loops;

// Loops for small windows and a plain finish. Any may be null.
typedef struct tw_pool_unrolled_loops {
    tw_pool_loop *window2, *window3_stride1, *window3_stride2;
    tw_pool_loop *small; // two or three taps each way
} tw_pool_unrolled_loops;

typedef struct tw_pool_loops {
    tw_pool_general_loops packed;   // at least a vector of lanes, all adjacent
    tw_pool_general_loops gathered; // any lanes
    tw_pool_loop *inside;           // any lanes; at least a vector of adjacent taps `along`
    tw_pool_loop *narrow;           // one pixel of under a vector; adjacent pixels `along`
    tw_pool_unrolled_loops unrolled;
    tw_pool_unrolled_loops halving; // adjacent outputs whose windows lie two elements apart
    void (*clamp)(const tw_pool_sweep *sweep, uint8_t *out); // what a loop has just written
    size_t partial_size;                                     // bytes in an entry of the strip
} tw_pool_loops;

typedef struct tw_pool_state {
    const tw_pool_loops *loops; // null where there are indices, or with the next
    void (*pool_region)(const tw_plan *plan, const tw_pool_region *region); // needs no sweeps
    tw_slide slides[2];
    size_t tensor_axis[TW_POOL_AXES];
    size_t element_size;
    size_t column_step;           // of the input, in bytes
    size_t strip_size, tile_size; // the scratch holds these, and then the staged planes
    size_t stage_channels;        // how many planes to stage at a time, or 0
    double ratio;                 // the multiplier, but for the divisor
    float start;                  // of a maximum
    tw_pool_finish finish;
    uint8x16_t empty; // what a window without taps gives
} tw_pool_state;

// The members that every variant's entry has.
#define TW_POOL_KERNEL .op = &tw_op_pool2d, .state_size = sizeof(tw_pool_state), .run = tw_pool_run

tw_status tw_pool_configure(tw_plan *plan, tw_pool_state *state, const tw_pool_loops *loops);
void tw_pool_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

void tw_pool_regions(const tw_plan *plan, const tw_pool_job *job);

// How many planes are worth transposing at a time: 0, or at least a vector's worth.
size_t tw_pool_stage_channels(const tw_problem *problem, const tw_pool_state *state);
// Does the job through transposed planes; or returns false, if it has too few whole ones.
bool tw_pool_try_staging(const tw_plan *plan, const tw_pool_job *job);

// Each of these computes a region that has taps.
void tw_pool_sweep_region(const tw_pool_state *state, const tw_pool_region *region, void *scratch);
void tw_pool_thin_region(const tw_pool_state *state, const tw_pool_region *region, size_t pixel,
                         void *scratch);
void tw_pool_index_region(const tw_plan *plan, const tw_pool_region *region, uint8_t *indices,
                          const size_t index_steps[TW_POOL_AXES]);

// The scratch that tw_pool_thin_region needs for pixels of so many bytes; 0 where it does not pay.
size_t tw_pool_tile_size(const tw_pool_state *state, size_t pixel);

static inline size_t tw_pool_offset(const size_t steps[TW_POOL_AXES],
                                    const size_t at[TW_POOL_AXES]) {
    return at[TW_Y] * steps[TW_Y] + at[TW_X] * steps[TW_X] +
           at[TW_POOL_CHANNEL] * steps[TW_POOL_CHANNEL] + at[TW_POOL_BATCH] * steps[TW_POOL_BATCH];
}

// The axis with most outputs, counting no further than `enough`. Channels win a tie, then x.
static inline size_t tw_pool_fullest_axis(const tw_pool_axis axes[TW_POOL_AXES], size_t enough) {
    static const uint8_t others[] = {TW_X, TW_Y, TW_POOL_BATCH};
    size_t best = TW_POOL_CHANNEL;
    for (size_t i = 0; i < TW_COUNT(others) && axes[best].count < enough; i++) {
        best = axes[others[i]].count > axes[best].count ? others[i] : best;
    }
    return best;
}
