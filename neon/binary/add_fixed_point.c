// 8-bit add in integers, for the ratios of scales that networks have. Each ratio keeps 28 fraction
// bits, as two 16-bit halves; the sum is exact and is rounded once, ties upwards.
#include "binary.h"

#include "operands.h"

#include <math.h>

enum { LOW_BITS = 16, HIGH_FRACTION_BITS = 12 };
// Below this, half a last bit is more than 2^-23 of the ratio, which strict tolerance forbids.
#define MIN_RATIO 0x1p-6
// Keeps the high half inside 16 bits.
#define MAX_RATIO 7.0

typedef struct setting {
    tw_binary_state shared;
    int16_t halves[4]; // low and high of the left ratio, then of the right
} setting;

// Dropping the low sum's last bits cannot carry the total across a rounding boundary.
TW_INLINE int16x8_t add_steps(int16x8_t x, int16x8_t y, int16x4_t halves) {
    const int16x4_t x_first = vget_low_s16(x);
    const int16x4_t y_first = vget_low_s16(y);
    int32x4_t first = vmlal_lane_s16(vmull_lane_s16(x_first, halves, 0), y_first, halves, 2);
    int32x4_t second = vmlal_high_lane_s16(vmull_high_lane_s16(x, halves, 0), y, halves, 2);
    first = vmlal_lane_s16(vshrq_n_s32(first, LOW_BITS), x_first, halves, 1);
    second = vmlal_high_lane_s16(vshrq_n_s32(second, LOW_BITS), x, halves, 1);
    first = vmlal_lane_s16(first, y_first, halves, 3);
    second = vmlal_high_lane_s16(second, y, halves, 3);
    return vqrshrn_high_n_s32(vqrshrn_n_s32(first, HIGH_FRACTION_BITS), second, HIGH_FRACTION_BITS);
}

TW_INLINE void add(tw_type type, const setting *how, const tw_span *span) {
    const tw_binary_registers with = tw_binary_registers_of(type, &how->shared);
    const int16x4_t halves = vld1_s16(how->halves);
    for (tw_span at = *span; at.groups > 0; tw_binary_next(&at, type)) {
        const int16x8x2_t x = tw_load_group_steps(type, at.inputs[0], with.left_zero);
        const int16x8x2_t y = tw_load_group_steps(type, at.inputs[1], with.right_zero);
        tw_store_clamped_steps(type, at.output, add_steps(x.val[0], y.val[0], halves),
                               add_steps(x.val[1], y.val[1], halves), with.output);
    }
}

static void span_qu8(const void *state, const tw_span *span) {
    add(TW_QU8, state, span);
}

static void span_qs8(const void *state, const tw_span *span) {
    add(TW_QS8, state, span);
}

static double ratio_of(const tw_problem *problem, size_t input) {
    return (double)tw_scale_of(&problem->inputs[input]) / tw_scale_of(&problem->outputs[0]);
}

static tw_status validate(const tw_problem *problem) {
    for (size_t i = 0; i < 2; i++) {
        if (ratio_of(problem, i) < MIN_RATIO || ratio_of(problem, i) > MAX_RATIO) {
            return tw_decline("each input's scale must be 1/64 to 7 times the output's");
        }
    }
    return tw_ok();
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    setting *how = state;
    how->shared =
        tw_binary_state_of(problem, problem->inputs[0].type == TW_QU8 ? span_qu8 : span_qs8);
    for (size_t i = 0; i < 2; i++) {
        const long fixed = lround(ratio_of(problem, i) * (1 << (LOW_BITS + HIGH_FRACTION_BITS)));
        const long high = (fixed + (1 << (LOW_BITS - 1))) >> LOW_BITS;
        how->halves[2 * i] = (int16_t)(fixed - (high << LOW_BITS));
        how->halves[2 * i + 1] = (int16_t)high;
    }
    return tw_ok();
}

const tw_kernel tw_add_fixed_point_q8 = {
    .name = "add_fixed_point_q8",
    .op = &tw_op_add,
    .types = TW_BYTE_TYPES,
    .state_size = sizeof(setting),
    .validate = validate,
    .configure = configure,
    .run = tw_map_run,
};
