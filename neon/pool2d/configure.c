// Works out all that is the same for every region.
#include "plan.h"

#include "common/constant.h"

#include <float.h>
#include <math.h>

static bool differ(uint8x16_t a, uint8x16_t b) {
    return vmaxvq_u8(veorq_u8(a, b)) != 0;
}

// No result lies below this.
static float start_value(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_type type = problem->inputs[0].type;
    if (params->mode != TW_POOL_MAX || params->init == TW_INIT_INF || !tw_type_is_float(type)) {
        return -INFINITY;
    }
    return type == TW_F32 ? -FLT_MAX : type == TW_F16 ? -0x1.ffcp15F : -0x1.fep127F;
}

static float clamped(float real, const float clamp[2]) {
    return real < clamp[0] ? clamp[0] : real > clamp[1] ? clamp[1] : real;
}

// Rounding keeps order, so clamping stored values equals storing clamped ones. The start of a
// maximum is one more lower bound.
static void plan_finish(const tw_problem *problem, tw_pool_state *state) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_tensor *input = &problem->inputs[0];
    const tw_tensor *output = &problem->outputs[0];
    state->start = start_value(problem);
    const float lowest = clamped(state->start, params->clamp);
    const double ratio = (double)tw_scale_of(input) / tw_scale_of(output);
    const int16_t nans_of_a_sign = input->type == TW_BF16 ? 127 : 1023;

    tw_pool_finish *finish = &state->finish;
    finish->low = tw_repeat_real(lowest, output);
    finish->high = tw_repeat_real(params->clamp[1], output);
    finish->clamps = differ(finish->low, tw_repeat_real(-INFINITY, output)) ||
                     differ(finish->high, tw_repeat_real(INFINITY, output));
    finish->multiplier = vdupq_n_f32((float)ratio);
    finish->in_zero = tw_zero_point_of(input);
    finish->out_zero = tw_zero_point_of(output);
    finish->nan_shift =
        vdupq_n_u16((uint16_t)(params->nan == TW_NAN_IGNORE ? nans_of_a_sign : -nans_of_a_sign));
    finish->is_plain = tw_same_encoding(input, output);

    const bool empty_is_zero = params->mode != TW_POOL_MAX || params->empty == TW_EMPTY_ZERO;
    state->empty = empty_is_zero ? tw_repeat_real(clamped(0, params->clamp), output) : finish->low;
    state->ratio = params->mode == TW_POOL_L2 ? ratio * ratio : ratio;
}

// An entry for each input position along an axis where neighbouring windows can share taps.
static size_t strip_entries(const tw_slide slides[2]) {
    size_t entries = 0;
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const tw_slide *slide = &slides[direction];
        if (slide->stride / slide->dilation < slide->window && slide->size > entries) {
            entries = slide->size;
        }
    }
    return tw_smaller(entries, TW_POOL_STRIP);
}

tw_status tw_pool_configure(tw_plan *plan, tw_pool_state *state, const tw_pool_loops *loops) {
    const tw_problem *problem = &plan->problem;
    const tw_tensor *input = &problem->inputs[0];
    const bool nhwc = problem->params.pool2d.layout == TW_NHWC;
    *state = (tw_pool_state){
        .loops = loops,
        .slides = {tw_pool2d_slide(problem, TW_Y), tw_pool2d_slide(problem, TW_X)},
        .tensor_axis =
            {[TW_Y] = nhwc ? 1 : 2, [TW_X] = nhwc ? 2 : 3, [TW_POOL_CHANNEL] = nhwc ? 3 : 1},
        .element_size = tw_type_size(input->type),
        .column_step = input->strides[nhwc ? 2 : 3],
    };
    plan_finish(problem, state);
    if (loops != NULL) {
        state->strip_size = strip_entries(state->slides) * loops->partial_size;
        state->tile_size = tw_pool_tile_size(state, state->column_step);
        state->stage_channels = tw_pool_stage_channels(problem, state);
        const size_t *out = problem->outputs[0].shape;
        const size_t positions = input->shape[2] * input->shape[3] + out[2] * out[3];
        plan->scratch_size = state->strip_size + state->tile_size +
                             positions * state->stage_channels * state->element_size;
    }
    return tw_ok();
}
