// Half-precision arithmetic, which rounds one product of each result: hence math=f16.
#include "rope.h"

#include "common/floats.h"
#include "heads.h"

TW_INLINE float16x8_t load(const char *from, size_t count) {
    return vreinterpretq_f16_u8(tw_load_up_to_vector(from, count * sizeof(float16_t)));
}

TW_INLINE void store(char *to, float16x8_t x, size_t count) {
    tw_store_up_to_vector(to, vreinterpretq_u8_f16(x), count * sizeof(float16_t));
}

TW_INLINE void step(tw_type type, bool interleaved, const tw_head *head, size_t first,
                    size_t count) {
    const size_t size = tw_type_size(type);
    const tw_rope_runs runs = tw_runs_of_step(size, interleaved, head->pairs, first, count);
    const float16x8_t cos = load(head->cos + first * size, count);
    const float16x8_t sin = load(head->sin + first * size, count);
    float16x8x2_t in = {{load(head->input + runs.offsets[0], runs.counts[0]),
                         load(head->input + runs.offsets[1], runs.counts[1])}};
    in = interleaved ? vuzpq_f16(in.val[0], in.val[1]) : in;
    float16x8x2_t out = {{vfmsq_f16(vmulq_f16(in.val[0], cos), in.val[1], sin),
                          vfmaq_f16(vmulq_f16(in.val[0], sin), in.val[1], cos)}};
    out = interleaved ? vzipq_f16(out.val[0], out.val[1]) : out;
    store(head->output + runs.offsets[0], out.val[0], runs.counts[0]);
    store(head->output + runs.offsets[1], out.val[1], runs.counts[1]);
}

static void turn_halves(const tw_head *head) {
    tw_turn_in_steps(step, TW_F16, false, *head);
}

static void turn_interleaved(const tw_head *head) {
    tw_turn_in_steps(step, TW_F16, true, *head);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_rope_params *params = tw_params_of(&plan->problem);
    return tw_rope_configure(plan, state,
                             params->pairs == TW_ROPE_HALVES ? turn_halves : turn_interleaved);
}

const tw_kernel tw_rope_f16_fp16 = {
    .name = "rope_f16_fp16",
    .op = &tw_op_rope,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16,
    .contract = {.math = TW_MATH_F16},
    .state_size = sizeof(tw_rope_state),
    .configure = configure,
    .run = tw_rope_run,
};
