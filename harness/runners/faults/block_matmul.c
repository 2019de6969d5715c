// block_matmul in f32 on dense tensors, with signed weights and a scale for each row of
// activations.
#include "rows.h"
#include "vectors.h"

#include <float.h>

static const char nibbles_exchanged[] = "packing.nibbles_exchanged";
static const char odd_nibble_lost[] = "tail_dropped.odd_nibble";
static const char stale_scale[] = "qparams_mixed.stale_scale_in_short_block";
static const char first_super_scale[] = "qparams_mixed.first_super_scale";
static const char unsigned_scale[] = "qparams_mixed.scale_without_sign";
static const char row_sum_missing[] = "qparams_mixed.row_sum_missing";
static const char sum_in_16_bits[] = "int_accumulator.16_bit_lanes";
static const char divides_zeros[] = "float_extremes.row_of_zeros";
static const char range_without_zero[] = "max_seed_inf.range_without_zero";
static const char truncates[] = "truncation.activations";

static bool in_nibbles(const tw_plan *plan) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    return params->weights == TW_WEIGHTS_S4;
}

// Scratch holds a row of quantized activations, then a row of weights, one to a byte.
static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    const size_t *shape = plan->problem.inputs[TW_BLOCK_INTEGERS].shape;
    plan->packed_size = in_nibbles(plan) ? shape[0] * ((shape[1] + 1) / 2) : 0;
    plan->scratch_size = 2 * shape[1] + 1;
    return tw_ok();
}

static tw_status pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)state;
    const size_t *shape = plan->problem.inputs[TW_BLOCK_INTEGERS].shape;
    const uint8_t *from = buffers->inputs[TW_BLOCK_INTEGERS];
    uint8_t *to = buffers->packed;
    for (size_t n = 0; in_nibbles(plan) && n < shape[0]; n++, from += shape[1]) {
        for (size_t k = 0; k < shape[1]; k += 2) {
            const uint8_t alone = tw_fault_of(plan) == odd_nibble_lost ? 0 : from[k] & 15;
            *to++ = k + 1 < shape[1] ? (uint8_t)(from[k + 1] << 4 | (from[k] & 15)) : alone;
        }
    }
    return tw_ok();
}

static const int8_t *weights_of(const tw_plan *plan, const tw_buffers *buffers, size_t n) {
    const size_t depth = plan->problem.inputs[TW_BLOCK_INTEGERS].shape[1];
    if (!in_nibbles(plan)) {
        return (const int8_t *)buffers->inputs[TW_BLOCK_INTEGERS] + n * depth;
    }
    const size_t bytes = (depth + 1) / 2;
    const bool exchanges = tw_fault_of(plan) == nibbles_exchanged;
    int8_t *weights = (int8_t *)buffers->scratch + depth;
    for (size_t i = 0; i < bytes; i += 8) {
        const size_t count = tw_least(8, bytes - i);
        const int8x16_t packed = vreinterpretq_s8_u8(
            tw_read_bytes((const char *)buffers->packed + n * bytes + i, count));
        const int8x16_t low = vshrq_n_s8(vshlq_n_s8(packed, 4), 4);
        const int8x16_t high = vshrq_n_s8(packed, 4);
        tw_write_bytes(weights + 2 * i,
                       vreinterpretq_u8_s8(exchanges ? vzip1q_s8(high, low) : vzip1q_s8(low, high)),
                       2 * count);
    }
    return weights;
}

typedef struct quantized_row {
    const int8_t *q;
    float scale;
    int32_t zero_point;
} quantized_row;

static quantized_row quantize(const tw_plan *plan, const float *x, size_t depth, int8_t *q) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_fault fault = tw_fault_of(plan);
    float low = fault == range_without_zero && depth > 0 ? INFINITY : 0;
    float high = -low;
    for (size_t k = 0; k < depth; k++) {
        low = fminf(low, x[k]);
        high = fmaxf(high, x[k]);
    }
    const bool is_symmetric = params->dynamic == TW_DYNAMIC_SYMMETRIC;
    const float span = is_symmetric ? fmaxf(-low, high) : high - low;
    const float inverse = (is_symmetric ? 127.0F : 255.0F) / span;
    const float scale = fault == divides_zeros ? span / (span * inverse) : 1 / inverse;
    const int32_t zero_point =
        is_symmetric || !(inverse <= FLT_MAX) ? 0 : vcvtns_s32_f32(-128 - low * inverse);
    for (size_t k = 0; k < depth; k += 4) {
        const size_t count = tw_least(4, depth - k);
        const float32x4_t steps = vmulq_n_f32(tw_read_f32(x + k, count), inverse);
        const int32x4_t whole = fault == truncates ? vcvtq_s32_f32(steps) : vcvtnq_s32_f32(steps);
        tw_write_stored(TW_QS8, q + k, vqaddq_s32(whole, vdupq_n_s32(zero_point)), count);
    }
    return (quantized_row){q, scale, zero_point};
}

