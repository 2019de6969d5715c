// Average pooling in qu8, with its sums in scratch, and L2 pooling in qs16.
#include "pooling.h"

static const char sums_in_16_bits[] = "int_accumulator.16_bit_sum";
static const char zero_point_per_cell[] = "pad_not_zero_point.subtracted_for_padding";
static const char divides_each_tap[] = "truncation.each_tap_divided";
static const char clears_whole_vectors[] = "dirty_state.scratch_partly_cleared";
static const char input_scale[] = "qparams_mixed.input_scale";
static const char reciprocal_in_16_bits[] = "requant_precision.16_bit_reciprocal";
static const char squares_in_32_bits[] = "int_accumulator.32_bit_squares";
static const char widens_late[] = "int_accumulator.widened_a_tap_late";

static tw_status configure_average(tw_plan *plan, void *state) {
    const size_t taps =
        tw_pool2d_slide(&plan->problem, TW_Y).window * tw_pool2d_slide(&plan->problem, TW_X).window;
    plan->scratch_size = sizeof(int32x4_t);
    return taps <= INT32_MAX / UINT8_MAX ? tw_configure_pooling(plan, state)
                                         : tw_decline("the sum of a window must fit 32 bits");
}

static int32x4_t sum_steps(const tw_pixel *pixel) {
    const tw_fault fault = pixel->fault;
    const int32_t divisor = (int32_t)tw_divisor(pixel);
    uint32_t *sums = pixel->scratch;
    memset(sums, 0, sizeof(uint32_t) * (fault == clears_whole_vectors ? pixel->lanes / 4 * 4 : 4));
    // 257 bytes are the most whose sum fits 16 bits.
    const size_t block = fault == sums_in_16_bits ? pixel->taps : fault == widens_late ? 258 : 257;
    for (size_t first = 0; first < pixel->taps; first += block) {
        uint16x4_t partial = vdup_n_u16(0);
        for (size_t tap = first; tap < tw_least(first + block, pixel->taps); tap++) {
            int32x4_t x = tw_read_stored(TW_QU8, tw_tap(pixel, tap), pixel->lanes);
            x = fault == divides_each_tap ? x / divisor * divisor : x;
            partial = vadd_u16(partial, vqmovun_s32(x));
        }
        vst1q_u32(sums, vaddw_u16(vld1q_u32(sums), partial));
    }
    const size_t cells =
        fault == zero_point_per_cell && pixel->taps > 0 ? (size_t)divisor : pixel->taps;
    const size_t offset = cells * (size_t)pixel->problem->inputs[0].quantization.zero_point;
    return vreinterpretq_s32_u32(vsubq_u32(vld1q_u32(sums), vdupq_n_u32((uint32_t)offset)));
}

static void write_scaled(const tw_pixel *pixel, float32x4_t x, double factor) {
    const tw_tensor *output = &pixel->problem->outputs[0];
    const float from = pixel->problem->inputs[0].quantization.scale;
    const float to = pixel->fault == input_scale ? from : output->quantization.scale;
    x = tw_clamp_lanes(vmulq_n_f32(x, (float)(factor * from / to)), pixel->params->clamp, to);
    tw_write_steps(output, pixel->out, x, pixel->lanes);
}

static void average(const tw_pixel *pixel) {
    double reciprocal = 1 / (double)tw_divisor(pixel);
    if (pixel->fault == reciprocal_in_16_bits) {
        reciprocal = rint(reciprocal * 0x1p16) * 0x1p-16;
    }
    write_scaled(pixel, vcvtq_f32_s32(sum_steps(pixel)), reciprocal);
}

static void l2(const tw_pixel *pixel) {
    uint64x2_t low = vdupq_n_u64(0);
    uint64x2_t high = low;
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        const int32x4_t x = tw_read_stored(TW_QS16, tw_tap(pixel, tap), pixel->lanes);
        const uint32x4_t square = vreinterpretq_u32_s32(vmulq_s32(x, x));
        low = vaddw_u32(low, vget_low_u32(square));
        high = vaddw_high_u32(high, square);
    }
    const float32x4_t sum =
        pixel->fault == squares_in_32_bits
            ? vcvtq_f32_u32(vmovn_high_u64(vmovn_u64(low), high))
            : vcvt_high_f32_f64(vcvt_f32_f64(vcvtq_f64_u64(low)), vcvtq_f64_u64(high));
    write_scaled(pixel, vsqrtq_f32(sum), 1 / sqrt((double)tw_divisor(pixel)));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_pixel(plan, buffers, window, plan->problem.inputs[0].type == TW_QU8 ? average : l2);
}

const tw_fault_set tw_fault_set_avg_qu8 = {
    {.name = "avg_qu8",
     .op = &tw_op_pool2d,
     .types = TW_TYPE(TW_QU8),
     .where = "mode=avg layout=nhwc",
     .validate = tw_validate_rows,
     .configure = configure_average,
     .run = run},
    {sums_in_16_bits, widens_late, zero_point_per_cell, divides_each_tap, clears_whole_vectors,
     input_scale, reciprocal_in_16_bits},
};

const tw_fault_set tw_fault_set_l2_qs16 = {
    {.name = "l2_qs16",
     TW_POOLING_KERNEL,
     .types = TW_TYPE(TW_QS16),
     .where = "mode=l2 layout=nhwc",
     .run = run},
    {squares_in_32_bits},
};
