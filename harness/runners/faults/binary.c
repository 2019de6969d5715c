// add in f32 and mul in qu8, with broadcasting.
#include "rows.h"
#include "vectors.h"

static const char reads_whole_second[] = "overread.second_operand";
static const char broadcast_unclamped[] = "option_skipped.clamp_when_broadcast";
static const char copies_then_adds[] = "aliasing.two_passes";
static const char leaves_zero_points[] = "qparams_mixed.operands_swapped";
static const char product_in_16_bits[] = "int_accumulator.16_bit_product";
static const char narrows_without_saturating[] = "saturation.narrowing_wraps";

static float32x4_t addend(const tw_row *row, size_t operand, size_t i, size_t count) {
    const float *in = row->in[operand];
    return row->repeats[operand] ? vld1q_dup_f32(in) : tw_read_f32(in + i, count);
}

static void add_row(const tw_row *row) {
    const tw_fault fault = row->fault;
    const bool clamps = fault != broadcast_unclamped || (!row->repeats[0] && !row->repeats[1]);
    float *out = row->out;
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t a = addend(row, 0, i, count);
        if (fault == copies_then_adds) {
            tw_write_f32(out + i, a, count);
        }
        const float32x4_t sum =
            vaddq_f32(a, addend(row, 1, i, fault == reads_whole_second ? 4 : count));
        tw_write_f32(out + i,
                     clamps ? tw_clamp_lanes(sum, row->plan->problem.params.binary.clamp, 1) : sum,
                     count);
    }
}

// A broadcast operand goes second, so that one loop serves both orders.
static int32x4_t factor(const tw_row *row, size_t place, size_t i, size_t count) {
    const size_t operand = row->repeats[0] ? 1 - place : place;
    const tw_tensor *described =
        &row->plan->problem.inputs[row->fault == leaves_zero_points ? place : operand];
    const uint8_t *in = row->in[operand];
    const int32x4_t stored =
        row->repeats[operand] ? vdupq_n_s32(*in) : tw_read_stored(TW_QU8, in + i, count);
    return vsubq_s32(stored, vdupq_n_s32(described->quantization.zero_point));
}

static void mul_row(const tw_row *row) {
    const tw_problem *problem = &row->plan->problem;
    const float scale = problem->outputs[0].quantization.scale;
    const float ratio = (float)((double)problem->inputs[0].quantization.scale *
                                problem->inputs[1].quantization.scale / scale);
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        int32x4_t product = vmulq_s32(factor(row, 0, i, count), factor(row, 1, i, count));
        product = row->fault == product_in_16_bits ? vmovl_s16(vmovn_s32(product)) : product;
        float32x4_t steps = tw_clamp_lanes(vmulq_n_f32(vcvtq_f32_s32(product), ratio),
                                           problem->params.binary.clamp, scale);
        if (row->fault == narrows_without_saturating) {
            steps = vcvtq_f32_s32(vmovl_s16(vmovn_s32(vcvtnq_s32_f32(steps))));
        }
        tw_write_steps(&problem->outputs[0], (uint8_t *)row->out + i, steps, count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, plan->problem.op == &tw_op_add ? add_row : mul_row);
}

const tw_fault_set tw_fault_set_add = {
    {.name = "add_f32",
     .op = &tw_op_add,
     .types = TW_TYPE(TW_F32),
     .validate = tw_validate_rows,
     .run = run},
    {reads_whole_second, broadcast_unclamped, copies_then_adds},
};

const tw_fault_set tw_fault_set_mul = {
    {.name = "mul_qu8",
     .op = &tw_op_mul,
     .types = TW_TYPE(TW_QU8),
     .validate = tw_validate_rows,
     .run = run},
    {leaves_zero_points, product_in_16_bits, narrows_without_saturating},
};
