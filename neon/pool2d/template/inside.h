// The loop for windows that hold whole vectors of taps, such as global ones in NCHW: each window
// is reduced to a vector, and then a vector's worth of windows to a lane each.
#pragma once

#include "group.h"

// A mask of the last `count` lanes.
TW_INLINE uint8x16_t last_lanes(size_t count) {
    static const uint8_t to_the_end[] = {16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1};
    return vcleq_u8(vld1q_u8(to_the_end), vdupq_n_u8((uint8_t)(count * SIZE)));
}

// Four windows go through their taps together, so that they share the cost of looping.
typedef struct quartet {
    partial of[4];
} quartet;

// Where the windows of lanes `first` onward start. The last lane stands in for missing ones.
TW_INLINE void find_quartet(const uint8_t *starts[4], const uint8_t *in, tw_pool_axis lanes,
                            size_t first) {
    TW_UNROLLED for (size_t i = 0; i < 4; i++) {
        starts[i] = in + tw_smaller(first + i, lanes.count - 1) * lanes.in;
    }
}

TW_INLINE quartet absorb_quartet(quartet sums, const uint8_t *const starts[4], size_t offset,
                                 const tw_pool_finish *finish) {
    TW_UNROLLED for (size_t i = 0; i < 4; i++) {
        sums.of[i] = absorb(sums.of[i], vld1q_u8(starts[i] + offset), finish);
    }
    return sums;
}

// Reduces `count` adjacent taps at `offset` in each window to one vector's worth. The last vector
// ends with the last tap, so a whole vector must be readable there.
TW_INLINE quartet reduce_adjacent(const uint8_t *const starts[4], size_t offset, size_t count,
                                  const tw_pool_finish *finish) {
    const size_t whole = (count - 1) / LANES;
    const size_t tail = offset + count * SIZE - TW_VECTOR;
    const uint8x16_t mask = last_lanes(count - whole * LANES);
    quartet sums;
    TW_UNROLLED for (size_t i = 0; i < 4; i++) {
        sums.of[i] = begin(keep(vld1q_u8(starts[i] + tail), mask, finish), finish);
    }
    for (size_t left = whole / 4; left > 0; left--, offset += 4 * TW_VECTOR) {
        TW_UNROLLED for (size_t i = 0; i < 4; i++) {
            const uint8x16x4_t x = vld1q_u8_x4(starts[i] + offset);
            TW_UNROLLED for (size_t j = 0; j < 4; j++) {
                sums.of[i] = absorb(sums.of[i], x.val[j], finish);
            }
        }
    }
    for (size_t left = whole % 4; left > 0; left--, offset += TW_VECTOR) {
        sums = absorb_quartet(sums, starts, offset, finish);
    }
    return sums;
}

// Each of four windows as one vector, whose lanes are still to be merged.
TW_INLINE void reduce_inside(vector windows[4], const uint8_t *const starts[4],
                             const tw_pool_sweep *sweep, const tw_pool_finish *finish) {
    for (size_t run = 0; run < sweep->across.count; run++) {
        const quartet sums =
            reduce_adjacent(starts, run * sweep->across.step, sweep->along.count, finish);
        TW_UNROLLED for (size_t i = 0; i < 4; i++) {
            vector folded = sums.of[i].part[0];
            TW_UNROLLED for (size_t part = 1; part < PARTS; part++) {
                folded = combine(folded, sums.of[i].part[part]);
            }
            windows[i] = run == 0 ? folded : combine(windows[i], folded);
        }
    }
}

// Merges pairs of lanes until each of LANES windows is down to one lane.
TW_INLINE partial fold_windows(const vector windows[LANES]) {
    vector tree[2 * LANES];
    TW_UNROLLED for (size_t i = 0; i < LANES; i++) {
        tree[i] = windows[i];
    }
    TW_UNROLLED for (size_t i = 0; i < LANES - PARTS; i++) {
        tree[LANES + i] = combine_pairs(tree[2 * i], tree[2 * i + 1]);
    }
    partial sum;
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        sum.part[i] = tree[2 * (LANES - PARTS) + i];
    }
    return sum;
}

TW_INLINE void walk_inside(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                           const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        vector windows[LANES];
        for (size_t lane = 0; lane < LANES; lane += 4) {
            vector four[4] = {0};
            if (lane < group.lanes.count) {
                const uint8_t *starts[4];
                find_quartet(starts, in, group.lanes, lane);
                reduce_inside(four, starts, sweep, finish);
            }
            TW_UNROLLED for (size_t i = 0; i < 4; i++) {
                windows[lane + i] = four[i];
            }
        }
        store_results(group, out, (partials){{fold_windows(windows)}}, finish);
    }
}

static void inside(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_gathered(walk_inside, false, sweep, in, out);
}
