// A maximum or a minimum rounds nothing, so half precision keeps the default contract.
#include "reduce.h"

#include "layout.h"

TW_INLINE float16x8_t pick(tw_fold_op op, float16x8_t a, float16x8_t b) {
    if (op == TW_FOLD_MAX || op == TW_FOLD_MIN) {
        return op == TW_FOLD_MAX ? vmaxq_f16(a, b) : vminq_f16(a, b);
    }
    return op == TW_FOLD_MAX_NUMBER ? vmaxnmq_f16(a, b) : vminnmq_f16(a, b);
}

TW_INLINE void loop(tw_fold_op op, float lanes[TW_GROUP], const char *from, size_t groups,
                    size_t stride) {
    const float32x4x4_t before = vld1q_f32_x4(lanes);
    float16x8_t low = vcvt_high_f16_f32(vcvt_f16_f32(before.val[0]), before.val[1]);
    float16x8_t high = vcvt_high_f16_f32(vcvt_f16_f32(before.val[2]), before.val[3]);
    for (; groups > 0; groups--, from += stride) {
        const float16x8x2_t x = vld1q_f16_x2((const float16_t *)from);
        low = pick(op, low, x.val[0]);
        high = pick(op, high, x.val[1]);
    }
    const float32x4x4_t after = {{vcvt_f32_f16(vget_low_f16(low)), vcvt_high_f32_f16(low),
                                  vcvt_f32_f16(vget_low_f16(high)), vcvt_high_f32_f16(high)}};
    vst1q_f32_x4(lanes, after);
}

static void fold(const tw_reduce_state *state, float lanes[TW_GROUP], const char *from,
                 size_t groups, size_t stride) {
    if (state->op == TW_FOLD_MAX) {
        loop(TW_FOLD_MAX, lanes, from, groups, stride);
    } else if (state->op == TW_FOLD_MIN) {
        loop(TW_FOLD_MIN, lanes, from, groups, stride);
    } else if (state->op == TW_FOLD_MAX_NUMBER) {
        loop(TW_FOLD_MAX_NUMBER, lanes, from, groups, stride);
    } else {
        loop(TW_FOLD_MIN_NUMBER, lanes, from, groups, stride);
    }
}

static tw_status validate(const tw_problem *problem) {
    const tw_reduce_params *params = tw_params_of(problem);
    return params->mode == TW_REDUCE_MAX || params->mode == TW_REDUCE_MIN
               ? tw_ok()
               : tw_decline("the kernel has only max and min");
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_reduce_configure(plan, state, fold);
}

const tw_kernel tw_reduce_extreme_f16_fp16 = {
    .name = "reduce_extreme_f16_fp16",
    .op = &tw_op_reduce,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .where = "mode=max|min",
    .state_size = sizeof(tw_reduce_state),
    .validate = validate,
    .configure = configure,
    .run = tw_reduce_run,
};
