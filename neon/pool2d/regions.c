// Cuts a window into regions: the interior, and the rows, columns and corners that padding clips.
// No loop further down knows about padding.
#include "plan.h"

#include <stdlib.h>

// Consecutive outputs along one axis whose windows are clipped alike.
typedef struct span {
    size_t count;
    size_t first_tap; // of the first output
    size_t taps;      // inside the input
    size_t padded;    // inside the input or its padding
} span;

// How many taps of a window lie before `limit`. Positions count from the start of the padding.
static size_t taps_before(const tw_slide *slide, uint64_t start, size_t limit) {
    if (limit <= start) {
        return 0;
    }
    return tw_smaller(slide->window, (limit - (size_t)start - 1) / slide->dilation + 1);
}

static inline span span_at(const tw_slide *slide, size_t position, size_t end) {
    const uint64_t start = (uint64_t)position * slide->stride; // round=ceil can pass 32 bits
    const size_t input_end = slide->pad_before + slide->size;
    const size_t skipped = taps_before(slide, start, slide->pad_before);
    span result = {
        .count = 1,
        .first_tap = (size_t)start + skipped * slide->dilation - slide->pad_before,
        .taps = taps_before(slide, start, input_end) - skipped,
        .padded = taps_before(slide, start, input_end + slide->pad_after),
    };
    if (result.taps == slide->window) {
        const size_t last_start = input_end - 1 - (slide->window - 1) * slide->dilation;
        result.count = tw_smaller(last_start / slide->stride + 1, end) - position;
    }
    return result;
}

// Sets one of a region's spatial axes. `step` is the input's stride.
static void place(tw_pool_region *region, size_t direction, const tw_slide *slide, size_t step,
                  span outputs) {
    region->axes[direction].count = outputs.count;
    region->axes[direction].in = step * slide->stride;
    region->taps[direction] = (tw_pool_taps){outputs.taps, step * slide->dilation};
    region->first_tap[direction] = outputs.first_tap;
}

// Whether a sum of bytes times reciprocal / 2^17 always rounds as the exact average does. The
// product is off by at most 256 * taps * |reciprocal / 2^17 - 1 / taps|, and an average that is not
// a tie is at least 1 / (2 * taps) away from one. The sum must also fit a signed 16-bit lane.
static bool divides_exactly(size_t taps, int64_t reciprocal) {
    return taps <= 128 && llabs(reciprocal * (int64_t)taps - 0x20000) * (int64_t)taps < 256;
}

static void set_divisor(const tw_plan *plan, tw_pool_finish *finish, span rows, span columns) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const size_t taps = rows.taps * columns.taps;
    const double divisor = params->count == TW_COUNT_INCLUDE
                               ? (double)rows.padded * (double)columns.padded
                               : (double)taps;
    finish->multiplier = vdupq_n_f32((float)(state->ratio / divisor));
    if (params->mode == TW_POOL_AVG && state->element_size == 1) {
        const int64_t reciprocal = (int64_t)tw_smaller((0x20000 + taps / 2) / taps, INT16_MAX);
        finish->reciprocal = vdupq_n_s16((int16_t)reciprocal);
        finish->sum_of_zeros = (int64_t)taps * vgetq_lane_s16(finish->in_zero, 0);
        finish->is_plain =
            state->finish.is_plain && divisor == (double)taps && divides_exactly(taps, reciprocal);
    }
}

static void fill_line(uint8_t *out, size_t count, size_t step, uint8x16_t value, size_t size) {
    const size_t bytes = count * size;
    if (step != size || bytes < TW_VECTOR) {
        for (size_t i = 0; i < count; i++) {
            tw_store_bytes(out + i * step, value, size);
        }
        return;
    }
    for (size_t i = 0; i < bytes; i += TW_VECTOR) {
        vst1q_u8(out + tw_smaller(i, bytes - TW_VECTOR), value);
    }
}

