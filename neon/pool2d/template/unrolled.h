// Loops for 2x2 and 3x3 windows, with every tap spelled out and shared rows kept in registers.
#pragma once

#include "group.h"

// The vectors in a group that keeps two rows in registers beside the one that it is loading.
enum { SLIDING = WIDE / PARTS };

// Reduces the `taps` taps across the walk that start at `in`, on top of `earlier` if there is one.
typedef partials row_reducer(shape group, const partials *earlier, size_t taps, const uint8_t *in,
                             size_t step, const tw_pool_finish *finish);

TW_INLINE partials packed_row(shape group, const partials *earlier, size_t taps, const uint8_t *in,
                              size_t step, const tw_pool_finish *finish) {
    partials sums = earlier != NULL ? *earlier : begin_at(group, in, finish);
    if (earlier != NULL) {
        absorb_at(group, &sums, in, finish);
    }
    absorb_at(group, &sums, in + step, finish);
    if (taps == 3) {
        absorb_at(group, &sums, in + 2 * step, finish);
    }
    return sums;
}

TW_INLINE partial merge_neighbours(partial a, partial b) {
    if (PARTS == 1) {
        return (partial){{combine_pairs(a.part[0], b.part[0])}};
    }
    a.part[0] = combine_pairs(a.part[0], a.part[PARTS - 1]);
    a.part[PARTS - 1] = combine_pairs(b.part[0], b.part[PARTS - 1]);
    return a;
}

TW_INLINE uint8x16_t odd_elements(uint8x16_t a, uint8x16_t b) {
    return SIZE == 4   ? AS(int32x4_t, vuzp2q_s32, a, b)
           : SIZE == 2 ? AS(int16x8_t, vuzp2q_s16, a, b)
                       : vuzp2q_u8(a, b);
}

// For windows two elements apart in a row: their first two taps are a pair of lanes, and their
// third is the odd element of a load one element on, which ends with the last window.
TW_INLINE partials halving_row(shape group, const partials *earlier, size_t taps, const uint8_t *in,
                               size_t step, const tw_pool_finish *finish) {
    (void)step;
    const shape twice = {.vectors = 2 * group.vectors};
    const partials pairs = begin_at(twice, in, finish);
    partials sums = {0};
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        sums.of[i] = merge_neighbours(pairs.of[2 * i], pairs.of[2 * i + 1]);
    }
    if (earlier != NULL) {
        sums = merge_all(group, *earlier, sums);
    }
    if (taps == 3) {
        const raws x = load(twice, in + SIZE);
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            sums.of[i] = absorb(sums.of[i], odd_elements(x.of[2 * i], x.of[2 * i + 1]), finish);
        }
    }
    return sums;
}

TW_INLINE void store_plain(shape group, uint8_t *out, partials sums, const tw_pool_finish *finish) {
    store(group, out, store_forms(group, sums, finish, SMALL));
}

TW_INLINE void slide2(row_reducer *row, shape group, const tw_pool_sweep *sweep,
                      const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const size_t step = sweep->across.step;
#pragma GCC unroll 2
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        const partials first = row(group, NULL, 2, in, step, finish);
        store_plain(group, out, row(group, &first, 2, in + sweep->along.step, step, finish),
                    finish);
    }
}

// The last row of one window is the first of the next.
TW_INLINE void slide3_by2(row_reducer *row, shape group, const tw_pool_sweep *sweep,
                          const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const size_t step = sweep->across.step;
    partials edge = row(group, NULL, 3, in, step, finish);
    for (size_t left = sweep->walk.count; left > 0; left--, out += sweep->walk.out) {
        in += sweep->along.step;
        const partials two = row(group, &edge, 3, in, step, finish);
        in += sweep->along.step;
        edge = row(group, NULL, 3, in, step, finish);
        store_plain(group, out, merge_all(group, two, edge), finish);
    }
}

// Two windows at a time, so that the rows that they share need not change registers.
TW_INLINE void walk_window3_stride1(shape group, const tw_pool_sweep *sweep,
                                    const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const size_t step = sweep->across.step;
    partials last = packed_row(group, NULL, 3, in + walk.in, step, finish);
    partials last_two = packed_row(group, &last, 3, in, step, finish);
    in += 2 * walk.in;
    for (size_t pairs = walk.count / 2; pairs > 0; pairs--) {
        const partials next = packed_row(group, NULL, 3, in, step, finish);
        store_plain(group, out, merge_all(group, last_two, next), finish);
        last_two = merge_all(group, last, next);
        last = packed_row(group, NULL, 3, in + walk.in, step, finish);
        store_plain(group, out + walk.out, merge_all(group, last_two, last), finish);
        last_two = merge_all(group, next, last);
        in += 2 * walk.in;
        out += 2 * walk.out;
    }
    if (walk.count % 2 != 0) {
        store_plain(group, out, packed_row(group, &last_two, 3, in, step, finish), finish);
    }
}

// Any window of two or three taps each way: 3x3 windows that share nothing, and clipped ones.
TW_INLINE void walk_small(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                          const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const tw_pool_taps along = sweep->along;
    const tw_pool_taps across = sweep->across;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        partials sums = packed_row(group, NULL, across.count, in, across.step, finish);
        sums = packed_row(group, &sums, across.count, in + along.step, across.step, finish);
        if (along.count == 3) {
            sums = packed_row(group, &sums, across.count, in + 2 * along.step, across.step, finish);
        }
        store_plain(group, out, sums, finish);
    }
}

TW_INLINE void walk_window2(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                            const uint8_t *in, uint8_t *out) {
    slide2(packed_row, group, sweep, finish, in, out);
}

TW_INLINE void walk_window3_stride2(shape group, const tw_pool_sweep *sweep,
                                    const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    slide3_by2(packed_row, group, sweep, finish, in, out);
}

TW_INLINE void walk_halving2(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                             const uint8_t *in, uint8_t *out) {
    slide2(halving_row, group, sweep, finish, in, out);
}

TW_INLINE void walk_halving3(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                             const uint8_t *in, uint8_t *out) {
    slide3_by2(halving_row, group, sweep, finish, in, out);
}

static void small(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_small, WIDE, sweep, in, out);
}

static void window2(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_window2, WIDE, sweep, in, out);
}

static void window3_stride1(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_window3_stride1, SLIDING, sweep, in, out);
}

static void window3_stride2(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_window3_stride2, SLIDING, sweep, in, out);
}

static void halving2(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_halving2, WIDE / 2, sweep, in, out);
}

static void halving3(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_halving3, WIDE / 2, sweep, in, out);
}

// Members of a tw_pool_loops.
#define UNROLLED_LOOPS                                                                             \
    .unrolled = {window2, window3_stride1, window3_stride2, small},                                \
    .halving = {halving2, NULL, halving3, NULL}
