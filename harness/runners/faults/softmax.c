// softmax along the innermost axis in f32: the maximum, the exponentials, then the division.
#include "exp.h"
#include "rows.h"

static const char starts_at_zero[] = "max_seed_zero.zero";
static const char maximum_skips_tail[] = "tail_dropped.maximum";
static const char tail_without_beta[] = "option_skipped.beta_in_tail";
static const char works_in_input[] = "input_write.exponentials";

static float row_maximum(const float *in, size_t length, tw_fault fault) {
    float32x4_t best = vdupq_n_f32(fault == starts_at_zero ? 0 : in[0]);
    size_t i = 0;
    for (; i + 4 <= length; i += 4) {
        best = vmaxq_f32(best, vld1q_f32(in + i));
    }
    for (; i < length && fault != maximum_skips_tail; i++) {
        best = vmaxq_f32(best, vld1q_dup_f32(in + i));
    }
    return vmaxvq_f32(best);
}

static void softmax_row(const tw_row *row) {
    const float *in = row->in[0];
    float *out = row->out;
    float *exponentials = row->fault == works_in_input && row->length > 4 ? (float *)in : out;
    // Halves, whose difference cannot overflow.
    const float32x4_t half_maximum = vdupq_n_f32(row_maximum(in, row->length, row->fault) / 2);
    float32x4_t sums = vdupq_n_f32(0);
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float beta = row->fault == tail_without_beta && count < 4
                               ? 1
                               : row->plan->problem.params.softmax.beta;
        float32x4_t x = vsubq_f32(vmulq_n_f32(tw_read_f32(in + i, count), 0.5F), half_maximum);
        x = vmulq_n_f32(x, beta);
        tw_write_f32(exponentials + i, tw_plain_exp(vaddq_f32(x, x), row->fault), count);
        sums = vaddq_f32(sums, tw_read_f32(exponentials + i, count));
    }
    const float32x4_t sum = vdupq_n_f32(vaddvq_f32(sums));
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        tw_write_f32(out + i, vdivq_f32(tw_read_f32(exponentials + i, count), sum), count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, softmax_row);
}

const tw_fault_set tw_fault_set_softmax = {
    {.name = "softmax_f32",
     .op = &tw_op_softmax,
     .types = TW_TYPE(TW_F32),
     .limits = TW_WHOLE_WINDOW_ONLY,
     .where = "axis=-1",
     .contract = {.subnormals = TW_SUBNORMALS_FLUSH},
     .validate = tw_validate_rows,
     .run = run},
    {starts_at_zero, tw_exp_unclamped, maximum_skips_tail, tail_without_beta, works_in_input},
};
