#include "floor.h"

#include "common/group.h"

TW_INLINE uint8x16_t floor_halves(const void *constants, uint8x16_t x) {
    (void)constants;
    return vreinterpretq_u8_f16(vrndmq_f16(vreinterpretq_f16_u8(x)));
}

static void span_f16(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float16_t), floor_halves, state);
}

static tw_status configure(tw_plan *plan, void *state) {
    ((tw_mapping *)state)->span = span_f16;
    return tw_map_configure(plan, state);
}

const tw_kernel tw_floor_f16_fp16 = {
    .name = "floor_f16_fp16",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .state_size = sizeof(tw_mapping),
    .configure = configure,
    .run = tw_map_run,
};
