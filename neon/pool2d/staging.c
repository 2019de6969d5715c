// Small NCHW planes have short rows and are mostly border, so few of their vectors would be full.
// It is cheaper to transpose some of them to NHWC in scratch, pool there, and transpose back.
#include "plan.h"

#include "movement/box.h"

enum { STAGE_SIZE = 32768, GROUP = 4 * TW_VECTOR }; // bytes

size_t tw_pool_stage_channels(const tw_problem *problem, const tw_pool_state *state) {
    const size_t *in = problem->inputs[0].shape;
    const size_t *out = problem->outputs[0].shape;
    const size_t size = state->element_size;
    if (problem->params.pool2d.layout != TW_NCHW || in[1] * size < TW_VECTOR) {
        return 0;
    }
    const tw_slide *columns = &state->slides[TW_X];
    const bool is_global = out[2] * out[3] == 1;
    const bool has_short_rows = out[3] * size < TW_VECTOR;
    const bool has_much_border = (columns->pad_before + columns->pad_after) * 32 >= out[3] * size;
    if (is_global || !(has_short_rows || has_much_border)) {
        return 0;
    }
    // The planes of an empty batch need not fit 32 bits.
    const size_t room = STAGE_SIZE / ((uint64_t)in[2] * in[3] + (uint64_t)out[2] * out[3]);
    const size_t pixel = room - room % (room >= GROUP ? GROUP : TW_VECTOR);
    return tw_smaller(pixel / size, in[1]);
}

// Copies `channels` planes. A box lists its axes in the order of the side that it writes.
static void move_planes(tw_box *box, const size_t *shape, size_t channels,
                        const size_t from[TW_POOL_AXES], const size_t to[TW_POOL_AXES],
                        bool to_stage) {
    const tw_axis planes = {channels, from[TW_POOL_CHANNEL], to[TW_POOL_CHANNEL]};
    if (to_stage) {
        tw_box_add(box, planes);
    }
    tw_box_add(box, (tw_axis){shape[3], from[TW_X], to[TW_X]});
    tw_box_add(box, (tw_axis){shape[2], from[TW_Y], to[TW_Y]});
    if (!to_stage) {
        tw_box_add(box, planes);
    }
    tw_box_copy(box);
}

static void pool_planes(const tw_plan *plan, const tw_pool_job *job, size_t batch, size_t first,
                        size_t channels) {
    const tw_pool_state *state = tw_plan_state(plan);
    const size_t *in = plan->problem.inputs[0].shape;
    const size_t *out = plan->problem.outputs[0].shape;
    const size_t size = state->element_size;
    const size_t pixel = channels * size;
    uint8_t *stage = (uint8_t *)job->scratch + state->strip_size + state->tile_size;
    const tw_pool_job staged = {
        .in = stage,
        .out = stage + in[2] * in[3] * pixel,
        .in_steps = {in[3] * pixel, pixel, size},
        .out_steps = {out[3] * pixel, pixel, size},
        .end = {out[2], out[3], channels, 1},
        .scratch = job->scratch,
    };
    const size_t position[TW_POOL_AXES] = {[TW_POOL_CHANNEL] = first, [TW_POOL_BATCH] = batch};

    tw_box box;
    tw_box_start(&box, job->in + tw_pool_offset(job->in_steps, position), stage, size);
    move_planes(&box, in, channels, job->in_steps, staged.in_steps, true);
    tw_pool_regions(plan, &staged);
    tw_box_start(&box, staged.out, job->out + tw_pool_offset(job->out_steps, position), size);
    move_planes(&box, out, channels, staged.out_steps, job->out_steps, false);
}

bool tw_pool_try_staging(const tw_plan *plan, const tw_pool_job *job) {
    const tw_pool_state *state = tw_plan_state(plan);
    const size_t *out = plan->problem.outputs[0].shape;
    const size_t lanes = TW_VECTOR / state->element_size;
    const size_t end = job->end[TW_POOL_CHANNEL];
    if (job->end[TW_Y] - job->begin[TW_Y] < out[2] || job->end[TW_X] - job->begin[TW_X] < out[3] ||
        end - job->begin[TW_POOL_CHANNEL] < lanes) {
        return false;
    }
    for (size_t batch = job->begin[TW_POOL_BATCH]; batch < job->end[TW_POOL_BATCH]; batch++) {
        for (size_t next = job->begin[TW_POOL_CHANNEL]; next < end; next += state->stage_channels) {
            const size_t first = tw_smaller(next, end - lanes);
            pool_planes(plan, job, batch, first, tw_smaller(state->stage_channels, end - first));
        }
    }
    return true;
}
