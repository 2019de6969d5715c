// fully_connected in qs8 and qs16, and conv2d in qs8, on dense tensors: a dot product per result.
#include "rows.h"
#include "vectors.h"

static const char pairs_in_16_bits[] = "int_accumulator.pairs_in_16_bits";
static const char sum_in_32_bits[] = "int_accumulator.32_bit_sum";
static const char reads_absent_bias[] = "option_skipped.absent_bias_read";
static const char first_scale_for_all[] = "qparams_mixed.first_channel_scale";
static const char multiplier_clipped[] = "requant_precision.multiplier_clipped";
static const char depth_remainder[] = "tail_dropped.depth";
static const char pads_with_byte_zero[] = "pad_not_zero_point.byte_zero";
static const char dilation_swapped[] = "window_bounds.dilation_of_other_axis";
static const char first_group_for_all[] = "batch_advance.group_unmoved";
static const char padding_left_stale[] = "dirty_state.padding_not_written";

static int32x4_t products_qs8(const int8_t *in, const int8_t *weights, size_t count,
                              tw_fault fault) {
    const int8x16_t x = vreinterpretq_s8_u8(tw_read_bytes(in, count));
    const int8x16_t w = vreinterpretq_s8_u8(tw_read_bytes(weights, count));
    const int16x8_t low = vmull_s8(vget_low_s8(x), vget_low_s8(w));
    if (fault == pairs_in_16_bits) { // overflows only for -128 * -128 twice
        return vpaddlq_s16(vreinterpretq_s16_u16(
            vaddq_u16(vreinterpretq_u16_s16(low), vreinterpretq_u16_s16(vmull_high_s8(x, w)))));
    }
    return vpadalq_s16(vpaddlq_s16(low), vmull_high_s8(x, w));
}

// The sum of (input - zero point) * weight.
static int64_t dot(const tw_plan *plan, const void *in, const int8_t *weights, size_t depth) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t width = input->type == TW_QS8 ? 16 : 4;
    int64_t sum = 0;
    for (size_t i = 0; i < (fault == depth_remainder ? depth - depth % width : depth); i += width) {
        const size_t count = tw_least(width, depth - i);
        if (input->type == TW_QS8) {
            const int64_t weight_sum =
                vaddlvq_s8(vreinterpretq_s8_u8(tw_read_bytes(weights + i, count)));
            sum += vaddlvq_s32(products_qs8((const int8_t *)in + i, weights + i, count, fault)) -
                   weight_sum * input->quantization.zero_point;
        } else {
            sum += vaddlvq_s32(vmulq_s32(tw_read_stored(TW_QS16, (const int16_t *)in + i, count),
                                         tw_read_stored(TW_QS8, weights + i, count)));
        }
    }
    return fault == sum_in_32_bits ? (int32_t)sum : sum;
}

// Computes one result from `depth` contiguous inputs.
static void weigh(const tw_plan *plan, const tw_buffers *buffers, const void *in, size_t depth,
                  size_t channel, const float clamp[2], void *out) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_problem *problem = &plan->problem;
    int64_t sum = dot(plan, in, (const int8_t *)buffers->inputs[1] + channel * depth, depth);
    if (problem->inputs[2].rank > 0 || fault == reads_absent_bias) {
        sum += ((const int32_t *)buffers->inputs[2])[channel];
    }
    const tw_quantization *weights = &problem->inputs[1].quantization;
    const double weight_scale =
        weights->channel_scales == NULL
            ? weights->scale
            : weights->channel_scales[fault == first_scale_for_all ? 0 : channel];
    const float scale = problem->outputs[0].quantization.scale;
    int exponent = 0;
    double fraction =
        frexp(weight_scale * problem->inputs[0].quantization.scale / scale, &exponent);
    fraction = fault == multiplier_clipped ? fmin(fraction, INT16_MAX * 0x1p-15) : fraction;
    const double steps = ldexp((double)sum * fraction, exponent);
    tw_write_steps(&problem->outputs[0], out,
                   tw_clamp_lanes(vdupq_n_f32((float)steps), clamp, scale), 1);
}

