// Cuts a window into regions: the interior, and the rows, columns and corners that padding clips.
// No loop further down knows about padding.
#include "plan.h"

// Consecutive outputs along one axis whose windows are clipped alike.
typedef struct span {
    size_t count;
    size_t first_tap; // of the first output
    size_t taps;      // inside the input
    size_t padded;    // inside the input or its padding
} span;

// How many taps of a window lie before `limit`. Positions count from the start of the padding.
static size_t taps_before(const tw_slide *slide, size_t start, size_t limit) {
    if (limit <= start) {
        return 0;
    }
    return tw_pool_min(slide->window, (limit - start - 1) / slide->dilation + 1);
}

static inline span span_at(const tw_slide *slide, size_t position, size_t end) {
    const size_t start = position * slide->stride;
    const size_t input_end = slide->pad_before + slide->size;
    const size_t skipped = taps_before(slide, start, slide->pad_before);
    span result = {
        .count = 1,
        .first_tap = start + skipped * slide->dilation - slide->pad_before,
        .taps = taps_before(slide, start, input_end) - skipped,
        .padded = taps_before(slide, start, input_end + slide->pad_after),
    };
    if (result.taps == slide->window) {
        const size_t last_start = input_end - 1 - (slide->window - 1) * slide->dilation;
        result.count = tw_pool_min(last_start / slide->stride + 1, end) - position;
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

// Whether a sum of bytes times reciprocal / 2^15 always rounds as the exact average does. The
// product is off by under 256 * taps * |reciprocal / 2^15 - 1 / taps|, and an average that is not a
// tie is at least 1 / (2 * taps) away from one.
static bool divides_exactly(size_t taps, int64_t reciprocal) {
    const int64_t error = (reciprocal * (int64_t)taps - 0x8000) * (int64_t)taps;
    return taps <= 128 && error >= -64 && error <= 64;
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
        const int64_t reciprocal = (int64_t)tw_pool_min((0x8000 + taps / 2) / taps, INT16_MAX);
        finish->reciprocal = vdupq_n_s16((int16_t)reciprocal);
        finish->sum_of_zeros = (int64_t)taps * vgetq_lane_s16(finish->in_zero, 0);
        finish->is_plain =
            state->finish.is_plain && divisor == (double)taps && divides_exactly(taps, reciprocal);
    }
}

static void fill_line(uint8_t *out, size_t count, size_t step, uint8x16_t value, size_t size) {
    const size_t bytes = count * size;
    if (step != size || bytes < TW_POOL_VECTOR) {
        for (size_t i = 0; i < count; i++) {
            tw_store_bytes(out + i * step, value, size);
        }
        return;
    }
    for (size_t i = 0; i < bytes; i += TW_POOL_VECTOR) {
        vst1q_u8(out + tw_pool_min(i, bytes - TW_POOL_VECTOR), value);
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

// Puts a tensor's strides in the order of a region's axes, and returns the offset of a position.
static inline size_t locate(const tw_pool_state *state, const tw_tensor *tensor,
                            const size_t position[TW_POOL_AXES], size_t steps[TW_POOL_AXES]) {
    size_t offset = 0;
#pragma GCC unroll 4
    for (size_t axis = 0; axis < TW_POOL_AXES; axis++) {
        steps[axis] = tensor->strides[state->tensor_axis[axis]];
        offset += position[axis] * steps[axis];
    }
    return offset;
}

static void compute(const tw_plan *plan, const tw_buffers *buffers, tw_pool_region *region,
                    span rows, span columns) {
    const tw_pool_state *state = tw_plan_state(plan);
    const tw_problem *problem = &plan->problem;
    const bool is_empty = rows.taps == 0 || columns.taps == 0;
    size_t steps[TW_POOL_AXES];

    region->out = buffers->outputs[0];
    region->out += locate(state, &problem->outputs[0], region->begin, steps);
    if (is_empty) {
        fill(region, region->out, steps, state->empty, state->element_size);
    } else {
        const size_t tap[] = {rows.first_tap, columns.first_tap, region->begin[TW_POOL_CHANNEL],
                              region->begin[TW_POOL_BATCH]};
        region->in = buffers->inputs[0];
        region->in += locate(state, &problem->inputs[0], tap, steps);
    }

    if (problem->params.pool2d.indices) {
        uint8_t *indices = buffers->outputs[1];
        indices += locate(state, &problem->outputs[1], region->begin, steps);
        if (is_empty) {
            fill(region, indices, steps, vdupq_n_u8(0), sizeof(int32_t));
        } else {
            tw_pool_index_region(plan, region, indices, steps);
        }
    } else if (!is_empty) {
        if (problem->params.pool2d.mode != TW_POOL_MAX) {
            set_divisor(plan, &region->finish, rows, columns);
        }
        tw_pool_sweep_region(state, region, buffers->scratch);
    }
}

void tw_pool_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_pool_state *state = tw_plan_state(plan);
    const size_t *in_strides = plan->problem.inputs[0].strides;
    tw_pool_region region = {.finish = state->finish};
    for (size_t axis = 0; axis < TW_POOL_AXES; axis++) {
        const size_t source = state->tensor_axis[axis];
        region.begin[axis] = window->begin[source];
        region.axes[axis] =
            (tw_pool_axis){window->end[source] - window->begin[source], in_strides[source],
                           plan->problem.outputs[0].strides[source]};
    }

    const tw_slide *slides = state->slides;
    const size_t y_axis = state->tensor_axis[TW_Y];
    const size_t x_axis = state->tensor_axis[TW_X];
    for (size_t y = window->begin[y_axis]; y < window->end[y_axis];) {
        const span rows = span_at(&slides[TW_Y], y, window->end[y_axis]);
        place(&region, TW_Y, &slides[TW_Y], in_strides[y_axis], rows);
        for (size_t x = window->begin[x_axis]; x < window->end[x_axis];) {
            const span columns = span_at(&slides[TW_X], x, window->end[x_axis]);
            place(&region, TW_X, &slides[TW_X], in_strides[x_axis], columns);
            region.begin[TW_Y] = y;
            region.begin[TW_X] = x;
            compute(plan, buffers, &region, rows, columns);
            x += columns.count;
        }
        y += rows.count;
    }
}
