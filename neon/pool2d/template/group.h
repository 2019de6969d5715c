// Part 2 of the template: a *group* is the vectors of outputs that a loop works on at once. This
// loads and stores one, applies the arithmetic to it, and covers a sweep's lanes with groups.
#pragma once

#include "arithmetic.h"

#include "pool2d/lane.h"

// The most vectors in a group: as many as one load fills, if their partials fit the registers.
enum { WIDE = PARTS <= 2 ? 4 : 2 };

// How the taps of a group's lanes reach its vectors. From GATHERED on, a group is one vector, which
// its lanes need not fill.
typedef enum filling {
    PACKED,   // the lanes are adjacent
    HALVING,  // their windows lie two elements apart in a row
    GATHERED, // they lie any way
    INSIDE,   // the same, but each window has runs of a vector or more of adjacent taps
    NARROW,   // they are one pixel of under a vector, and the next tap's pixel follows it
} filling;

// The first two members are constants wherever a loop is inlined.
typedef struct shape {
    filling filling;
    size_t vectors;
    tw_pool_axis lanes; // from GATHERED on
} shape;

typedef struct raws {
    uint8x16_t of[WIDE];
} raws;

typedef struct partials {
    partial of[WIDE];
} partials;

static inline uint8x16_t gather(const uint8_t *from, size_t count, size_t step) {
    if (count < LANES) {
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

static inline void scatter(uint8_t *to, uint8x16_t x, size_t count, size_t step) {
    if (count == LANES) {
        TW_UNROLLED for (size_t lane = 0; lane < LANES; lane++, to += step) {
            tw_pool_store_lane(to, x, SIZE, lane);
        }
    } else if (step == SIZE) {
        tw_store_bytes(to, x, count * SIZE);
    } else {
        tw_scatter_bytes(to, x, SIZE, step, count);
    }
}

TW_INLINE raws load(shape group, const uint8_t *from) {
    raws x = {0};
    if (group.filling >= GATHERED) {
        x.of[0] = gather(from, group.lanes.count, group.lanes.in);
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
    if (group.filling >= GATHERED) {
        scatter(to, x.of[0], group.lanes.count, group.lanes.out);
    } else {
        TW_UNROLLED for (size_t i = 0; i < group.vectors; i++) {
            vst1q_u8(to + i * TW_VECTOR, x.of[i]);
        }
    }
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
    if (group.filling >= GATHERED) {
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
    const bool has_one_ending = IS_FLOAT || SQUARES || (SUMS_INTEGERS && IS_QS16);
    const raws x = has_one_ending || finish->is_plain ? store_forms(group, sums, finish, PLAIN)
                                                      : store_forms(group, sums, finish, GENERAL);
    store(group, to, x);
}

// Takes one group along the whole walk.
typedef void walker(shape group, const tw_pool_sweep *sweep, const tw_pool_finish *finish,
                    const uint8_t *in, uint8_t *out);

// Covers the lanes from `lane` to `end` with groups of `width` lanes. Where they do not divide
// evenly, the last group overlaps the ones before it.
TW_INLINE void cover_range(walker *walk, shape group, size_t width, size_t lane, size_t end,
                           const tw_pool_sweep *sweep, const uint8_t *in, uint8_t *out) {
    const tw_pool_finish finish = *sweep->finish; // a copy can stay in registers across stores
    const tw_pool_sweep copy = *sweep;
    for (; lane < end; lane += width) {
        const size_t first = tw_smaller(lane, end - width);
        walk(group, &copy, &finish, in + first * copy.lanes.in, out + first * copy.lanes.out);
    }
}

// Covers a sweep's lanes with groups of `vectors`, and a rest of under half a group with single
// ones.
TW_INLINE void cover(walker *walk, filling how, size_t vectors, const tw_pool_sweep *sweep,
                     const uint8_t *in, uint8_t *out) {
    const size_t count = sweep->lanes.count;
    if (how >= GATHERED) {
        const size_t width = tw_smaller(count, how == NARROW ? LANES - 1 : LANES);
        const shape group = {how, 1, {width, sweep->lanes.in, sweep->lanes.out}};
        cover_range(walk, group, width, 0, count, sweep, in, out);
        return;
    }
    const size_t width = vectors * LANES;
    const size_t rest = count % width;
    const size_t in_groups = count > width && rest > width / 2 ? count : count - rest;
    cover_range(walk, (shape){how, vectors, {0}}, width, 0, in_groups, sweep, in, out);
    cover_range(walk, (shape){how, 1, {0}}, LANES, in_groups, count, sweep, in, out);
}
