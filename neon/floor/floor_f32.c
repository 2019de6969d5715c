// FRINTM is exact for every input: huge values, -0, infinities and NaN.
#include "floor.h"

#include "common/walk.h"

#include <arm_neon.h>

static void floor_row(const char *in, size_t in_step, char *out, size_t out_step, size_t length) {
    size_t i = 0;
    if (in_step == sizeof(float) && out_step == sizeof(float)) {
        for (; i + 4 <= length; i += 4) {
            vst1q_f32((float *)out + i, vrndmq_f32(vld1q_f32((const float *)in + i)));
        }
    }
    for (; i < length; i++) {
        const float32x2_t x = vld1_dup_f32((const float *)(in + i * in_step));
        vst1_lane_f32((float *)(out + i * out_step), vrndm_f32(x), 0);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *strides[] = {plan->problem.inputs[0].strides, plan->problem.outputs[0].strides};
    tw_walk walk;
    tw_walk_start(&walk, window, strides, 2);
    do {
        const char *in = (const char *)buffers->inputs[0] + walk.offset[0];
        char *out = (char *)buffers->outputs[0] + walk.offset[1];
        for (size_t row = 0; row < walk.rows; row++) {
            floor_row(in + row * walk.row_step[0], walk.step[0], out + row * walk.row_step[1],
                      walk.step[1], walk.length);
        }
    } while (tw_walk_next(&walk));
}

const tw_kernel tw_floor_f32 = {
    .name = "floor_f32",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_F32),
    .run = run,
};
