// The template of a variant: read arithmetic.h, group.h, direct.h and sharing.h, and then this,
// which makes loops of their walkers. A variant defines, before it includes this:
//
//     POOL_TYPE, POOL_MODE   what it takes
//     POOL_VECTOR            what it compares or adds in
//     POOL_NAN               only if it takes just one rule for NaN
//     POOL_UNROLLED          only if 2x2 and 3x3 windows are worth loops of their own
#pragma once

#include "direct.h"
#include "sharing.h"

#include "common/subnormals.h"
#include "pool2d/pool2d.h"

#define LOOP(name, walk, filling, vectors)                                                         \
    static void name(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {                \
        cover(walk, filling, vectors, sweep, in, out);                                             \
    }

LOOP(packed_direct, walk_directly, PACKED, WIDE)
LOOP(packed_shared, walk_sharing, PACKED, WIDE)
LOOP(gathered_direct, walk_directly, GATHERED, 1)
LOOP(gathered_shared, walk_sharing, GATHERED, 1)
LOOP(inside, walk_directly, INSIDE, 1)
LOOP(narrow, walk_directly, NARROW, 1)
#ifdef POOL_UNROLLED
LOOP(small, walk_small, PACKED, WIDE)
LOOP(window2, walk_window2, PACKED, WIDE)
LOOP(window3_stride1, walk_window3_stride1, PACKED, WIDE / PARTS) // two rows stay in registers
LOOP(window3_stride2, walk_window3_stride2, PACKED, WIDE / PARTS)
LOOP(halving2, walk_window2, HALVING, WIDE / 2) // each vector of outputs loads two
LOOP(halving3, walk_window3_stride2, HALVING, WIDE / 2)
#endif

TW_INLINE void walk_clamping(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                             const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        raws x = load(group, in);
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            x.of[i] = clamp(x.of[i], finish);
        }
        store(group, out, x);
    }
}

// In place, groups may still overlap: clamping twice is clamping once.
static void clamp_outputs(const tw_pool_sweep *sweep, uint8_t *out) {
    tw_pool_sweep in_place = *sweep;
    in_place.lanes.in = sweep->lanes.out;
    in_place.walk.in = sweep->walk.out;
    if (sweep->lanes.out == SIZE && sweep->lanes.count >= LANES) {
        cover(walk_clamping, PACKED, WIDE, &in_place, out, out);
    } else {
        cover(walk_clamping, GATHERED, 1, &in_place, out, out);
    }
}

#define MOST_TAPS (SUMS_INTEGERS ? INTEGER_TAPS : SIZE_MAX) // in a partial

static const tw_pool_loops loops = {
    .packed = {packed_direct, packed_shared, MOST_TAPS},
    .gathered = {gathered_direct, gathered_shared, MOST_TAPS},
    .inside = inside,
    .narrow = narrow,
#ifdef POOL_UNROLLED
    .unrolled = {window2, window3_stride1, window3_stride2, small},
    .halving = {halving2, NULL, halving3, NULL},
#endif
    .clamp = clamp_outputs,
    .partial_size = sizeof(partials),
};

static tw_status validate(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    if (params->mode != POOL_MODE) {
        return tw_decline("the kernel is for another mode");
    }
#ifdef POOL_NAN
    if (params->nan != POOL_NAN) {
        return tw_decline("the kernel is for the other rule for NaN");
    }
#endif
    return params->indices ? tw_decline("the kernel gives no indices") : tw_ok();
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_pool_configure(plan, state, &loops);
}

// Members of a tw_kernel.
#define VARIANT                                                                                    \
    TW_POOL_KERNEL,                                                                                \
        .types = TW_TYPE(POOL_TYPE), .validate = validate, .configure = configure,                 \
        .contract.subnormals = IS_F32 || IS_BF16 ? TW_LANE_SUBNORMALS : TW_SUBNORMALS_KEEP
