// Chooses which axis of a region fills the lanes of a vector, which one the vector walks along,
// and which loop does it.
#include "plan.h"

// A region with its lanes and its walk taken out: what remains of `outer` repeats the sweep.
typedef struct arrangement {
    tw_pool_sweep sweep;
    tw_pool_axis outer[TW_POOL_AXES];
} arrangement;

static tw_pool_axis take(arrangement *plan, size_t axis) {
    const tw_pool_axis taken = plan->outer[axis];
    plan->outer[axis].count = 1;
    return taken;
}

// Walks along whichever of y and x has more outputs left; x is the more sequential.
static void take_walk(arrangement *plan, const tw_pool_taps taps[2]) {
    const size_t columns = plan->outer[TW_X].count;
    const size_t direction = columns > 2 || columns >= plan->outer[TW_Y].count ? TW_X : TW_Y;
    plan->sweep.walk = take(plan, direction);
    plan->sweep.along = taps[direction];
    plan->sweep.across = taps[TW_X + TW_Y - direction];
}

// Loops that share nothing run fastest with one long, sequential run of taps.
static void lengthen_taps(tw_pool_sweep *sweep, const tw_pool_taps taps[2]) {
    const tw_pool_taps rows = taps[TW_Y];
    const tw_pool_taps columns = taps[TW_X];
    if (columns.count == 1) {
        sweep->along = rows;
        sweep->across = columns;
    } else if (rows.step == columns.count * columns.step) {
        sweep->along = (tw_pool_taps){rows.count * columns.count, columns.step};
        sweep->across = (tw_pool_taps){1, 0};
    } else {
        sweep->along = columns;
        sweep->across = rows;
    }
}

// Whether two passes through the strip cost less than visiting every tap.
static bool sharing_pays(const tw_pool_sweep *sweep) {
    const tw_pool_taps along = sweep->along;
    if (sweep->walk.count == 1 || along.count == 1 || along.count > TW_POOL_STRIP / 2 ||
        sweep->walk.in % along.step != 0) {
        return false;
    }
    const size_t advance = sweep->walk.in / along.step;
    return advance * (sweep->across.count + 1) + along.count <= along.count * sweep->across.count;
}

static tw_pool_loop *general_loop(const tw_pool_general_loops *loops, tw_pool_sweep *sweep,
                                  const tw_pool_taps taps[2]) {
    if (sharing_pays(sweep) && taps[TW_Y].count * taps[TW_X].count <= loops->most_shared_taps) {
        return loops->shared;
    }
    lengthen_taps(sweep, taps);
    return loops->direct;
}

static bool is_small_and_plain(const tw_pool_sweep *sweep) {
    const size_t along = sweep->along.count;
    const size_t across = sweep->across.count;
    return along >= 2 && along <= 3 && across >= 2 && across <= 3 && sweep->finish->is_plain;
}

// Null if there is none for this sweep.
static tw_pool_loop *unrolled_loop(const tw_pool_unrolled_loops *loops,
                                   const tw_pool_sweep *sweep) {
    const tw_pool_taps along = sweep->along;
    if (!is_small_and_plain(sweep)) {
        return NULL;
    }
    if (along.count != sweep->across.count) {
        return loops->small;
    }
    if (along.count == 2) {
        return loops->window2;
    }
    if (sweep->walk.in == along.step) {
        return loops->window3_stride1;
    }
    return sweep->walk.in == 2 * along.step ? loops->window3_stride2 : loops->small;
}

static void repeat(const tw_pool_state *state, const tw_pool_region *region,
                   const arrangement *plan, tw_pool_loop *loop) {
    // One of y and x is the walk, so three axes are left.
    const tw_pool_axis batches = plan->outer[TW_POOL_BATCH];
    const tw_pool_axis planes = plan->outer[TW_POOL_CHANNEL];
    const tw_pool_axis lines = plan->outer[plan->outer[TW_Y].count > 1 ? TW_Y : TW_X];
    for (size_t batch = 0; batch < batches.count; batch++) {
        for (size_t plane = 0; plane < planes.count; plane++) {
            const uint8_t *in = region->in + batch * batches.in + plane * planes.in;
            uint8_t *out = region->out + batch * batches.out + plane * planes.out;
            for (size_t left = lines.count; left > 0; left--, in += lines.in, out += lines.out) {
                loop(&plan->sweep, in, out);
                if (region->finish.clamps) {
                    state->loops->clamp(&plan->sweep, out);
                }
            }
        }
    }
}

// For lanes that are adjacent in the input and in the output.
static tw_pool_loop *arrange_packed(arrangement *plan, const tw_pool_loops *loops,
                                    const tw_pool_taps taps[2]) {
    take_walk(plan, taps);
    tw_pool_loop *unrolled = unrolled_loop(&loops->unrolled, &plan->sweep);
    return unrolled != NULL ? unrolled : general_loop(&loops->packed, &plan->sweep, taps);
}

