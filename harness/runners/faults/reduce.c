// reduce along the innermost axis: every mode in f32, and sums of qu8 in integers.
#include "rows.h"
#include "vectors.h"

static const char starts_at_zero[] = "max_seed_zero.zero";
static const char padded_divisor[] = "avg_divisor.whole_vectors";
static const char tail_ignores_nan[] = "nan_policy.tail";
static const char short_sums[] = "int_accumulator.sums_in_16_bits";

static float32x4_t combine(tw_reduce_mode mode, bool ignores_nan, float32x4_t a, float32x4_t b) {
    if (mode == TW_REDUCE_MAX) {
        return ignores_nan ? vmaxnmq_f32(a, b) : vmaxq_f32(a, b);
    }
    if (mode == TW_REDUCE_MIN) {
        return ignores_nan ? vminnmq_f32(a, b) : vminq_f32(a, b);
    }
    return vaddq_f32(a, b);
}

static float reduce_row(const tw_reduce_params *params, tw_fault fault, const float *in,
                        size_t length) {
    const tw_reduce_mode mode = params->mode;
    const bool ignores_nan = params->nan == TW_NAN_IGNORE;
    const float lowest = fault == starts_at_zero ? 0 : -INFINITY;
    const float32x4_t start = vdupq_n_f32(mode == TW_REDUCE_MAX   ? lowest
                                          : mode == TW_REDUCE_MIN ? INFINITY
                                                                  : 0);
    float32x4_t all = start;
    size_t i = 0;
    for (; i + 4 <= length; i += 4) {
        all = combine(mode, ignores_nan, all, vld1q_f32(in + i));
    }
    all = combine(mode, false, all, vextq_f32(all, all, 2));
    all = combine(mode, false, all, vrev64q_f32(all));
    for (; i < length; i++) {
        all = combine(mode, ignores_nan || fault == tail_ignores_nan, all, vld1q_dup_f32(in + i));
    }
    const size_t divisor = fault == padded_divisor && length > 16 ? (length + 3) / 4 * 4 : length;
    return vgetq_lane_f32(all, 0) / (mode == TW_REDUCE_MEAN ? (float)divisor : 1);
}

static size_t row_length(const tw_problem *problem) {
    return problem->inputs[0].shape[problem->inputs[0].rank - 1];
}

static void run_f32(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const size_t length = row_length(&plan->problem);
    for (size_t i = 0; i < tw_tensor_count(&plan->problem.outputs[0]); i++) {
        ((float *)buffers->outputs[0])[i] =
            reduce_row(tw_params_of(&plan->problem), tw_fault_of(plan),
                       (const float *)buffers->inputs[0] + i * length, length);
    }
}

static int64_t add_bytes(const uint8_t *in, size_t length, tw_fault fault) {
    uint32x4_t sums = vdupq_n_u32(0);
    for (size_t i = 0; i < length; i += 16) {
        sums = vpadalq_u16(sums, vpaddlq_u8(tw_read_bytes(in + i, tw_least(16, length - i))));
    }
    return (int64_t)vaddlvq_u32(fault == short_sums ? vmovl_u16(vmovn_u32(sums)) : sums);
}

static void run_qu8(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_reduce_params *params = tw_params_of(&plan->problem);
    const tw_quantization *from = &plan->problem.inputs[0].quantization;
    const tw_tensor *output = &plan->problem.outputs[0];
    const size_t length = row_length(&plan->problem);
    const float factor = from->scale / output->quantization.scale /
                         (params->mode == TW_REDUCE_MEAN ? (float)length : 1);
    for (size_t i = 0; i < tw_tensor_count(output); i++) {
        const uint8_t *in = (const uint8_t *)buffers->inputs[0] + i * length;
        const int64_t steps =
            add_bytes(in, length, tw_fault_of(plan)) - (int64_t)length * from->zero_point;
        tw_write_steps(output, (uint8_t *)buffers->outputs[0] + i,
                       vdupq_n_f32((float)steps * factor), 1);
    }
}

const tw_fault_set tw_fault_set_reduce_f32 = {
    {.name = "reduce_f32",
     .op = &tw_op_reduce,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .where = "axes=-1",
     .run = run_f32},
    {starts_at_zero, padded_divisor, tail_ignores_nan},
};

const tw_fault_set tw_fault_set_reduce_qu8 = {
    {.name = "reduce_qu8",
     .op = &tw_op_reduce,
     .types = TW_TYPE(TW_QU8),
     .limits = TW_SIMPLE,
     .where = "mode=sum|mean axes=-1",
     .run = run_qu8},
    {short_sums},
};
