// convert from f32 to qu8 or qs8, with ties to even.
#include "rows.h"
#include "vectors.h"

static const char narrows_without_saturating[] = "saturation.narrowing_wraps";
static const char tail_unclamped[] = "saturation.tail_unclamped";
static const char signed_up_to_255[] = "saturation.signed_up_to_255";
static const char zero_point_wraps[] = "saturation.zero_point_wraps";
static const char ties_away[] = "tie_rule.away";
static const char ties_up[] = "tie_rule.half_added";
static const char tail_ties_away[] = "tie_rule.away_in_tail";
static const char truncates[] = "truncation.toward_zero";
static const char estimated_inverse[] = "approx_accuracy.estimated_inverse";

static int32x4_t round_steps(float32x4_t steps, bool in_tail, tw_fault fault) {
    if (fault == ties_away || (fault == tail_ties_away && in_tail)) {
        return vcvtaq_s32_f32(steps);
    }
    if (fault == ties_up) {
        return vcvtmq_s32_f32(vaddq_f32(steps, vdupq_n_f32(0.5F)));
    }
    return fault == truncates ? vcvtq_s32_f32(steps) : vcvtnq_s32_f32(steps);
}

static uint8x8_t narrow(int32x4_t stored, tw_type type, bool in_tail, tw_fault fault) {
    const int16x4_t half =
        fault == narrows_without_saturating ? vmovn_s32(stored) : vqmovn_s32(stored);
    int16x8_t wide = vcombine_s16(half, half);
    if (fault != tail_unclamped || !in_tail) {
        const int32_t highest = fault == signed_up_to_255 ? 255 : tw_type_max(type);
        wide = vmaxq_s16(wide, vdupq_n_s16((int16_t)tw_type_min(type)));
        wide = vminq_s16(wide, vdupq_n_s16((int16_t)highest));
    }
    return vreinterpret_u8_s8(vmovn_s16(wide));
}

static void quantize_row(const tw_row *row) {
    const tw_fault fault = row->fault;
    const tw_tensor *output = &row->plan->problem.outputs[0];
    const float scale = output->quantization.scale;
    const int32x4_t zero_point = vdupq_n_s32(output->quantization.zero_point);
    const float estimate = vrecpes_f32(scale);
    const float inverse =
        fault == estimated_inverse ? estimate * vrecpss_f32(scale, estimate) : 1 / scale;
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t x = tw_read_f32((const float *)row->in[0] + i, count);
        const int32x4_t steps = round_steps(vmulq_n_f32(x, inverse), count < 4, fault);
        const uint32x4_t wrapped =
            vaddq_u32(vreinterpretq_u32_s32(steps), vreinterpretq_u32_s32(zero_point));
        const int32x4_t stored = fault == zero_point_wraps ? vreinterpretq_s32_u32(wrapped)
                                                           : vqaddq_s32(steps, zero_point);
        const uint8x8_t bytes = narrow(stored, output->type, count < 4, fault);
        memcpy((uint8_t *)row->out + i, &bytes, count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, quantize_row);
}

const tw_fault_set tw_fault_set_quantize = {
    {.name = "quantize_f32",
     .op = &tw_op_convert,
     .types = TW_TYPE(TW_F32),
     .where = "out_type=qu8|qs8",
     .contract = {.ties = TW_TIES_EVEN},
     .validate = tw_validate_rows,
     .run = run},
    {narrows_without_saturating, tail_unclamped, signed_up_to_255, zero_point_wraps, ties_away,
     ties_up, tail_ties_away, truncates, estimated_inverse},
};
