// logistic in f32, to a stated number of units in the last place, and tanh in f16.
#include "exp.h"
#include "rows.h"

static const char unfused_refinement[] = "exp_range.reciprocal_of_infinity";
static const char one_newton_step[] = "approx_accuracy.newton_step_dropped";
static const char exp_in_f16[] = "f16_intermediate.exp_overflows";
static const char sign_of_magnitude[] = "exp_range.saturated_sign";
static const char select_reversed[] = "wrong_op.select_reversed_in_tail";

static float32x4_t reciprocal(float32x4_t d, tw_fault fault) {
    float32x4_t r = vrecpeq_f32(d);
    for (int step = fault == one_newton_step ? 1 : 0; step < 2; step++) {
        // Only the fused instruction makes 2 of 2 - 0 * inf.
        r = vmulq_f32(r, fault == unfused_refinement ? vsubq_f32(vdupq_n_f32(2), vmulq_f32(d, r))
                                                     : vrecpsq_f32(d, r));
    }
    return r;
}

static void logistic_row(const tw_row *row) {
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t x = tw_read_f32((const float *)row->in[0] + i, count);
        const float32x4_t d = vaddq_f32(vdupq_n_f32(1), tw_plain_exp(vnegq_f32(x), row->fault));
        tw_write_f32((float *)row->out + i, reciprocal(d, row->fault), count);
    }
}

static float32x4_t hyperbolic_tangent(float32x4_t x, bool in_tail, tw_fault fault) {
    const float32x4_t one = vdupq_n_f32(1);
    float32x4_t e = tw_plain_exp(vaddq_f32(x, x), fault);
    e = fault == exp_in_f16 ? tw_through_f16(e) : e;
    const float32x4_t curve = vdivq_f32(vsubq_f32(e, one), vaddq_f32(e, one));
    const float32x4_t signed_like = fault == sign_of_magnitude ? vabsq_f32(x) : x;
    const float32x4_t limit = vbslq_f32(vdupq_n_u32(0x80000000), signed_like, one);
    const uint32x4_t flat = vcagtq_f32(x, vdupq_n_f32(9));
    return fault == select_reversed && in_tail ? vbslq_f32(flat, curve, limit)
                                               : vbslq_f32(flat, limit, curve);
}

static void tanh_row(const tw_row *row) {
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t x = tw_read_f16((const float16_t *)row->in[0] + i, count);
        tw_write_f16((float16_t *)row->out + i, hyperbolic_tangent(x, count < 4, row->fault),
                     count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const bool is_tanh = plan->problem.params.activation.fn == TW_FN_TANH;
    tw_each_row(plan, buffers, window, is_tanh ? tanh_row : logistic_row);
}

const tw_fault_set tw_fault_set_logistic = {
    {.name = "logistic_f32",
     .op = &tw_op_activation,
     .types = TW_TYPE(TW_F32),
     .where = "fn=logistic",
     .contract = {.ulp = 8, .subnormals = TW_SUBNORMALS_FLUSH},
     .validate = tw_validate_rows,
     .run = run},
    {tw_exp_unclamped, unfused_refinement, tw_exp_one_constant, one_newton_step,
     tw_exp_term_dropped},
};

const tw_fault_set tw_fault_set_tanh = {
    {.name = "tanh_f16",
     .op = &tw_op_activation,
     .types = TW_TYPE(TW_F16),
     .where = "fn=tanh",
     .contract = {.math = TW_MATH_F16},
     .validate = tw_validate_rows,
     .run = run},
    {exp_in_f16, sign_of_magnitude, select_reversed},
};
