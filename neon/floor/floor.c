#include "floor.h"

#include "common/group.h"

TW_INLINE uint8x16_t floor_singles(const void *constants, uint8x16_t x) {
    (void)constants;
    return vreinterpretq_u8_f32(vrndmq_f32(vreinterpretq_f32_u8(x)));
}

// The floor of an f16 is an f16, so narrowing it again is exact.
TW_INLINE uint8x16_t floor_halves(const void *constants, uint8x16_t raw) {
    (void)constants;
    const int16x8_t unused = vdupq_n_s16(0);
    const float32x4x2_t x = tw_unpack8(TW_F16, raw, unused);
    return tw_pack8(TW_F16, (float32x4x2_t){{vrndmq_f32(x.val[0]), vrndmq_f32(x.val[1])}}, unused);
}

static void span_f32(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float), floor_singles, state);
}

static void span_f16(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float16_t), floor_halves, state);
}

static tw_status configure(tw_plan *plan, void *state) {
    ((tw_mapping *)state)->span = plan->problem.inputs[0].type == TW_F32 ? span_f32 : span_f16;
    return tw_map_configure(plan, state);
}

const tw_kernel tw_floor_f32 = {
    .name = "floor_f32",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_F32),
    .state_size = sizeof(tw_mapping),
    .configure = configure,
    .run = tw_map_run,
};

const tw_kernel tw_floor_f16 = {
    .name = "floor_f16",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_F16),
    .state_size = sizeof(tw_mapping),
    .configure = configure,
    .run = tw_map_run,
};
