// The loops for windows of any size, which every variant has.
#pragma once

#include "group.h"
#include "inside.h"
#include "narrow.h"

TW_INLINE partials reduce_window(shape group, const uint8_t *in, tw_pool_taps along,
                                 tw_pool_taps across, const tw_pool_finish *finish) {
    if (group.is_narrow && along.count * along.step >= TW_VECTOR) {
        return reduce_narrow(group, in, along, across, finish);
    }
    partials sums = begin_at(group, in, finish);
    const uint8_t *tap = in + along.step;
    size_t count = along.count - 1;
    for (size_t runs = across.count; runs > 0; runs--) {
        absorb_run(group, &sums, tap, count, along.step, finish);
        in += across.step;
        tap = in;
        count = along.count;
    }
    return sums;
}

TW_INLINE void walk_directly(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                             const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        const partials sums = reduce_window(group, in, sweep->along, sweep->across, finish);
        store_results(group, out, sums, finish);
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
        cover_packed(walk_clamping, WIDE, &in_place, out, out);
    } else {
        cover_gathered(walk_clamping, true, &in_place, out, out);
    }
}

static void packed_direct(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_directly, WIDE, sweep, in, out);
}

static void packed_shared(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_sharing, WIDE, sweep, in, out);
}

static void gathered_direct(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_gathered(walk_directly, true, sweep, in, out);
}

static void gathered_shared(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_gathered(walk_sharing, true, sweep, in, out);
}

static void narrow(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_narrow(walk_directly, sweep, in, out);
}

// Members of a tw_pool_loops.
#define GENERAL_LOOPS                                                                              \
    .packed = {packed_direct, packed_shared}, .gathered = {gathered_direct, gathered_shared},      \
    .inside = inside, .narrow = narrow, .clamp = clamp_outputs, .partial_size = sizeof(partials)
