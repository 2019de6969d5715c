// The functions that are worth computing in f16, eight lanes at a time.
#include "activation.h"

#include "common/group.h"

#include <math.h>

typedef struct setting {
    tw_mapping map;
    float16_t lowest, highest;
} setting;

TW_INLINE float16x8_t limit(float16x8_t x, float16_t lowest, float16_t highest) {
    return vminq_f16(vmaxq_f16(x, vdupq_n_f16(lowest)), vdupq_n_f16(highest));
}

// A sixth is rounded up, so that the gate is exactly 0 from -3 down and exactly 1 from 3 up.
TW_INLINE uint8x16_t hard_swish(const void *constants, uint8x16_t raw) {
    (void)constants;
    const float16x8_t x = vreinterpretq_f16_u8(raw);
    const float16x8_t gate = vfmaq_f16(vdupq_n_f16(0.5F), x, vdupq_n_f16(0x1.558p-3F));
    return vreinterpretq_u8_f16(vmulq_f16(x, limit(gate, 0, 1)));
}

// Rounding is monotonic, so clamping to rounded limits equals rounding the clamped value.
TW_INLINE uint8x16_t clamp(const void *constants, uint8x16_t raw) {
    const setting *how = constants;
    return vreinterpretq_u8_f16(limit(vreinterpretq_f16_u8(raw), how->lowest, how->highest));
}

static void hard_swish_span(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float16_t), hard_swish, state);
}

static void clamp_span(const void *state, const tw_span *span) {
    const setting how = *(const setting *)state;
    tw_unrolled_span(span, sizeof(float16_t), clamp, &how);
}

static tw_status validate_hard_swish(const tw_problem *problem) {
    return problem->params.activation.fn == TW_FN_HARD_SWISH ? tw_ok()
                                                             : tw_decline("fn must be hard_swish");
}

static tw_status validate_clamp(const tw_problem *problem) {
    const tw_activation_fn fn = problem->params.activation.fn;
    return fn == TW_FN_RELU || fn == TW_FN_CLAMP ? tw_ok() : tw_decline("fn must be relu or clamp");
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_activation_params *params = &plan->problem.params.activation;
    const bool is_clamp = params->fn == TW_FN_CLAMP;
    *(setting *)state = (setting){
        .map.span = params->fn == TW_FN_HARD_SWISH ? hard_swish_span : clamp_span,
        .lowest = (float16_t)(is_clamp ? params->a : 0),
        .highest = (float16_t)(is_clamp ? params->b : INFINITY),
    };
    return tw_map_configure(plan, state);
}

const tw_kernel tw_activation_hard_swish_f16_fp16 = {
    .name = "activation_hard_swish_f16_fp16",
    .op = &tw_op_activation,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .contract = {.math = TW_MATH_F16},
    .state_size = sizeof(setting),
    .validate = validate_hard_swish,
    .configure = configure,
    .run = tw_map_run,
};

const tw_kernel tw_activation_clamp_f16_fp16 = {
    .name = "activation_clamp_f16_fp16",
    .op = &tw_op_activation,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .state_size = sizeof(setting),
    .validate = validate_clamp,
    .configure = configure,
    .run = tw_map_run,
};
