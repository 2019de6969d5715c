// Quantized averages of more taps than integer_sum.h holds: pieces of the window are summed as
// usual, and the pieces in 64 bits.
#pragma once

#include "integer_sum.h"

#include "general.h"

// A total for each lane of a vector.
typedef int64_t totals[LANES];

TW_INLINE void add_piece(totals sums, partial piece) {
    TW_UNROLLED for (size_t quad = 0; quad < QUADS; quad++) {
        const int32x4_t x = widen(piece, quad, 0);
        int64_t *four = sums + 4 * quad;
        vst1q_s64(four, vaddw_s32(vld1q_s64(four), vget_low_s32(x)));
        vst1q_s64(four + 2, vaddw_high_s32(vld1q_s64(four + 2), x));
    }
}

static uint8x16_t average(const totals sums, const tw_pool_finish *finish) {
    const int64x2_t zeros = vdupq_n_s64(finish->sum_of_zeros);
    floats steps;
    TW_UNROLLED for (size_t quad = 0; quad < QUADS; quad++) {
        const float64x2_t low = vcvtq_f64_s64(vsubq_s64(vld1q_s64(sums + 4 * quad), zeros));
        const float64x2_t high = vcvtq_f64_s64(vsubq_s64(vld1q_s64(sums + 4 * quad + 2), zeros));
        steps.part[quad] = vcvt_high_f32_f64(vcvt_f32_f64(low), high);
    }
    return encode(scaled(steps, finish), finish->out_zero);
}

TW_INLINE void sum_in_pieces(shape group, const tw_pool_sweep *sweep, const uint8_t *in,
                             totals sums[]) {
    const tw_pool_taps along = sweep->along;
    const tw_pool_taps across = sweep->across;
    const size_t length = tw_smaller(along.count, TW_POOL_INTEGER_TAPS);
    const size_t runs = TW_POOL_INTEGER_TAPS / length;
    for (size_t run = 0; run < across.count; run += runs) {
        for (size_t tap = 0; tap < along.count; tap += length) {
            const partials piece = reduce_window(
                group, in + run * across.step + tap * along.step,
                (tw_pool_taps){tw_smaller(length, along.count - tap), along.step},
                (tw_pool_taps){tw_smaller(runs, across.count - run), across.step}, sweep->finish);
            TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
                add_piece(sums[i], piece.of[i]);
            }
        }
    }
}

TW_INLINE void walk_long(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                         const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        totals sums[WIDE];
        memset(sums, 0, group.vectors * sizeof(totals));
        sum_in_pieces(group, sweep, in, sums);
        raws x = {0};
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            x.of[i] = average(sums[i], finish);
        }
        store(group, out, x);
    }
}

TW_INLINE void sum_inside(int64_t sums[4], const uint8_t *const starts[4],
                          const tw_pool_sweep *sweep) {
    const size_t count = sweep->along.count;
    const size_t length = (size_t)TW_POOL_INTEGER_TAPS * LANES;
    for (size_t run = 0; run < sweep->across.count; run++) {
        for (size_t tap = 0; tap < count; tap += length) {
            const quartet pieces = reduce_adjacent(starts, run * sweep->across.step + tap * SIZE,
                                                   tw_smaller(length, count - tap), sweep->finish);
            TW_UNROLLED for (size_t i = 0; i < 4; i++) {
                int32x4_t sum = widen(pieces.of[i], 0, 0);
                TW_UNROLLED for (size_t quad = 1; quad < QUADS; quad++) {
                    sum = vaddq_s32(sum, widen(pieces.of[i], quad, 0));
                }
                sums[i] += vaddlvq_s32(sum);
            }
        }
    }
}

TW_INLINE void walk_long_inside(shape group, const tw_pool_sweep *sweep,
                                const tw_pool_finish *finish, const uint8_t *in, uint8_t *out) {
    const tw_pool_axis walk = sweep->walk;
    for (size_t left = walk.count; left > 0; left--, in += walk.in, out += walk.out) {
        totals sums = {0};
        for (size_t lane = 0; lane < group.lanes.count; lane += 4) {
            const uint8_t *starts[4];
            find_quartet(starts, in, group.lanes, lane);
            sum_inside(sums + lane, starts, sweep);
        }
        store(group, out, (raws){{average(sums, finish)}});
    }
}

static void long_packed(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_packed(walk_long, WIDE, sweep, in, out);
}

static void long_gathered(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_gathered(walk_long, true, sweep, in, out);
}

static void long_narrow(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_narrow(walk_long, sweep, in, out);
}

static void long_inside(const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    cover_gathered(walk_long_inside, false, sweep, in, out);
}

static const tw_pool_loops long_loops = {
    .packed = {.direct = long_packed},
    .gathered = {.direct = long_gathered},
    .inside = long_inside,
    .narrow = long_narrow,
};
