// convert from f32 to bf16, and fully_connected from bf16 to f32.
#include "rows.h"
#include "vectors.h"

static const char truncates[] = "truncation.low_half_dropped";
static const char truncates_tail[] = "truncation.tail";
static const char half_up[] = "tie_rule.half_added_to_bits";
static const char rounds_nan[] = "nan_policy.payload_carried";
static const char narrows_result[] = "f16_intermediate.result_through_bf16";
static const char whole_pairs[] = "tail_dropped.odd_term";

static uint16x4_t narrow(float32x4_t x, tw_fault fault) {
    const uint32x4_t bits = vreinterpretq_u32_f32(x);
    const uint32x4_t lowest_kept = vshrq_n_u32(vshlq_n_u32(bits, 15), 31);
    uint32x4_t bias = vaddq_u32(lowest_kept, vdupq_n_u32(0x7fff));
    if (fault == truncates || fault == half_up) {
        bias = vdupq_n_u32(fault == half_up ? 0x8000 : 0);
    }
    const uint16x4_t rounded = vaddhn_u32(bits, bias);
    const uint16x4_t is_number = vmovn_u32(vceqq_f32(x, x));
    return fault == rounds_nan ? rounded : vbsl_u16(is_number, rounded, vdup_n_u16(0x7fc0));
}

static float32x4_t widen(uint16x4_t x) {
    return vreinterpretq_f32_u32(vshll_n_u16(x, 16));
}

static float32x4_t read_bf16(const void *from, size_t count) {
    return widen(vreinterpret_u16_u8(vget_low_u8(tw_read_bytes(from, 2 * count))));
}

static void narrow_row(const tw_row *row) {
    const float *in = row->in[0];
    uint16_t *out = row->out;
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const tw_fault fault = row->fault == truncates_tail && count < 4 ? truncates : row->fault;
        const uint16x4_t y = narrow(tw_read_f32(in + i, count), fault);
        memcpy(out + i, &y, 2 * count);
    }
}

static void run_convert(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, narrow_row);
}

const tw_fault_set tw_fault_set_to_bf16 = {
    {.name = "to_bf16",
     .op = &tw_op_convert,
     .types = TW_TYPE(TW_F32),
     .where = "out_type=bf16",
     .validate = tw_validate_rows,
     .run = run_convert},
    {truncates, truncates_tail, half_up, rounds_nan},
};

static float32x4_t dot(const uint16_t *values, const uint16_t *weights, size_t depth,
                       float32x4_t sums) {
    for (size_t k = 0; k < depth; k += 4) {
        const size_t count = tw_least(4, depth - k);
        sums = vfmaq_f32(sums, read_bf16(values + k, count), read_bf16(weights + k, count));
    }
    return vdupq_n_f32(vaddvq_f32(sums));
}

static void run_product(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_fault fault = tw_fault_of(plan);
    const uint16_t *input = buffers->inputs[0];
    const uint16_t *weights = buffers->inputs[1];
    const uint16_t *bias = buffers->inputs[2];
    const size_t depth = plan->problem.inputs[0].shape[1];
    const size_t terms = fault == whole_pairs ? depth / 2 * 2 : depth;
    float *out = buffers->outputs[0];
    for (size_t m = 0; m < window->end[0]; m++) {
        for (size_t n = 0; n < window->end[1]; n++) {
            const float32x4_t start = bias != NULL ? read_bf16(bias + n, 1) : vdupq_n_f32(0);
            float32x4_t y = dot(input + m * depth, weights + n * depth, terms, start);
            y = tw_clamp_lanes(y, plan->problem.params.fully_connected.clamp, 1);
            tw_write_f32(out++, fault == narrows_result ? widen(narrow(y, NULL)) : y, 1);
        }
    }
}

const tw_fault_set tw_fault_set_fully_connected_bf16 = {
    {.name = "fully_connected_bf16",
     .op = &tw_op_fully_connected,
     .types = TW_TYPE(TW_BF16),
     .limits = TW_SIMPLE,
     .where = "out_type=f32",
     .run = run_product},
    {narrows_result, whole_pairs},
};
