// Part 4 of the template: walkers that reduce a window a row at a time, so that overlapping windows
// can share rows. Small windows keep their rows in registers, and larger ones in scratch.
#pragma once

#include "group.h"

TW_INLINE partials merge_all(shape group, partials a, partials b) {
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        a.of[i] = merge(a.of[i], b.of[i]);
    }
    return a;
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
    return SIZE == 4   ? AS(uint32x4_t, vuzp2q_u32, a, b)
           : SIZE == 2 ? AS(uint16x8_t, vuzp2q_u16, a, b)
                       : vuzp2q_u8(a, b);
}

// For windows two elements apart in a row: their first two taps are a pair of lanes, and their
// third is the odd element of a load one element on, which ends with the last window.
TW_INLINE partials halving_row(shape group, const partials *earlier, size_t taps, const uint8_t *in,
                               const tw_pool_finish *finish) {
    const shape twice = {PACKED, 2 * group.vectors, {0}};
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

// Reduces the two or three taps across the walk that start at `in`, on top of any `earlier` ones.
TW_INLINE partials row(shape group, const partials *earlier, size_t taps, const uint8_t *in,
                       size_t step, const tw_pool_finish *finish) {
    if (group.filling == HALVING) {
        return halving_row(group, earlier, taps, in, finish);
    }
    partials sums = earlier != NULL ? *earlier : begin_at(group, in, finish);
    if (earlier != NULL) {
        absorb_at(group, &sums, in, finish);
    }
    absorb_at(group, &sums, in + step, finish);
    if (taps == 3) {
        size_t two_steps = 2 * step;
        if (group.vectors == 1) { // a load of one register can add it
            TW_HIDE(two_steps);
        }
        absorb_at(group, &sums, in + two_steps, finish);
    }
    return sums;
}

TW_INLINE void store_plain(shape group, uint8_t *out, partials sums, const tw_pool_finish *finish) {
    store(group, out, store_forms(group, sums, finish, SMALL));
}

TW_INLINE void walk_window2(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                            const uint8_t *in, uint8_t *out) {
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
TW_INLINE void walk_window3_stride2(shape group, const tw_pool_sweep *sweep,
                                    const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const size_t step = sweep->across.step;
    partials edge = row(group, NULL, 3, in, step, finish);
    for (size_t left = sweep->walk.count; left > 0; left--, out += sweep->walk.out) {
        TW_STEP(in, sweep->along.step);
        const partials two = row(group, &edge, 3, in, step, finish);
        TW_STEP(in, sweep->along.step);
        edge = row(group, NULL, 3, in, step, finish);
        store_plain(group, out, merge_all(group, two, edge), finish);
    }
}

// Two windows at a time, so that the rows that they share need not change registers.
TW_INLINE void walk_window3_stride1(shape group, const tw_pool_sweep *sweep,
                                    const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const size_t step = sweep->across.step;
    partials last = row(group, NULL, 3, in + walk.in, step, finish);
    partials last_two = row(group, &last, 3, in, step, finish);
    in += 2 * walk.in;
    for (size_t pairs = walk.count / 2; pairs > 0; pairs--) {
        const partials next = row(group, NULL, 3, in, step, finish);
        store_plain(group, out, merge_all(group, last_two, next), finish);
        last_two = merge_all(group, last, next);
        last = row(group, NULL, 3, in + walk.in, step, finish);
        store_plain(group, out + walk.out, merge_all(group, last_two, last), finish);
        last_two = merge_all(group, next, last);
        in += 2 * walk.in;
        out += 2 * walk.out;
    }
    if (walk.count % 2 != 0) {
        store_plain(group, out, row(group, &last_two, 3, in, step, finish), finish);
    }
}

// Any window of two or three taps each way: 3x3 windows that share nothing, and clipped ones.
TW_INLINE void walk_small(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                          const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const tw_pool_taps along = sweep->along;
    const tw_pool_taps across = sweep->across;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        partials sums = row(group, NULL, across.count, in, across.step, finish);
        sums = row(group, &sums, across.count, in + along.step, across.step, finish);
        if (along.count == 3) {
            sums = row(group, &sums, across.count, in + 2 * along.step, across.step, finish);
        }
        store_plain(group, out, sums, finish);
    }
}

// The strip has an entry for each position along the walk: the partials of the taps across it,
// which are two or more.
TW_INLINE void fill_strip(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                          const uint8_t *in, size_t entries) {
    const tw_pool_taps across = sweep->across;
    partial *entry = sweep->strip;
    for (; entries > 0; entries--, in += sweep->along.step, entry += group.vectors) {
        partials sums = begin_at(group, in, finish);
        absorb_at(group, &sums, in + across.step, finish);
        absorb_run(group, &sums, in + 2 * across.step, across.count - 2, across.step, finish);
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            entry[i] = sums.of[i];
        }
    }
}

TW_INLINE void merge_entry(shape group, partials *to, const partials *sums, const partial *entry) {
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        to->of[i] = merge(sums->of[i], entry[i]);
    }
}

TW_INLINE void reduce_strip(shape group, partials *sums, const partial *entry, size_t count) {
    const partial *last = entry + (count - 1) * group.vectors;
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        sums->of[i] = last[i];
    }
    for (; entry != last; entry += group.vectors) {
        merge_entry(group, sums, sums, entry);
    }
}

// Windows one entry apart go in twos: they differ only in the first entry of one and the last of
// the other.
TW_INLINE void drain_strip(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                           size_t advance, size_t outputs, uint8_t *out) {
    const size_t taps = sweep->along.count;
    const size_t together = advance == 1 ? 2 : 1;
    const partial *entry = sweep->strip;
    for (; outputs > 0; entry += together * advance * group.vectors) {
        partials common = {0};
        reduce_strip(group, &common, entry + group.vectors, taps - 1);
        const partial *own = entry;
        size_t left = tw_smaller(together, outputs);
        outputs -= left;
        for (; left > 0; left--, own += taps * group.vectors, out += sweep->walk.out) {
            partials sums = {0};
            merge_entry(group, &sums, &common, own);
            store_results(group, out, sums, finish);
        }
    }
}

// Separable pooling: a window costs the taps of its new rows plus an entry for each of its rows.
TW_INLINE void walk_sharing(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                            const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const size_t taps = sweep->along.count;
    const size_t advance = walk.in / sweep->along.step;
    const size_t per_strip = (TW_POOL_STRIP - taps) / advance + 1;
    for (size_t done = 0; done < walk.count; done += per_strip) {
        const size_t outputs = tw_smaller(per_strip, walk.count - done);
        fill_strip(group, sweep, finish, in + done * walk.in, (outputs - 1) * advance + taps);
        drain_strip(group, sweep, finish, advance, outputs, out + done * walk.out);
    }
}
