// A pass for the mean, one for the variance round it, and one for the results, all in f32: the
// squares of half-precision activations overflow their own type. RMS skips the first.
#include "norm.h"

#include "common/floats.h"
#include "common/group.h"
#include "common/subnormals.h"
#include "common/whole_rows.h"
#include "movement/box.h"

enum { STEP = 8 }; // elements

typedef struct setting {
    uint32_t axis;
    size_t length;
    // In the packed weights, which hold each as a dense row of the input's type. Absent ones take
    // no room.
    size_t scale_size, bias_size;
} setting;

// The sum of x - centre, or of its squares.
TW_INLINE float add_up(tw_type type, bool squares, bool centres, const char *x, size_t length,
                       float centre) {
    const size_t size = tw_type_size(type);
    const float32x4_t centres4 = vdupq_n_f32(centre);
    float32x4_t sums[4] = {0};
    for (; length >= TW_GROUP; length -= TW_GROUP, x += TW_GROUP * size) {
        const float32x4x4_t group = tw_load_group(type, x, vdupq_n_s16(0));
        TW_UNROLLED
        for (int i = 0; i < 4; i++) {
            const float32x4_t d = centres ? vsubq_f32(group.val[i], centres4) : group.val[i];
            sums[i] = squares ? vfmaq_f32(sums[i], d, d) : vaddq_f32(sums[i], d);
        }
    }
    for (size_t done = 0; done < length; done += 4) {
        const size_t count = tw_smaller(length - done, 4);
        const uint32x4_t is_there = vcltq_u32((uint32x4_t){0, 1, 2, 3}, vdupq_n_u32(count));
        const float32x4_t tail = tw_load_floats(type, x + done * size, count).val[0];
        const float32x4_t d = centres ? vbslq_f32(is_there, vsubq_f32(tail, centres4), tail) : tail;
        sums[0] = squares ? vfmaq_f32(sums[0], d, d) : vaddq_f32(sums[0], d);
    }
    return vaddvq_f32(vaddq_f32(vaddq_f32(sums[0], sums[1]), vaddq_f32(sums[2], sums[3])));
}

typedef struct last_pass {
    const char *input, *scale, *bias;
    char *output;
    float32x4_t mean;
    float inverse_deviation;
} last_pass;

// `at` counts bytes.
TW_INLINE void finish_step(tw_type type, const last_pass *with, size_t at, size_t count) {
    float32x4x2_t y = tw_load_floats(type, with->input + at, count);
    TW_UNROLLED
    for (int i = 0; i < 2; i++) {
        y.val[i] = vmulq_n_f32(vsubq_f32(y.val[i], with->mean), with->inverse_deviation);
    }
    if (with->scale != NULL) {
        const float32x4x2_t scale = tw_load_floats(type, with->scale + at, STEP);
        y = (float32x4x2_t){{vmulq_f32(y.val[0], scale.val[0]), vmulq_f32(y.val[1], scale.val[1])}};
    }
    if (with->bias != NULL) {
        const float32x4x2_t bias = tw_load_floats(type, with->bias + at, STEP);
        y = (float32x4x2_t){{vaddq_f32(y.val[0], bias.val[0]), vaddq_f32(y.val[1], bias.val[1])}};
    }
    tw_store_floats(type, with->output + at, y, count);
}

// They belong to the window that has the row's first element.
static void store_statistics(const tw_whole_row *row, uint32_t axis, const float values[2]) {
    const tw_problem *problem = &row->plan->problem;
    for (uint32_t inner = axis; inner < problem->inputs[0].rank; inner++) {
        if (row->position[inner] > 0) {
            return;
        }
    }
    for (size_t i = TW_NORM_MEAN; i <= TW_NORM_INVERSE_DEVIATION; i++) {
        const size_t offset = tw_row_offset(&problem->outputs[i], axis, row->position);
        memcpy((char *)tw_output_data(row->buffers, i) + offset, values++, sizeof(float));
    }
}

