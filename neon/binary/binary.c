// add and mul of every type, in f32 lanes. The output's scale is folded into the inputs' factors.
#include "binary.h"

#include "common/subnormals.h"
#include "operands.h"

typedef struct setting {
    tw_binary_state shared;
    float factors[2]; // quantized only: add has one for each input, mul one for the product
} setting;

typedef enum operation { ADD, MUL } operation;

TW_INLINE float32x4_t combine(operation op, float32x4_t x, float32x4_t y, const setting *how) {
    const float32x4_t result = op == ADD ? vaddq_f32(x, y) : vmulq_f32(x, y);
    const float32x4_t raised = vmaxq_f32(result, vdupq_n_f32(how->shared.clamp[0]));
    return vminq_f32(raised, vdupq_n_f32(how->shared.clamp[1]));
}

TW_INLINE void float_loop(operation op, tw_type type, setting how, const tw_span *span) {
    const int16x8_t unused = vdupq_n_s16(0);
    for (tw_span at = *span; at.groups > 0; tw_binary_next(&at, type)) {
        const float32x4x4_t x = tw_load_group(type, at.inputs[0], unused);
        const float32x4x4_t y = tw_load_group(type, at.inputs[1], unused);
        const float32x4x4_t result = {
            {combine(op, x.val[0], y.val[0], &how), combine(op, x.val[1], y.val[1], &how),
             combine(op, x.val[2], y.val[2], &how), combine(op, x.val[3], y.val[3], &how)}};
        tw_store_group(type, at.output, result, unused);
    }
}

TW_INLINE float32x4_t add_steps(int32x4_t x, int32x4_t y, const float factors[2]) {
    return vfmaq_n_f32(vmulq_n_f32(vcvtq_f32_s32(x), factors[0]), vcvtq_f32_s32(y), factors[1]);
}

// Eight results, as whole steps of the output. A product of steps is exact in 32 bits.
TW_INLINE int16x8_t combine_steps(operation op, int16x8_t x, int16x8_t y, const float factors[2]) {
    if (op == ADD) {
        return tw_round_steps(
            add_steps(vmovl_s16(vget_low_s16(x)), vmovl_s16(vget_low_s16(y)), factors),
            add_steps(vmovl_high_s16(x), vmovl_high_s16(y), factors));
    }
    const float32x4_t low = vcvtq_f32_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)));
    const float32x4_t high = vcvtq_f32_s32(vmull_high_s16(x, y));
    return tw_round_steps(vmulq_n_f32(low, factors[0]), vmulq_n_f32(high, factors[0]));
}

TW_INLINE void quantized_loop(operation op, tw_type type, setting how, const tw_span *span) {
    const tw_binary_registers with = tw_binary_registers_of(type, &how.shared);
    for (tw_span at = *span; at.groups > 0; tw_binary_next(&at, type)) {
        const int16x8x2_t x = tw_load_group_steps(type, at.inputs[0], with.left_zero);
        const int16x8x2_t y = tw_load_group_steps(type, at.inputs[1], with.right_zero);
        tw_store_clamped_steps(type, at.output, combine_steps(op, x.val[0], y.val[0], how.factors),
                               combine_steps(op, x.val[1], y.val[1], how.factors), with.output);
    }
}

TW_INLINE void loop_by_type(operation op, const setting *how, const tw_span *span) {
    if (how->shared.type == TW_F32) {
        float_loop(op, TW_F32, *how, span);
    } else if (how->shared.type == TW_F16) {
        float_loop(op, TW_F16, *how, span);
    } else if (how->shared.type == TW_BF16) {
        float_loop(op, TW_BF16, *how, span);
    } else if (how->shared.type == TW_QU8) {
        quantized_loop(op, TW_QU8, *how, span);
    } else if (how->shared.type == TW_QS8) {
        quantized_loop(op, TW_QS8, *how, span);
    } else {
        quantized_loop(op, TW_QS16, *how, span);
    }
}

static void add_span(const void *state, const tw_span *span) {
    loop_by_type(ADD, state, span);
}

static void mul_span(const void *state, const tw_span *span) {
    loop_by_type(MUL, state, span);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    const double left = tw_scale_of(&problem->inputs[0]);
    const double right = tw_scale_of(&problem->inputs[1]);
    const double output = tw_scale_of(&problem->outputs[0]);
    if (problem->op == &tw_op_add) {
        *(setting *)state = (setting){tw_binary_state_of(problem, add_span),
                                      {(float)(left / output), (float)(right / output)}};
    } else {
        *(setting *)state =
            (setting){tw_binary_state_of(problem, mul_span), {(float)(left * right / output)}};
    }
    return tw_ok();
}

const tw_kernel tw_add_lanes = {
    .name = "add_lanes",
    .op = &tw_op_add,
    .types = TW_REALS_AND_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(setting),
    .configure = configure,
    .run = tw_map_run,
};

const tw_kernel tw_mul_lanes = {
    .name = "mul_lanes",
    .op = &tw_op_mul,
    .types = TW_REALS_AND_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(setting),
    .configure = configure,
    .run = tw_map_run,
};
