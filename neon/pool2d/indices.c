// Maxima with their positions. Every type is compared as four f32 lanes, which holds it exactly
// and lines up with the s32 indices.
#include "lane.h"
#include "plan.h"
#include "pool2d.h"

#include "common/subnormals.h"

// An axis of a region with its steps through the indices: in bytes, and in their values.
typedef struct index_axis {
    size_t count, in, out, indices, position;
} index_axis;

typedef struct search {
    index_axis lanes;
    tw_pool_taps rows, columns;
    uint32x4_t row_advance, column_advance; // of the position, from tap to tap
    uint32x4_t lane_positions;
    uint32x4_t nan_wins;
    float32x4_t start, low, high;
    const tw_pool_finish *finish;
} search;

// Where one output, or the first of four, is.
typedef struct cursor {
    const uint8_t *in;
    uint8_t *out, *indices;
    size_t position; // of the first tap
} cursor;

static inline cursor moved(cursor at, index_axis axis, size_t steps) {
    return (cursor){at.in + steps * axis.in, at.out + steps * axis.out,
                    at.indices + steps * axis.indices, at.position + steps * axis.position};
}

// With fewer than four outputs, the last one repeats: loading or storing it again does no harm.
TW_INLINE size_t lane_offset(size_t lane, size_t step, size_t count) {
    return tw_smaller(lane, count - 1) * step;
}

TW_INLINE uint8x16_t gather4(const uint8_t *from, size_t size, size_t step, size_t count) {
    uint8x16_t x = vdupq_n_u8(0);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++) {
        x = tw_pool_load_lane(from + lane_offset(lane, step, count), x, size, lane);
    }
    return x;
}

TW_INLINE void store4(uint8_t *to, uint8x16_t x, size_t size, size_t step, size_t count) {
    if (step == size && count >= 4) {
        memcpy(to, &x, 4 * size);
        return;
    }
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++) {
        tw_pool_store_lane(to + lane_offset(lane, step, count), x, size, lane);
    }
}

TW_INLINE void search_window(tw_type type, bool is_packed, const search *job, cursor at) {
    const size_t size = tw_type_size(type);
    const index_axis lanes = job->lanes;
    const int16x8_t zero = job->finish->in_zero;
    uint32x4_t row_position = vaddq_u32(job->lane_positions, vdupq_n_u32((uint32_t)at.position));
    uint32x4_t index = row_position;
    float32x4_t best = job->start;
    for (size_t y = job->rows.count; y > 0; y--, at.in += job->rows.step) {
        const uint8_t *tap = at.in;
        uint32x4_t position = row_position;
        for (size_t x = job->columns.count; x > 0; x--, tap += job->columns.step) {
            const float32x4_t value =
                is_packed ? tw_load4(type, tap, zero)
                          : tw_unpack4(type, gather4(tap, size, lanes.in, lanes.count), zero);
            uint32x4_t wins = vcgtq_f32(value, best);
            if (tw_type_is_float(type)) {
                const uint32x4_t first_nan =
                    vbicq_u32(vceqq_f32(best, best), vceqq_f32(value, value));
                wins = vbslq_u32(first_nan, job->nan_wins, wins);
            }
            best = vbslq_f32(wins, value, best);
            index = vbslq_u32(wins, position, index);
            position = vaddq_u32(position, job->column_advance);
        }
        row_position = vaddq_u32(row_position, job->row_advance);
    }
    if (!tw_type_is_float(type)) {
        best = vmulq_f32(best, job->finish->multiplier);
    }
    best = vminq_f32(vmaxq_f32(best, job->low), job->high);
    store4(at.out, tw_pack4(type, best, job->finish->out_zero), size, lanes.out, lanes.count);
    store4(at.indices, vreinterpretq_u8_u32(index), sizeof(int32_t), lanes.indices, lanes.count);
}

TW_INLINE void search_lanes(tw_type type, const search *shared, cursor at) {
    search job = *shared;
    job.low = tw_unpack4(type, job.finish->low, job.finish->out_zero);
    job.high = tw_unpack4(type, job.finish->high, job.finish->out_zero);
    const size_t last = job.lanes.count - tw_smaller(job.lanes.count, 4);
    const bool is_packed = job.lanes.in == tw_type_size(type) && job.lanes.count >= 4;
    for (size_t lane = 0; lane < job.lanes.count; lane += 4) {
        const cursor four = moved(at, job.lanes, tw_smaller(lane, last));
        if (is_packed) {
            search_window(type, true, &job, four);
        } else {
            search_window(type, false, &job, four);
        }
    }
}