TW_INLINE void normalize(tw_type type, const tw_whole_row *row) {
    const tw_norm_params *params = tw_params_of(&row->plan->problem);
    const setting *how = tw_plan_state(row->plan);
    const size_t length = how->length;
    float mean = 0;
    float squares = 0;
    if (params->mode == TW_NORM_LAYER) {
        mean = add_up(type, false, false, row->input, length, 0) / (float)length;
        squares = add_up(type, true, true, row->input, length, mean);
    } else {
        squares = add_up(type, true, false, row->input, length, 0);
    }
    const float32x2_t root = vsqrt_f32(vdup_n_f32(squares / (float)length + params->epsilon));
    const char *packed = row->buffers->packed;
    const last_pass with = {
        .input = row->input,
        .scale = how->scale_size > 0 ? packed : NULL,
        .bias = how->bias_size > 0 ? packed + how->scale_size : NULL,
        .output = row->output,
        .mean = vdupq_n_f32(mean),
        .inverse_deviation = 1 / vget_lane_f32(root, 0),
    };
    size_t done = 0;
#pragma GCC unroll 2
    for (; done + STEP <= length; done += STEP) {
        finish_step(type, &with, done * tw_type_size(type), STEP);
    }
    if (done < length) {
        finish_step(type, &with, done * tw_type_size(type), length % STEP);
    }
    if (params->statistics) {
        store_statistics(row, how->axis, (const float[]){mean, with.inverse_deviation});
    }
}

static void normalize_f32(const tw_whole_row *row) {
    normalize(TW_F32, row);
}

static void normalize_f16(const tw_whole_row *row) {
    normalize(TW_F16, row);
}

static void normalize_bf16(const tw_whole_row *row) {
    normalize(TW_BF16, row);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static tw_whole_row_fn *const functions[] = {
        [TW_F32] = normalize_f32, [TW_F16] = normalize_f16, [TW_BF16] = normalize_bf16};
    const setting *how = tw_plan_state(plan);
    tw_map_whole_rows(plan, buffers, window, how->axis, functions[plan->problem.inputs[0].type]);
}

static void pack(char *to, size_t size, const void *from, const tw_tensor *tensor) {
    const tw_tensor dense = tw_dense_tensor(tensor->type, tensor->rank, tensor->shape);
    const tw_window whole = tw_whole_window(&dense);
    memset(to, 0, size);
    tw_box box;
    tw_box_of_window(&box, from, tensor->strides, to, &dense, &whole);
    tw_box_copy(&box);
}

static tw_status prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const setting *how = state;
    const tw_tensor *inputs = plan->problem.inputs;
    if (how->scale_size > 0) {
        pack(buffers->packed, how->scale_size, buffers->inputs[TW_NORM_SCALE],
             &inputs[TW_NORM_SCALE]);
    }
    if (how->bias_size > 0) {
        pack((char *)buffers->packed + how->scale_size, how->bias_size,
             buffers->inputs[TW_NORM_BIAS], &inputs[TW_NORM_BIAS]);
    }
    return tw_ok();
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_tensor *inputs = plan->problem.inputs;
    setting *how = state;
    how->axis = tw_norm_axis(&plan->problem);
    how->length = tw_row_length(&inputs[0], how->axis);
    const size_t padded = (how->length + STEP - 1) / STEP * STEP * tw_type_size(inputs[0].type);
    how->scale_size = inputs[TW_NORM_SCALE].rank > 0 ? padded : 0;
    how->bias_size = inputs[TW_NORM_BIAS].rank > 0 ? padded : 0;
    plan->packed_size = how->scale_size + how->bias_size;
    plan->scratch_size = how->length * tw_type_size(inputs[0].type);
    return tw_ok();
}

const tw_kernel tw_norm_float = {
    .name = "norm_float",
    .op = &tw_op_norm,
    .types = TW_F32_F16_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(setting),
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
