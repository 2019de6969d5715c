#include "fill.h"

#include "common/constant.h"
#include "movement.h"

void tw_make_pattern(tw_pattern *pattern, double value, const tw_tensor *tensor) {
    const uint8x16_t vector = tw_repeat_real(value, tensor);
    vst1q_u8_x4(pattern->bytes, ((uint8x16x4_t){{vector, vector, vector, vector}}));
}

void tw_fill_window(const tw_pattern *pattern, void *out, const tw_tensor *output,
                    const tw_window *window) {
    tw_box box; // with the output on both sides, so that it alone decides which axes merge
    tw_box_of_window(&box, out, output->strides, out, output, window);
    const tw_axis rows = tw_take_rows(&box);
    size_t position[TW_MAX_RANK] = {0};
    do {
        tw_fill_rows(pattern, box.out, box.unit, &rows);
    } while (tw_box_next(&box, position));
}

static tw_status configure(tw_plan *plan, void *state) {
    tw_make_pattern(state, plan->problem.params.fill.value, &plan->problem.outputs[0]);
    return tw_ok();
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_fill_window(tw_plan_state(plan), buffers->outputs[0], &plan->problem.outputs[0], window);
}

const tw_kernel tw_fill_any = {
    .name = "fill_any",
    .op = &tw_op_fill,
    .types = TW_ALL_AND_BF16,
    .state_size = sizeof(tw_pattern),
    .configure = configure,
    .run = run,
};