// For a row of one channel with a stride of two. Changes nothing if it returns null.
static tw_pool_loop *arrange_halving(arrangement *plan, const tw_pool_loops *loops,
                                     const tw_pool_taps taps[2]) {
    arrangement trial = *plan;
    trial.sweep.lanes = take(&trial, TW_X);
    trial.sweep.walk = take(&trial, TW_Y);
    trial.sweep.along = taps[TW_Y];
    trial.sweep.across = taps[TW_X];
    tw_pool_loop *loop = unrolled_loop(&loops->halving, &trial.sweep);
    if (loop != NULL) {
        *plan = trial;
    }
    return loop;
}

// For few outputs with few channels each, where a run of taps holds several vectors. Changes
// nothing if it returns null.
static tw_pool_loop *arrange_narrow(arrangement *plan, const tw_pool_loops *loops,
                                    const tw_pool_taps taps[2], size_t pixel) {
    arrangement trial = *plan;
    trial.sweep.lanes = take(&trial, TW_POOL_CHANNEL);
    take_walk(&trial, taps);
    lengthen_taps(&trial.sweep, taps);
    if (trial.sweep.along.step != pixel || trial.sweep.along.count * pixel < 2 * TW_VECTOR) {
        return NULL;
    }
    *plan = trial;
    return loops->narrow;
}

// For the rest: the vectors lie inside the windows if they fit, and otherwise are gathered.
static tw_pool_loop *arrange_apart(arrangement *plan, const tw_pool_loops *loops,
                                   const tw_pool_taps taps[2], size_t size) {
    tw_pool_sweep *sweep = &plan->sweep;
    take_walk(plan, taps);
    tw_pool_loop *loop = general_loop(&loops->gathered, sweep, taps);
    const bool fits = sweep->along.step == size && sweep->along.count * size >= TW_VECTOR;
    return fits && loop == loops->gathered.direct ? loops->inside : loop;
}

// Takes lanes that are adjacent in the input and in the output, and returns their size in bytes.
// Takes nothing and returns 0 if there is less than half a vector of them.
static size_t take_adjacent_lanes(arrangement *plan, size_t pixel, size_t size) {
    const tw_pool_axis columns = plan->outer[TW_X];
    // With a stride of one, a row is one run of lanes. Pixels that fill whole groups stay apart,
    // so that the walk can follow the row.
    const bool merges = columns.in == pixel && columns.out == pixel && pixel % (4 * TW_VECTOR) != 0;
    const size_t bytes = merges ? columns.count * pixel : pixel;
    if (bytes < TW_VECTOR / 2) {
        return 0;
    }
    if (merges) {
        take(plan, TW_X);
    }
    if (pixel > size) {
        take(plan, TW_POOL_CHANNEL);
    }
    plan->sweep.lanes = (tw_pool_axis){bytes / size, size, size};
    return bytes;
}

// Whether a strided row of narrow pixels is dense, and has a vector of positions to pool at.
static bool can_thin(const tw_pool_state *state, tw_pool_axis columns, size_t pixel) {
    return state->tile_size > 0 && state->column_step == pixel && columns.out == pixel &&
           columns.in > pixel && (columns.count - 1) * columns.in + pixel >= TW_VECTOR;
}

void tw_pool_sweep_region(const tw_pool_state *state, const tw_pool_region *region, void *scratch) {
    const tw_pool_taps *taps = region->taps;
    const tw_pool_loops *loops = state->loops;
    arrangement plan;
    plan.sweep.finish = &region->finish;
    plan.sweep.strip = scratch;
    memcpy(plan.outer, region->axes, sizeof plan.outer);

    // A pixel is the bytes of adjacent channels: one element if they lie apart, as in NCHW.
    const size_t size = state->element_size;
    const tw_pool_axis channels = region->axes[TW_POOL_CHANNEL];
    const tw_pool_axis columns = region->axes[TW_X];
    const size_t pixel = channels.in == size && channels.out == size ? channels.count * size : size;
    const bool halves = pixel == size && columns.in == 2 * size && columns.out == size &&
                        taps[TW_X].step == size && columns.count * size >= TW_VECTOR;

    const bool is_narrow =
        pixel > size && pixel < TW_VECTOR && columns.count * pixel < 2 * TW_VECTOR;

    tw_pool_loop *loop = halves ? arrange_halving(&plan, loops, taps) : NULL;
    if (is_narrow && taps[TW_Y].count * taps[TW_X].count * pixel >= TW_QUAD) {
        loop = arrange_narrow(&plan, loops, taps, pixel);
    }
    if (loop == NULL) {
        if (can_thin(state, columns, pixel)) {
            tw_pool_thin_region(state, region, pixel, scratch);
            return;
        }
        const size_t adjacent = take_adjacent_lanes(&plan, pixel, size);
        if (adjacent == 0) {
            plan.sweep.lanes = take(&plan, tw_pool_fullest_axis(plan.outer, TW_VECTOR / size));
        }
        loop = adjacent >= TW_VECTOR ? arrange_packed(&plan, loops, taps)
                                     : arrange_apart(&plan, loops, taps, size);
    }
    repeat(state, region, &plan, loop);
}
