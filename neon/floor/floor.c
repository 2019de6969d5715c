#include "floor.h"

#include "common/group.h"

TW_INLINE uint8x16_t floor_singles(const void *constants, uint8x16_t x) {
    (void)constants;
    return vreinterpretq_u8_f32(vrndmq_f32(vreinterpretq_f32_u8(x)));
}

// The floor of a narrow float fits its type, so narrowing it again is exact.
TW_INLINE uint8x16_t floor_narrow(tw_type type, uint8x16_t raw) {
    const int16x8_t unused = vdupq_n_s16(0);
    const float32x4x2_t x = tw_unpack8(type, raw, unused);
    return tw_pack8(type, (float32x4x2_t){{vrndmq_f32(x.val[0]), vrndmq_f32(x.val[1])}}, unused);
}

TW_INLINE uint8x16_t floor_halves(const void *constants, uint8x16_t raw) {
    (void)constants;
    return floor_narrow(TW_F16, raw);
}

TW_INLINE uint8x16_t floor_bfloats(const void *constants, uint8x16_t raw) {
    (void)constants;
    return floor_narrow(TW_BF16, raw);
}

static void span_f32(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float), floor_singles, state);
}

static void span_f16(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(float16_t), floor_halves, state);
}

static void span_bf16(const void *state, const tw_span *span) {
    tw_unrolled_span(span, sizeof(uint16_t), floor_bfloats, state);
}

static tw_status configure(tw_plan *plan, void *state) {
    static tw_span_fn *const spans[] = {
        [TW_F32] = span_f32, [TW_F16] = span_f16, [TW_BF16] = span_bf16};
    ((tw_mapping *)state)->span = spans[plan->problem.inputs[0].type];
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

const tw_kernel tw_floor_bf16 = {
    .name = "floor_bf16",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_BF16),
    .state_size = sizeof(tw_mapping),
    .configure = configure,
    .run = tw_map_run,
};