static void search_line(tw_type type, const search *job, cursor at) {
    switch (type) {
    case TW_F32:
        search_lanes(TW_F32, job, at);
        break;
    case TW_F16:
        search_lanes(TW_F16, job, at);
        break;
    case TW_BF16:
        search_lanes(TW_BF16, job, at);
        break;
    case TW_QU8:
        search_lanes(TW_QU8, job, at);
        break;
    case TW_QS8:
        search_lanes(TW_QS8, job, at);
        break;
    default:
        search_lanes(TW_QS16, job, at);
        break;
    }
}

static search describe_search(const tw_plan *plan, const tw_pool_region *region, index_axis lanes) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_slide *slides = state->slides;
    uint32_t positions[4];
    for (size_t lane = 0; lane < 4; lane++) {
        positions[lane] = (uint32_t)lane_offset(lane, lanes.position, lanes.count);
    }
    return (search){
        .lanes = lanes,
        .rows = region->taps[TW_Y],
        .columns = region->taps[TW_X],
        .row_advance = vdupq_n_u32((uint32_t)(slides[TW_Y].dilation * slides[TW_X].size)),
        .column_advance = vdupq_n_u32((uint32_t)slides[TW_X].dilation),
        .lane_positions = vld1q_u32(positions),
        .nan_wins = vdupq_n_u32(plan->problem.params.pool2d.nan == TW_NAN_PROPAGATE ? ~0U : 0),
        .start = vdupq_n_f32(state->start),
        .finish = &region->finish,
    };
}

void tw_pool_index_region(const tw_plan *plan, const tw_pool_region *region, uint8_t *indices,
                          const size_t index_steps[TW_POOL_AXES]) {
    const tw_slide *slides = ((const tw_pool_state *)tw_plan_state(plan))->slides;
    const size_t width = slides[TW_X].size;
    const size_t positions[TW_POOL_AXES] = {slides[TW_Y].stride * width, slides[TW_X].stride};
    index_axis axes[TW_POOL_AXES];
    for (size_t i = 0; i < TW_POOL_AXES; i++) {
        const tw_pool_axis axis = region->axes[i];
        axes[i] = (index_axis){axis.count, axis.in, axis.out, index_steps[i], positions[i]};
    }
    const bool runs_along_rows =
        plan->problem.params.pool2d.layout == TW_NCHW && axes[TW_X].count >= 4;
    const size_t lanes = runs_along_rows ? TW_X : tw_pool_fullest_axis(region->axes, 4);
    const search job = describe_search(plan, region, axes[lanes]);
    axes[lanes].count = 1;

    const cursor origin = {region->in, region->out, indices,
                           region->first_tap[TW_Y] * width + region->first_tap[TW_X]};
    for (size_t batch = 0; batch < axes[TW_POOL_BATCH].count; batch++) {
        const cursor image = moved(origin, axes[TW_POOL_BATCH], batch);
        for (size_t channel = 0; channel < axes[TW_POOL_CHANNEL].count; channel++) {
            const cursor plane = moved(image, axes[TW_POOL_CHANNEL], channel);
            for (size_t y = 0; y < axes[TW_Y].count; y++) {
                const cursor row = moved(plane, axes[TW_Y], y);
                for (size_t x = 0; x < axes[TW_X].count; x++) {
                    search_line(plan->problem.inputs[0].type, &job, moved(row, axes[TW_X], x));
                }
            }
        }
    }
}

static tw_status validate(const tw_problem *problem) {
    return problem->params.pool2d.indices ? tw_ok() : tw_decline("the kernel needs indices=yes");
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_pool_configure(plan, state, NULL);
}

const tw_kernel tw_pool2d_max_indices = {
    TW_POOL_KERNEL,
    .name = "pool2d_max_indices",
    .types = TW_REALS_AND_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .validate = validate,
    .configure = configure,
};
