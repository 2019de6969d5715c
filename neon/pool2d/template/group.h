// A group is the vectors of outputs that a loop works on at once. Include an arithmetic first.
#pragma once

#include "pool2d/lane.h"

// The most vectors in a group: as many as one load fills, if their partials fit the registers.
enum { WIDE = PARTS <= 2 ? 4 : 2, HALF = TW_VECTOR / 2 };

// What a group looks like. The first three members are constants wherever a loop is inlined.
typedef struct shape {
    size_t vectors;
    bool is_gathered; // one vector, whose elements lie apart or do not fill it
    bool is_narrow;   // gathered, and each tap follows the lanes of the one before
    tw_pool_axis lanes;
    bool in_halves; // adjacent lanes that fill half a vector or more: see gather
} shape;

typedef struct raws {
    uint8x16_t of[WIDE];
} raws;

typedef struct partials {
    partial of[WIDE];
} partials;

// Lanes are independent, so they may hold the elements in any order, some of them twice.
static inline uint8x16_t gather(const uint8_t *from, size_t count, size_t step, bool in_halves) {
    if (count < LANES) {
        if (in_halves) {
            return vcombine_u8(vld1_u8(from), vld1_u8(from + count * SIZE - HALF));
        }
        return step == SIZE ? tw_load_bytes(from, count * SIZE)
                            : tw_gather_bytes(from, SIZE, step, count);
    }
    uint8x16_t x = SIZE == 4   ? vreinterpretq_u8_u32(vld1q_dup_u32((const void *)from))
                   : SIZE == 2 ? vreinterpretq_u8_u16(vld1q_dup_u16((const void *)from))
                               : vld1q_dup_u8(from);
    TW_UNROLLED for (size_t lane = 1; lane < LANES; lane++) {
        from += step;
        x = tw_pool_load_lane(from, x, SIZE, lane);
    }
    return x;
}

static inline void scatter(uint8_t *to, uint8x16_t x, size_t count, size_t step, bool in_halves) {
    if (in_halves) {
        vst1_u8(to, vget_low_u8(x));
        vst1_u8(to + count * SIZE - HALF, vget_high_u8(x));
    } else if (count < LANES) {
        tw_scatter_bytes(to, x, SIZE, step, count);
    } else {
        TW_UNROLLED for (size_t lane = 0; lane < LANES; lane++, to += step) {
            tw_pool_store_lane(to, x, SIZE, lane);
        }
    }
}

TW_INLINE raws load(shape group, const uint8_t *from) {
    raws x = {0};
    if (group.is_gathered) {
        x.of[0] = gather(from, group.lanes.count, group.lanes.in, group.in_halves);
    } else if (group.vectors == 4) {
        const uint8x16x4_t four = vld1q_u8_x4(from);
        TW_UNROLLED for (size_t i = 0; i < WIDE; i++) {
            x.of[i] = four.val[i];
        }
    } else {
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            x.of[i] = vld1q_u8(from + i * TW_VECTOR);
        }
    }
    return x;
}

// gcc 12 often passes the operands of a four-register store through the stack; it pairs these.
TW_INLINE void store(shape group, uint8_t *to, raws x) {
    if (group.is_gathered) {
        scatter(to, x.of[0], group.lanes.count, group.lanes.out, group.in_halves);
    } else {
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            vst1q_u8(to + i * TW_VECTOR, x.of[i]);
        }
    }
}

TW_INLINE partial merge(partial a, partial b) {
    TW_UNROLLED for (size_t i = 0; i < PARTS; i++) {
        a.part[i] = combine(a.part[i], b.part[i]);
    }
    return a;
}

TW_INLINE partials merge_all(shape group, partials a, partials b) {
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        a.of[i] = merge(a.of[i], b.of[i]);
    }
    return a;
}

TW_INLINE partials begin_at(shape group, const uint8_t *tap, const tw_pool_finish *finish) {
    const raws x = load(group, tap);
    partials sums = {0};
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        sums.of[i] = begin(x.of[i], finish);
    }
    return sums;
}