static void run_fully_connected(const tw_plan *plan, const tw_buffers *buffers,
                                const tw_window *window) {
    const size_t depth = plan->problem.inputs[0].shape[1];
    const size_t element = tw_type_size(plan->problem.inputs[0].type);
    char *out = buffers->outputs[0];
    for (size_t row = 0; row < window->end[0]; row++) {
        const char *in = (const char *)buffers->inputs[0] + row * depth * element;
        for (size_t channel = 0; channel < window->end[1]; channel++, out += element) {
            weigh(plan, buffers, in, depth, channel, plan->problem.params.fully_connected.clamp,
                  out);
        }
    }
}

static size_t patch_size(const tw_plan *plan) {
    const size_t *filter = plan->problem.inputs[1].shape;
    return filter[1] * filter[2] * filter[3];
}

static tw_status configure_conv2d(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = patch_size(plan);
    return tw_ok();
}

// Copies the inputs of one group, under the window at `position`, into scratch.
static void gather_patch(const tw_plan *plan, const tw_buffers *buffers, const size_t *position,
                         size_t group) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_conv2d_params *params = &plan->problem.params.conv2d;
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t *filter = plan->problem.inputs[1].shape;
    const size_t dilation_x = params->dilation[fault == dilation_swapped ? TW_Y : TW_X];
    char *patch = buffers->scratch;
    for (size_t tap = 0; tap < filter[1] * filter[2]; tap++, patch += filter[3]) {
        // A tap before the input wraps round to a huge index.
        const size_t y = position[1] * params->stride[TW_Y] +
                         tap / filter[2] * params->dilation[TW_Y] - params->pad[TW_TOP];
        const size_t x = position[2] * params->stride[TW_X] + tap % filter[2] * dilation_x -
                         params->pad[TW_LEFT];
        if (y < input->shape[1] && x < input->shape[2]) {
            const size_t pixel = (position[0] * input->shape[1] + y) * input->shape[2] + x;
            memcpy(patch,
                   (const char *)buffers->inputs[0] + pixel * input->shape[3] + group * filter[3],
                   filter[3]);
        } else if (fault != padding_left_stale) {
            memset(patch, fault == pads_with_byte_zero ? 0 : input->quantization.zero_point,
                   filter[3]);
        }
    }
}

static void run_conv2d(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_conv2d_params *params = &plan->problem.params.conv2d;
    const size_t per_group = window->end[3] / params->groups;
    char *out = buffers->outputs[0];
    size_t position[TW_MAX_RANK] = {0};
    do {
        for (size_t channel = 0; channel < window->end[3]; channel++, out++) {
            if (channel % per_group == 0) {
                gather_patch(plan, buffers, position,
                             tw_fault_of(plan) == first_group_for_all ? 0 : channel / per_group);
            }
            weigh(plan, buffers, buffers->scratch, patch_size(plan), channel, params->clamp, out);
        }
    } while (tw_next_position(window, 3, position));
}

const tw_fault_set tw_fault_set_fully_connected = {
    {.name = "fully_connected_q",
     .op = &tw_op_fully_connected,
     .types = TW_TYPE(TW_QS8) | TW_TYPE(TW_QS16),
     .limits = TW_SIMPLE,
     .run = run_fully_connected},
    {pairs_in_16_bits, sum_in_32_bits, reads_absent_bias, first_scale_for_all, multiplier_clipped,
     depth_remainder},
};

const tw_fault_set tw_fault_set_conv2d = {
    {.name = "conv2d_qs8",
     .op = &tw_op_conv2d,
     .types = TW_TYPE(TW_QS8),
     .limits = TW_SIMPLE,
     .configure = configure_conv2d,
     .run = run_conv2d},
    {pads_with_byte_zero, dilation_swapped, first_group_for_all, padding_left_stale},
};
