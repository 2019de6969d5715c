// One f16 operation is correctly rounded, so these keep the default contract.
#include "binary.h"

#include "operands.h"

TW_INLINE float16x8_t combine(bool adds, float16x8_t x, float16x8_t y, tw_binary_registers with) {
    const float16x8_t result = adds ? vaddq_f16(x, y) : vmulq_f16(x, y);
    const float16x8_t raised = vmaxq_f16(result, vreinterpretq_f16_u8(with.output.lowest));
    return vminq_f16(raised, vreinterpretq_f16_u8(with.output.highest));
}

TW_INLINE void loop(bool adds, const tw_binary_state *state, const tw_span *span) {
    const tw_binary_registers with = tw_binary_registers_of(TW_F16, state);
    for (tw_span at = *span; at.groups > 0; tw_binary_next(&at, TW_F16)) {
        const float16x8x2_t x = vld1q_f16_x2((const float16_t *)at.inputs[0]);
        const float16x8x2_t y = vld1q_f16_x2((const float16_t *)at.inputs[1]);
        vst1q_f16((float16_t *)at.output, combine(adds, x.val[0], y.val[0], with));
        vst1q_f16((float16_t *)at.output + 8, combine(adds, x.val[1], y.val[1], with));
    }
}

static void add_span(const void *state, const tw_span *span) {
    loop(true, state, span);
}

static void mul_span(const void *state, const tw_span *span) {
    loop(false, state, span);
}

static tw_status configure(tw_plan *plan, void *state) {
    tw_span_fn *span = plan->problem.op == &tw_op_add ? add_span : mul_span;
    *(tw_binary_state *)state = tw_binary_state_of(&plan->problem, span);
    return tw_ok();
}

const tw_kernel tw_add_f16_fp16 = {
    .name = "add_f16_fp16",
    .op = &tw_op_add,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .state_size = sizeof(tw_binary_state),
    .configure = configure,
    .run = tw_map_run,
};

const tw_kernel tw_mul_f16_fp16 = {
    .name = "mul_f16_fp16",
    .op = &tw_op_mul,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .state_size = sizeof(tw_binary_state),
    .configure = configure,
    .run = tw_map_run,
};
