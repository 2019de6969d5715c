// f32 lines that are contiguous: a pass for the maximum, one for the exponentials, which go to
// scratch, and one that scales the window's part of them.
#include "softmax.h"

#include "common/sve.h"
#include "common/walk.h"
#include "passes.h"

static uint32_t axis_of(const tw_problem *problem) {
    const int32_t axis = problem->params.softmax.axis;
    return (uint32_t)(axis < 0 ? axis + (int32_t)problem->inputs[0].rank : axis);
}

// As tw_scaled_exp, but FSCALE applies the power of two.
TW_INLINE svfloat32_t scaled_exp(svbool_t inside, svfloat32_t x) {
    const float *c = tw_exp_polynomial;
    const svfloat32_t n = svrintn_x(inside, svmul_x(inside, x, TW_INVERSE_LN2));
    const svfloat32_t r = svmls_x(inside, svmls_x(inside, x, n, TW_LN2_HIGH), n, TW_LN2_LOW);
    svfloat32_t p = svmad_x(inside, svdup_f32(c[4] * TW_EXP_SCALE), r, c[3] * TW_EXP_SCALE);
    p = svmad_x(inside, p, r, c[2] * TW_EXP_SCALE);
    p = svmad_x(inside, p, r, c[1] * TW_EXP_SCALE);
    p = svmad_x(inside, p, r, c[0] * TW_EXP_SCALE);
    p = svmad_x(inside, p, r, TW_EXP_SCALE);
    p = svmad_x(inside, p, r, TW_EXP_SCALE);
    return svscale_x(inside, p, svcvt_s32_x(inside, n));
}

static float find_maximum(const float *line, uint64_t length) {
    svfloat32_t maxima = svdup_f32(-INFINITY);
    for (uint64_t i = 0; i < length; i += svcntw()) {
        const svbool_t inside = svwhilelt_b32(i, length);
        maxima = svmax_m(inside, maxima, svld1(inside, line + i));
    }
    return svmaxv(svptrue_b32(), maxima);
}

// Returns their sum.
static float exponentiate(const float *line, uint64_t length, tw_exponent exponent, float *to) {
    const svfloat32_t maximum = svdup_f32(find_maximum(line, length) * exponent.shrink);
    svfloat32_t sums = svdup_f32(0);
    for (uint64_t i = 0; i < length; i += svcntw()) {
        const svbool_t inside = svwhilelt_b32(i, length);
        const svfloat32_t below =
            svmls_x(inside, maximum, svld1(inside, line + i), exponent.shrink);
        const svfloat32_t power = svmul_x(inside, below, -exponent.factor);
        const svfloat32_t e = scaled_exp(inside, svmax_x(inside, power, TW_EXP_MIN));
        sums = svadd_m(inside, sums, e);
        svst1(inside, to + i, e);
    }
    return svaddv(svptrue_b32(), sums);
}

static void scale(const float *from, uint64_t begin, uint64_t end, float factor, float *to) {
    for (uint64_t i = begin; i < end; i += svcntw()) {
        const svbool_t inside = svwhilelt_b32(i, end);
        svst1(inside, to + i, svmul_x(inside, svld1(inside, from + i), factor));
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const tw_exponent exponent = *(const tw_exponent *)tw_plan_state(plan);
    const uint32_t axis = axis_of(problem);
    const size_t length = problem->inputs[0].shape[axis];
    tw_walk walk;
    tw_walk_lines(&walk, problem, *window, axis);
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            const char *input = (const char *)buffers->inputs[0] + walk.offset[0];
            char *output = (char *)buffers->outputs[0] + walk.offset[1] + row * walk.row_step[1];
            input += row * walk.row_step[0];
            for (size_t line = 0; line < walk.length; line++) {
                const float sum = exponentiate((const float *)(input + line * walk.step[0]), length,
                                               exponent, buffers->scratch);
                scale(buffers->scratch, window->begin[axis], window->end[axis], 1 / sum,
                      (float *)(output + line * walk.step[1]));
            }
        }
    } while (tw_walk_next(&walk));
}

static tw_status validate(const tw_problem *problem) {
    const uint32_t axis = axis_of(problem);
    return problem->inputs[0].strides[axis] == sizeof(float) &&
                   problem->outputs[0].strides[axis] == sizeof(float)
               ? tw_ok()
               : tw_decline("the elements along the axis must be adjacent");
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    *(tw_exponent *)state = tw_exponent_for(problem->params.softmax.beta, 1);
    plan->scratch_size = problem->inputs[0].shape[axis_of(problem)] * sizeof(float);
    return tw_ok();
}

// NEON puts short lines side by side.
static bool yields(const tw_problem *problem) {
    return tw_vectors_are_under(256) || problem->inputs[0].shape[axis_of(problem)] < 16;
}

const tw_kernel tw_softmax_f32_sve2 = {
    .name = "softmax_f32_sve2",
    .op = &tw_op_softmax,
    .types = TW_TYPE(TW_F32),
    .features = TW_CPU_SVE | TW_CPU_SVE2,
    .state_size = sizeof(tw_exponent),
    .validate = validate,
    .configure = configure,
    .run = run,
    .yields = yields,
};