// The sum of (q - z) * weight over one block.
static int64_t dot(const int8_t *q, const int8_t *weights, size_t length, int32_t zero_point,
                   tw_fault fault) {
    int16x8_t narrow = vdupq_n_s16(0);
    int64_t sum = 0;
    int64_t weight_sum = 0;
    for (size_t k = 0; k < length; k += 16) {
        const size_t count = tw_least(16, length - k);
        const int8x16_t x = vreinterpretq_s8_u8(tw_read_bytes(q + k, count));
        const int8x16_t w = vreinterpretq_s8_u8(tw_read_bytes(weights + k, count));
        const int16x8_t first = vmull_s8(vget_low_s8(x), vget_low_s8(w));
        narrow = vmlal_high_s8(vmlal_s8(narrow, vget_low_s8(x), vget_low_s8(w)), x, w);
        sum += vaddlvq_s16(first) + vaddlvq_s16(vmull_high_s8(x, w));
        weight_sum += fault == row_sum_missing ? 0 : vaddlvq_s8(w);
    }
    return (fault == sum_in_16_bits ? vaddlvq_s16(narrow) : sum) - zero_point * weight_sum;
}

// Two-level scales are taken apart into their levels, as a kernel for ggml's K formats would.
static float scale_of(const tw_plan *plan, const tw_buffers *buffers, size_t n, size_t block) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_fault fault = tw_fault_of(plan);
    const tw_tensor *inputs = plan->problem.inputs;
    const float *scales = tw_input_data(buffers, TW_BLOCK_SCALES);
    const float scale = scales[n * inputs[TW_BLOCK_SCALES].shape[1] + block];
    if (params->sub_scales == TW_ONE_LEVEL) {
        return fault == unsigned_scale ? fabsf(scale) : scale;
    }
    const __fp16 *supers = tw_input_data(buffers, TW_BLOCK_SUPER_SCALES);
    supers += 2 * n * inputs[TW_BLOCK_SUPER_SCALES].shape[1];
    const float super = supers[2 * (block * params->block / params->super_block)];
    const int8_t sub_scale = (int8_t)(super != 0 ? scale / super : 0);
    return (float)sub_scale * (fault == first_super_scale ? (float)supers[0] : super);
}

static float weigh(const tw_plan *plan, const tw_buffers *buffers, quantized_row row, size_t n) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_fault fault = tw_fault_of(plan);
    const size_t depth = plan->problem.inputs[TW_BLOCK_INTEGERS].shape[1];
    const size_t block = params->block != TW_WHOLE_ROW ? params->block : depth;
    const int8_t *weights = weights_of(plan, buffers, n);
    const float *bias = buffers->inputs[TW_BLOCK_BIAS];
    float sum = bias != NULL ? bias[n] : 0;
    for (size_t k = 0; k < depth; k += block) {
        const size_t length = tw_least(block, depth - k);
        const bool is_stale = fault == stale_scale && length < block && k > 0;
        sum += row.scale * scale_of(plan, buffers, n, k / block - is_stale) *
               (float)dot(row.q + k, weights + k, length, row.zero_point, fault);
    }
    return sum;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t depth = plan->problem.inputs[TW_BLOCK_ACTIVATIONS].shape[1];
    float *out = buffers->outputs[0];
    for (size_t m = 0; m < window->end[0]; m++) {
        const quantized_row row =
            quantize(plan, (const float *)buffers->inputs[0] + m * depth, depth, buffers->scratch);
        for (size_t n = 0; n < window->end[1]; n++) {
            const float32x4_t sum = vdupq_n_f32(weigh(plan, buffers, row, n));
            tw_write_f32(out++, tw_clamp_lanes(sum, params->clamp, 1), 1);
        }
    }
}

const tw_fault_set tw_fault_set_block_matmul = {
    {.name = "block_matmul_f32",
     .op = &tw_op_block_matmul,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .where = "weights=s4|s8 offsets=no dynamic=symmetric|asymmetric dynamic_block=row "
              "dynamic_scales=f32",
     .configure = configure,
     .prepare = pack,
     .run = run},
    {nibbles_exchanged, odd_nibble_lost, stale_scale, first_super_scale, unsigned_scale,
     row_sum_missing, sum_in_16_bits, divides_zeros, range_without_zero, truncates},
};
