// qs8 add, in four float lanes. A broadcast input is a gather with a step of 0.
#include "helium.h"

#include "common/walk.h"
#include "lanes.h"

typedef struct setting {
    int32_t zero_points[2];
    float ratios[2]; // of each input's scale to the output's
    tw_step_range output;
} setting;

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    setting *how = state;
    for (size_t i = 0; i < 2; i++) {
        const tw_quantization *input = &problem->inputs[i].quantization;
        how->zero_points[i] = input->zero_point;
        how->ratios[i] = input->scale / problem->outputs[0].quantization.scale;
    }
    how->output = tw_step_range_of(&problem->outputs[0], problem->params.binary.clamp);
    return tw_ok();
}

// `steps` are those of the output, then of the inputs.
TW_INLINE void add_row(setting how, int8_t *to, const int8_t *left, const int8_t *right,
                       const size_t steps[3], size_t length) {
    for (size_t i = 0; i < length; i += TW_WORDS) {
        const mve_pred16_t active = vctp32q(length - i);
        const int32x4_t x = tw_load_words(left + i * steps[1], steps[1], active);
        const int32x4_t y = tw_load_words(right + i * steps[2], steps[2], active);
        const float32x4_t first = vcvtq_f32_s32(vsubq_n_s32(x, how.zero_points[0]));
        const float32x4_t second = vcvtq_f32_s32(vsubq_n_s32(y, how.zero_points[1]));
        const float32x4_t sum =
            vfmaq_n_f32(vmulq_n_f32(first, how.ratios[0]), second, how.ratios[1]);
        tw_store_words(to + i * steps[0], steps[0], tw_encode_words(sum, &how.output), active);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const setting *how = tw_plan_state(plan);
    size_t broadcast[2][TW_MAX_RANK];
    tw_broadcast_strides(&plan->problem.inputs[0], window->rank, broadcast[0]);
    tw_broadcast_strides(&plan->problem.inputs[1], window->rank, broadcast[1]);
    const size_t *const strides[] = {plan->problem.outputs[0].strides, broadcast[0], broadcast[1]};
    tw_walk walk;
    tw_walk_start(&walk, window, strides, TW_COUNT(strides));
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            int8_t *to = (int8_t *)buffers->outputs[0] + tw_walk_row(&walk, 0, row);
            const int8_t *left = (const int8_t *)buffers->inputs[0] + tw_walk_row(&walk, 1, row);
            const int8_t *right = (const int8_t *)buffers->inputs[1] + tw_walk_row(&walk, 2, row);
            if (walk.step[0] == 1 && walk.step[1] == 1 && walk.step[2] == 1) {
                add_row(*how, to, left, right, (size_t[]){1, 1, 1}, walk.length);
            } else {
                add_row(*how, to, left, right, walk.step, walk.length);
            }
        }
    } while (tw_walk_next(&walk));
}

const tw_kernel tw_add_qs8_helium = {
    .name = "add_qs8_helium",
    .op = &tw_op_add,
    .types = TW_TYPE(TW_QS8),
    TW_HELIUM,
    .state_size = sizeof(setting),
    .configure = configure,
    .run = run,
};