// In place: gcc 12 keeps copies of so large a struct on the stack, unused members and all.
TW_INLINE void absorb_at(shape group, partials *sums, const uint8_t *tap,
                         const tw_pool_finish *finish) {
    const raws x = load(group, tap);
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        sums->of[i] = absorb(sums->of[i], x.of[i], finish);
    }
}

TW_INLINE void absorb_run(shape group, partials *sums, const uint8_t *tap, size_t count,
                          size_t step, const tw_pool_finish *finish) {
    if (group.is_gathered) {
        for (; count > 0; count--, tap += step) {
            absorb_at(group, sums, tap, finish);
        }
        return;
    }
    for (size_t pairs = count / 2; pairs > 0; pairs--, tap += 2 * step) {
        absorb_at(group, sums, tap, finish);
        absorb_at(group, sums, tap + step, finish);
    }
    if (count % 2 != 0) {
        absorb_at(group, sums, tap, finish);
    }
}

TW_INLINE raws store_forms(shape group, partials sums, const tw_pool_finish *finish, ending how) {
    raws x = {0};
    TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
        x.of[i] = store_form(sums.of[i], finish, how);
    }
    return x;
}

TW_INLINE void store_results(shape group, uint8_t *to, partials sums,
                             const tw_pool_finish *finish) {
    const raws x = IS_ALWAYS_PLAIN || finish->is_plain ? store_forms(group, sums, finish, PLAIN)
                                                       : store_forms(group, sums, finish, GENERAL);
    store(group, to, x);
}

// Takes one group along the whole walk.
typedef void walker(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                    const uint8_t *in, uint8_t *out);

// Covers the lanes from `lane` to `end` with groups of `width` lanes. Where they do not divide
// evenly, the last group overlaps the ones before it.
TW_INLINE void cover(walker *walk, shape group, size_t width, size_t lane, size_t end,
                     const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    const tw_pool_finish finish = *sweep->finish; // a copy can stay in registers across stores
    const tw_pool_sweep copy = *sweep;
    for (; lane < end; lane += width) {
        const size_t first = tw_smaller(lane, end - width);
        walk(group, &copy, &finish, in + first * copy.lanes.in, out + first * copy.lanes.out);
    }
}

// Covers adjacent lanes with groups of `vectors`, and a rest of under half a group with single
// ones.
TW_INLINE void cover_packed(walker *walk, size_t vectors, const tw_pool_sweep *sweep,
                            const uint8_t *in, uint8_t *out) {
    const size_t count = sweep->lanes.count;
    const size_t width = vectors * LANES;
    const size_t rest = count % width;
    const size_t in_groups = count > width && rest > width / 2 ? count : count - rest;
    cover(walk, (shape){.vectors = vectors}, width, 0, in_groups, sweep, in, out);
    cover(walk, (shape){.vectors = 1}, LANES, in_groups, count, sweep, in, out);
}

// `may_reorder` is whether the walker both loads and stores through the group.
TW_INLINE void cover_gathered(walker *walk, bool may_reorder, const tw_pool_sweep *sweep,
                              const uint8_t *in, uint8_t *out) {
    const tw_pool_axis lanes = sweep->lanes;
    const size_t width = tw_smaller(lanes.count, LANES);
    const bool in_halves =
        lanes.in == SIZE && lanes.out == SIZE && width * SIZE >= HALF && width < LANES;
    const shape group = {1, true, false, {width, lanes.in, lanes.out}, may_reorder && in_halves};
    cover(walk, group, width, 0, lanes.count, sweep, in, out);
}

TW_INLINE void cover_narrow(walker *walk, const tw_pool_sweep *sweep, const uint8_t *in,
                            uint8_t *out) {
    // It is that few anyway. Told so, the compiler leaves out the code for whole vectors.
    const size_t count = tw_smaller(sweep->lanes.count, LANES - 1);
    cover(walk, (shape){1, true, true, {count, SIZE, SIZE}, false}, count, 0, count, sweep, in,
          out);
}
