// Part 3 of the template: the walker that visits every tap of every window, and so takes any sweep.
#pragma once

#include "group.h"

// A vector holds one tap of each lane.
TW_INLINE partials reduce_taps(shape group, const uint8_t *in, tw_pool_taps along,
                               tw_pool_taps across, const tw_pool_finish *finish) {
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

// A vector holds several taps of each lane, as in global NHWC pooling over three channels. Vectors
// are loaded while they end inside a run, and the taps left over are gathered.
TW_INLINE partials reduce_narrow(shape group, const uint8_t *in, tw_pool_taps along,
                                 tw_pool_taps across, const tw_pool_finish *finish) {
    const size_t together = TW_VECTOR / along.step;
    const tw_pool_taps vectors = {(along.count * along.step - TW_VECTOR) / (together * along.step) +
                                      1,
                                  together * along.step};
    partials sums = reduce_taps((shape){PACKED, 1, {0}}, in, vectors, across, finish);
    const partial spilled[2] = {sums.of[0]};
    for (size_t i = 1; i < together; i++) {
        partial later;
        memcpy(&later, (const char *)spilled + i * along.step * PARTS, sizeof later);
        sums.of[0] = merge(sums.of[0], later);
    }
    for (size_t run = 0; run < across.count; run++) {
        absorb_run(group, &sums, in + run * across.step + vectors.count * vectors.step,
                   along.count - vectors.count * together, along.step, finish);
    }
    return sums;
}

// Reduces a run of `count` adjacent taps at each of four `starts` to one vector. The four share the
// cost of looping. The last load ends with the last tap, so a whole vector must be readable there.
TW_INLINE void reduce_four(vector reduced[4], const uint8_t *const starts[4], size_t count,
                           const tw_pool_finish *finish) {
    static const uint8_t to_the_end[] = {16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1};
    const size_t whole = (count - 1) / LANES;
    const uint8x16_t unseen =
        vcleq_u8(vld1q_u8(to_the_end), vdupq_n_u8((uint8_t)((count - whole * LANES) * SIZE)));
    partial sums[4];
    TW_UNROLLED for (size_t i = 0; i < 4; i++) {
        const uint8x16_t last = vld1q_u8(starts[i] + count * SIZE - TW_VECTOR);
        sums[i] = begin(keep(last, unseen, finish), finish);
    }
    size_t offset = 0;
    for (size_t left = whole / 4; left > 0; left--, offset += TW_QUAD) {
        TW_UNROLLED for (size_t i = 0; i < 4; i++) {
            const uint8x16x4_t x = vld1q_u8_x4(starts[i] + offset);
            TW_UNROLLED for (size_t j = 0; j < 4; j++) {
                sums[i] = absorb(sums[i], x.val[j], finish);
            }
        }
    }
    for (size_t left = whole % 4; left > 0; left--, offset += TW_VECTOR) {
        TW_UNROLLED for (size_t i = 0; i < 4; i++) {
            sums[i] = absorb(sums[i], vld1q_u8(starts[i] + offset), finish);
        }
    }
    TW_UNROLLED for (size_t i = 0; i < 4; i++) {
        reduced[i] = sums[i].part[0];
        TW_UNROLLED for (size_t part = 1; part < PARTS; part++) {
            reduced[i] = combine(reduced[i], sums[i].part[part]);
        }
    }
}

// A vector holds adjacent taps of one lane, as in global NCHW pooling. Each lane's run is reduced
// to a leaf of `tree`, and then pairs are merged until each is down to one lane.
TW_INLINE partial reduce_inside(tw_pool_axis lanes, const uint8_t *in, size_t count,
                                const tw_pool_finish *finish) {
    vector tree[2 * LANES];
    for (size_t lane = 0; lane < LANES; lane += 4) {
        if (lane >= lanes.count) {
            memset(tree + lane, 0, 4 * sizeof *tree);
            continue;
        }
        const uint8_t *starts[4]; // the last lane stands in for missing ones
        TW_UNROLLED for (size_t i = 0; i < 4; i++) {
            starts[i] = in + tw_smaller(lane + i, lanes.count - 1) * lanes.in;
        }
        reduce_four(tree + lane, starts, count, finish);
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

TW_INLINE partials reduce_window(shape group, const uint8_t *in, tw_pool_taps along,
                                 tw_pool_taps across, const tw_pool_finish *finish) {
    if (group.filling == INSIDE) {
        partials sums = {0};
        for (size_t run = 0; run < across.count; run++, in += across.step) {
            const partial sum = reduce_inside(group.lanes, in, along.count, finish);
            sums.of[0] = run == 0 ? sum : merge(sums.of[0], sum);
        }
        return sums;
    }
    if (group.filling == NARROW && along.count * along.step >= TW_VECTOR) {
        return reduce_narrow(group, in, along, across, finish);
    }
    return reduce_taps(group, in, along, across, finish);
}

// For more taps than a partial of integers holds: pieces of the window are summed as usual, and the
// pieces in 64 bits.
TW_INLINE raws average_in_pieces(shape group, const uint8_t *in, tw_pool_taps along,
                                 tw_pool_taps across, const tw_pool_finish *finish) {
    const size_t length = tw_smaller(along.count, INTEGER_TAPS);
    const size_t runs = INTEGER_TAPS / length;
    int64_t totals[WIDE * LANES];
    memset(totals, 0, group.vectors * LANES * sizeof *totals);
    for (size_t run = 0; run < across.count; run += runs) {
        for (size_t tap = 0; tap < along.count; tap += length) {
            const partials piece = reduce_window(
                group, in + run * across.step + tap * along.step,
                (tw_pool_taps){tw_smaller(length, along.count - tap), along.step},
                (tw_pool_taps){tw_smaller(runs, across.count - run), across.step}, finish);
            TW_UNROLLED for (size_t i = 0; i < group.vectors * QUADS; i++) {
                const int32x4_t x = widen(piece.of[i / QUADS], i % QUADS, 0);
                int64_t *four = totals + 4 * i;
                vst1q_s64(four, vaddw_s32(vld1q_s64(four), vget_low_s32(x)));
                vst1q_s64(four + 2, vaddw_high_s32(vld1q_s64(four + 2), x));
            }
        }
    }
    raws averages = {0};
    for (size_t i = 0; i < group.vectors; i++) {
        floats steps;
        TW_UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            steps.part[lane / 4][lane % 4] =
                (float)(totals[i * LANES + lane] - finish->sum_of_zeros);
        }
        averages.of[i] = rescale(steps, finish);
    }
    return averages;
}

TW_INLINE void walk_directly(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                             const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    const tw_pool_taps along = sweep->along;
    const tw_pool_taps across = sweep->across;
    if (SUMS_INTEGERS && along.count * across.count > INTEGER_TAPS) {
        for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
            store(group, out, average_in_pieces(group, in, along, across, finish));
        }
        return;
    }
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        store_results(group, out, reduce_window(group, in, along, across, finish), finish);
    }
}
