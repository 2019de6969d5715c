// convert between 8-bit types in fixed point: strictly with a 31-bit multiplier, and loosely with
// a 15-bit one.
#include "rows.h"
#include "vectors.h"

static const char fifteen_bits[] = "requant_precision.15_bit_multiplier";
static const char rounds_twice[] = "requant_precision.rounds_twice";
static const char truncating_shift[] = "truncation.shift";
static const char truncates_one_pair[] = "truncation.unsigned_to_signed";
static const char truncates_tail[] = "truncation.in_tail";
static const char input_zero_point[] = "qparams_mixed.input_zero_point";
static const char same_scale_copies[] = "qparams_mixed.same_scale_copies";
static const char multiplier_wraps[] = "requant_precision.multiplier_wraps";
static const char shift_wraps[] = "requant_precision.shift_wraps";

// The ratio of the scales is multiplier * 2^(exponent - bits).
typedef struct ratio {
    int32_t multiplier;
    int exponent;
} ratio;

static ratio ratio_in_bits(const tw_plan *plan, int bits) {
    const double exact = (double)plan->problem.inputs[0].quantization.scale /
                         plan->problem.outputs[0].quantization.scale;
    ratio fixed;
    int64_t multiplier = llrint(ldexp(frexp(exact, &fixed.exponent), bits));
    if (multiplier >> bits != 0 && tw_fault_of(plan) != multiplier_wraps) {
        multiplier /= 2;
        fixed.exponent++;
    }
    fixed.multiplier = (int32_t)multiplier;
    return fixed;
}

static tw_status configure_q31(tw_plan *plan, void *state) {
    ratio *fixed = state;
    *fixed = ratio_in_bits(plan, 31);
    if (tw_fault_of(plan) == fifteen_bits) {
        *fixed = ratio_in_bits(plan, 15);
        fixed->multiplier <<= 16;
    }
    return tw_ok();
}

static tw_status configure_q15(tw_plan *plan, void *state) {
    *(ratio *)state = ratio_in_bits(plan, 15);
    return tw_ok();
}

static int32x4_t scale_q31(int32x4_t steps, const ratio *by, tw_fault fault) {
    if (fault == rounds_twice && by->exponent <= 0) {
        return vrshlq_s32(vqrdmulhq_n_s32(steps, by->multiplier), vdupq_n_s32(by->exponent));
    }
    const int64x2_t shift =
        vdupq_n_s64(fault == shift_wraps ? (by->exponent - 31) % 64 : by->exponent - 31);
    const int64x2_t low = vmull_n_s32(vget_low_s32(steps), by->multiplier);
    const int64x2_t high = vmull_high_n_s32(steps, by->multiplier);
    if (fault == truncating_shift) {
        return vqmovn_high_s64(vqmovn_s64(vqshlq_s64(low, shift)), vqshlq_s64(high, shift));
    }
    return vqmovn_high_s64(vqmovn_s64(vqrshlq_s64(low, shift)), vqrshlq_s64(high, shift));
}

static int32x4_t scale_q15(int32x4_t steps, const ratio *by, bool truncates) {
    const int32x4_t product = vmull_n_s16(vmovn_s32(steps), (int16_t)by->multiplier);
    const int32x4_t shift = vdupq_n_s32(by->exponent - 15);
    return truncates ? vqshlq_s32(product, shift) : vqrshlq_s32(product, shift);
}

static void requantize_row(const tw_row *row) {
    const tw_tensor *input = &row->plan->problem.inputs[0];
    const tw_tensor *output = &row->plan->problem.outputs[0];
    if (input->type == output->type && input->quantization.scale == output->quantization.scale &&
        (input->quantization.zero_point == output->quantization.zero_point ||
         row->fault == same_scale_copies)) {
        memmove(row->out, row->in[0], row->length);
        return;
    }
    const bool loose = row->plan->kernel->contract.tolerance == TW_LOOSE;
    const ratio *by = tw_plan_state(row->plan);
    const int32x4_t from = vdupq_n_s32(input->quantization.zero_point);
    const int32x4_t to =
        row->fault == input_zero_point ? from : vdupq_n_s32(output->quantization.zero_point);
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        int32x4_t x =
            vsubq_s32(tw_read_stored(input->type, (const char *)row->in[0] + i, count), from);
        const bool truncates =
            row->fault == truncating_shift || (row->fault == truncates_tail && count < 4) ||
            (row->fault == truncates_one_pair && input->type == TW_QU8 && output->type == TW_QS8);
        x = loose ? scale_q15(x, by, truncates) : scale_q31(x, by, row->fault);
        tw_write_stored(output->type, (char *)row->out + i, vqaddq_s32(x, to), count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, requantize_row);
}

#define REQUANTIZES                                                                                \
    .op = &tw_op_convert, .types = TW_BYTE_TYPES, .where = "out_type=qu8|qs8",                     \
    .state_size = sizeof(ratio), .validate = tw_validate_rows, .run = run

const tw_fault_set tw_fault_set_requantize = {
    {.name = "requantize_q31", REQUANTIZES, .configure = configure_q31},
    {fifteen_bits, shift_wraps, rounds_twice, truncating_shift, input_zero_point,
     same_scale_copies},
};

const tw_fault_set tw_fault_set_requantize_q15 = {
    {.name = "requantize_q15",
     REQUANTIZES,
     .contract = {.tolerance = TW_LOOSE},
     .configure = configure_q15},
    {multiplier_wraps, truncating_shift, truncates_one_pair, truncates_tail},
};
