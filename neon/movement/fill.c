#include "fill.h"

#include "movement.h"

#include <arm_neon.h>

// In double precision the quotient of two floats cannot be rounded onto a tie. FCVTNS takes ties to
// even, saturates, and turns NaN into 0.
static int32_t quantize(float value, const tw_tensor *tensor) {
    const int64_t zero_point = tensor->quantization.zero_point;
    const int64_t lowest = tw_type_min(tensor->type) - zero_point;
    const int64_t highest = tw_type_max(tensor->type) - zero_point;
    int64_t steps = vcvtnd_s64_f64((double)value / tensor->quantization.scale);
    steps = steps < lowest ? lowest : steps;
    steps = steps > highest ? highest : steps;
    return (int32_t)(steps + zero_point);
}

static uint8x16_t encode(double value, const tw_tensor *tensor) {
    switch (tensor->type) {
    case TW_S32:
        return vreinterpretq_u8_s32(vdupq_n_s32((int32_t)value));
    case TW_F32:
        return vreinterpretq_u8_f32(vdupq_n_f32((float)value));
    case TW_F16: {
        const float16x4_t halves = vcvt_f16_f32(vdupq_n_f32((float)value));
        return vreinterpretq_u8_f16(vcombine_f16(halves, halves));
    }
    case TW_QS16:
        return vreinterpretq_u8_s16(vdupq_n_s16((int16_t)quantize((float)value, tensor)));
    default:
        return vdupq_n_u8((uint8_t)quantize((float)value, tensor));
    }
}

void tw_make_pattern(tw_pattern *pattern, double value, const tw_tensor *tensor) {
    const uint8x16_t vector = encode(value, tensor);
    vst1q_u8_x4(pattern->bytes, ((uint8x16x4_t){{vector, vector, vector, vector}}));
}

void tw_fill_window(const tw_pattern *pattern, void *out, const tw_tensor *output,
                    const tw_window *window) {
    tw_box box; // with the output on both sides, so that it alone decides which axes merge
    tw_box_of_window(&box, out, output->strides, out, output, window);
    const tw_axis rows = tw_take_rows(&box);
    size_t position[TW_MAX_RANK] = {0};
    do {
        tw_fill_rows(pattern, box.out, box.unit, &rows);
    } while (tw_box_next(&box, position));
}

static tw_status configure(tw_plan *plan, void *state) {
    tw_make_pattern(state, plan->problem.params.fill.value, &plan->problem.outputs[0]);
    return tw_ok();
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_fill_window(tw_plan_state(plan), buffers->outputs[0], &plan->problem.outputs[0], window);
}

const tw_kernel tw_fill_any = {
    .name = "fill_any",
    .op = &tw_op_fill,
    .state_size = sizeof(tw_pattern),
    .configure = configure,
    .run = run,
};
