// Every type in f32 arithmetic.
#include "rope.h"

#include "common/floats.h"
#include "common/subnormals.h"
#include "heads.h"

TW_INLINE void step(tw_type type, bool interleaved, const tw_head *head, size_t first,
                    size_t count) {
    const size_t size = tw_type_size(type);
    const tw_rope_runs runs = tw_runs_of_step(size, interleaved, head->pairs, first, count);
    const float32x4x2_t cos = tw_load_floats(type, head->cos + first * size, count);
    const float32x4x2_t sin = tw_load_floats(type, head->sin + first * size, count);
    float32x4x2_t run[2] = {tw_load_floats(type, head->input + runs.offsets[0], runs.counts[0]),
                            tw_load_floats(type, head->input + runs.offsets[1], runs.counts[1])};
    TW_UNROLLED
    for (int i = 0; i < 2; i++) {
        const float32x4_t x =
            interleaved ? vuzp1q_f32(run[i].val[0], run[i].val[1]) : run[0].val[i];
        const float32x4_t y =
            interleaved ? vuzp2q_f32(run[i].val[0], run[i].val[1]) : run[1].val[i];
        const float32x4_t new_x = vfmsq_f32(vmulq_f32(x, cos.val[i]), y, sin.val[i]);
        const float32x4_t new_y = vfmaq_f32(vmulq_f32(x, sin.val[i]), y, cos.val[i]);
        if (interleaved) {
            run[i] = vzipq_f32(new_x, new_y);
        } else {
            run[0].val[i] = new_x;
            run[1].val[i] = new_y;
        }
    }
    tw_store_floats(type, head->output + runs.offsets[0], run[0], runs.counts[0]);
    tw_store_floats(type, head->output + runs.offsets[1], run[1], runs.counts[1]);
}

static void halves_f32(const tw_head *head) {
    tw_turn_in_steps(step, TW_F32, false, *head);
}

static void halves_f16(const tw_head *head) {
    tw_turn_in_steps(step, TW_F16, false, *head);
}

static void halves_bf16(const tw_head *head) {
    tw_turn_in_steps(step, TW_BF16, false, *head);
}

static void interleaved_f32(const tw_head *head) {
    tw_turn_in_steps(step, TW_F32, true, *head);
}

static void interleaved_f16(const tw_head *head) {
    tw_turn_in_steps(step, TW_F16, true, *head);
}

static void interleaved_bf16(const tw_head *head) {
    tw_turn_in_steps(step, TW_BF16, true, *head);
}

static tw_status configure(tw_plan *plan, void *state) {
    static tw_turn_fn *const turns[][2] = {[TW_F32] = {halves_f32, interleaved_f32},
                                           [TW_F16] = {halves_f16, interleaved_f16},
                                           [TW_BF16] = {halves_bf16, interleaved_bf16}};
    const tw_rope_params *params = tw_params_of(&plan->problem);
    return tw_rope_configure(plan, state, turns[plan->problem.inputs[0].type][params->pairs]);
}

const tw_kernel tw_rope_float = {
    .name = "rope_float",
    .op = &tw_op_rope,
    .types = TW_F32_F16_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(tw_rope_state),
    .configure = configure,
    .run = tw_rope_run,
};