// Fills the region's box in an output that has these steps and elements of `size` bytes.
static void fill(const tw_pool_region *region, uint8_t *out, const size_t steps[TW_POOL_AXES],
                 uint8x16_t value, size_t size) {
    const tw_pool_axis *axes = region->axes;
    const size_t inner = steps[TW_X] == size ? TW_X : TW_POOL_CHANNEL;
    const size_t other = TW_X + TW_POOL_CHANNEL - inner;
    for (size_t batch = 0; batch < axes[TW_POOL_BATCH].count; batch++) {
        for (size_t y = 0; y < axes[TW_Y].count; y++) {
            uint8_t *row = out + batch * steps[TW_POOL_BATCH] + y * steps[TW_Y];
            for (size_t i = 0; i < axes[other].count; i++) {
                fill_line(row + i * steps[other], axes[inner].count, steps[inner], value, size);
            }
        }
    }
}

static void compute(const tw_plan *plan, const tw_pool_job *job, tw_pool_region *region, span rows,
                    span columns) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    uint8_t *indices =
        params->indices ? job->indices + tw_pool_offset(job->index_steps, region->begin) : NULL;
    region->out = job->out + tw_pool_offset(job->out_steps, region->begin);
    if (rows.taps == 0 || columns.taps == 0) {
        fill(region, region->out, job->out_steps, state->empty, state->element_size);
        if (indices != NULL) {
            fill(region, indices, job->index_steps, vdupq_n_u8(0), sizeof(int32_t));
        }
        return;
    }
    const size_t tap[] = {rows.first_tap, columns.first_tap, region->begin[TW_POOL_CHANNEL],
                          region->begin[TW_POOL_BATCH]};
    region->in = job->in + tw_pool_offset(job->in_steps, tap);
    if (indices != NULL) {
        tw_pool_index_region(plan, region, indices, job->index_steps);
        return;
    }
    if (params->mode != TW_POOL_MAX) {
        set_divisor(plan, &region->finish, rows, columns);
    }
    if (state->pool_region != NULL) {
        state->pool_region(plan, region);
    } else {
        tw_pool_sweep_region(state, region, job->scratch);
    }
}

void tw_pool_regions(const tw_plan *plan, const tw_pool_job *job) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_slide *slides = state->slides;
    tw_pool_region region = {.finish = state->finish};
    for (size_t axis = 0; axis < TW_POOL_AXES; axis++) {
        region.begin[axis] = job->begin[axis];
        region.axes[axis] = (tw_pool_axis){job->end[axis] - job->begin[axis], job->in_steps[axis],
                                           job->out_steps[axis]};
    }
    for (size_t y = job->begin[TW_Y]; y < job->end[TW_Y];) {
        const span rows = span_at(&slides[TW_Y], y, job->end[TW_Y]);
        place(&region, TW_Y, &slides[TW_Y], job->in_steps[TW_Y], rows);
        for (size_t x = job->begin[TW_X]; x < job->end[TW_X];) {
            const span columns = span_at(&slides[TW_X], x, job->end[TW_X]);
            place(&region, TW_X, &slides[TW_X], job->in_steps[TW_X], columns);
            region.begin[TW_Y] = y;
            region.begin[TW_X] = x;
            compute(plan, job, &region, rows, columns);
            x += columns.count;
        }
        y += rows.count;
    }
}

void tw_pool_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_problem *problem = &plan->problem;
    tw_pool_job job;
    job.in = buffers->inputs[0];
    job.out = buffers->outputs[0];
    job.indices = buffers->outputs[1];
    job.scratch = buffers->scratch;
    for (size_t axis = 0; axis < TW_POOL_AXES; axis++) {
        const size_t source = state->tensor_axis[axis];
        job.in_steps[axis] = problem->inputs[0].strides[source];
        job.out_steps[axis] = problem->outputs[0].strides[source];
        job.index_steps[axis] = problem->outputs[1].strides[source];
        job.begin[axis] = window->begin[source];
        job.end[axis] = window->end[source];
    }
    if (state->stage_channels == 0 || !tw_pool_try_staging(plan, &job)) {
        tw_pool_regions(plan, &job);
    }
}
