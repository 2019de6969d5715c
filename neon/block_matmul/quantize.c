// Quantizes activations to 8 bits. With u = 2^-24, x / s is off by at most 3u, and s by 2u.
#include "steps.h"

#include "common/lanes.h"

#include <float.h>

// The next granule of `count` activations. Lanes past the last are 0.
TW_INLINE float32x4x4_t load_granule(const float *x, size_t count) {
    static const uint32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    float32x4x4_t granule = vld1q_f32_x4(x);
    if (count < TW_GRANULE) {
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const uint32x4_t is_term =
                vcltq_u32(vld1q_u32(lanes + 4 * i), vdupq_n_u32((uint32_t)count));
            granule.val[i] = vbslq_f32(is_term, granule.val[i], vdupq_n_f32(0));
        }
    }
    return granule;
}

static tw_extent widen_extent(tw_extent extent, const float *x, size_t count) {
    float32x4_t low = vdupq_n_f32(extent.low);
    float32x4_t high = vdupq_n_f32(extent.high);
    for (size_t k = 0; k < count; k += TW_GRANULE) {
        const float32x4x4_t granule = load_granule(x + k, count - k);
        const float32x4_t *v = granule.val;
        low = vminq_f32(low, vminq_f32(vminq_f32(v[0], v[1]), vminq_f32(v[2], v[3])));
        high = vmaxq_f32(high, vmaxq_f32(vmaxq_f32(v[0], v[1]), vmaxq_f32(v[2], v[3])));
    }
    return (tw_extent){vminvq_f32(low), vmaxvq_f32(high)};
}

tw_extent tw_measure_tensor(const tw_plan *plan, const tw_buffers *buffers) {
    const size_t *shape = plan->problem.inputs[TW_BLOCK_ACTIVATIONS].shape;
    tw_extent extent = {0, 0};
    for (size_t row = 0; row < shape[0]; row++) {
        tw_stage_row(plan, buffers, row, buffers->scratch);
        extent = widen_extent(extent, buffers->scratch, shape[1]);
    }
    return extent;
}

typedef struct quantizer {
    float scale, inverse;
    int16_t zero_point;
} quantizer;

// A block whose scale would be subnormal becomes zeros.
static quantizer quantizer_for(const tw_block_matmul_params *params, tw_extent extent) {
    const bool is_symmetric = params->dynamic == TW_DYNAMIC_SYMMETRIC;
    const float larger = extent.high > -extent.low ? extent.high : -extent.low;
    const float span = is_symmetric ? larger : extent.high - extent.low;
    const float steps = is_symmetric ? INT8_MAX : UINT8_MAX;
    if (!(span >= steps * FLT_MIN && span <= FLT_MAX)) {
        return (quantizer){.scale = span - span}; // NaN if the span is not finite
    }
    const float scale = span / steps;
    const float inverse = steps / span;
    return (quantizer){
        .scale = params->dynamic_scales == TW_F16 ? (float)(__fp16)scale : scale,
        .inverse = inverse,
        .zero_point = (int16_t)(is_symmetric ? 0 : vcvtns_s32_f32(INT8_MIN - extent.low * inverse)),
    };
}

// Returns the sum of q - z.
static int32_t quantize_segment(const float *x, size_t count, quantizer with, int8_t *to,
                                size_t half_step) {
    const int16x8_t zero_point = vdupq_n_s16(with.zero_point);
    int32x4_t sums = vdupq_n_s32(0);
    for (size_t k = 0; k < count; k += TW_GRANULE, to += TW_TILE_GRANULE_BYTES) {
        const float32x4x4_t granule = load_granule(x + k, count - k);
        TW_UNROLLED
        for (size_t half = 0; half < 2; half++) {
            const int16x8_t steps =
                tw_round_steps(vmulq_n_f32(granule.val[2 * half], with.inverse),
                               vmulq_n_f32(granule.val[2 * half + 1], with.inverse));
            const int8x8_t q = vqmovn_s16(vqaddq_s16(steps, zero_point));
            vst1_s8(to + half * half_step, q);
            sums = vpadalq_s16(sums, vsubw_s8(zero_point, q));
        }
    }
    return -vaddvq_s32(sums);
}

void tw_quantize_row(const tw_plan *plan, const float *x, tw_extent of_tensor, char *tile,
                     size_t row) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_block_layer *layer = tw_plan_state(plan);
    quantizer with = {0};
    for (size_t k = 0, length = 0; k < layer->depth; k += length) {
        if (k % layer->dynamic_block == 0) {
            const size_t count = tw_smaller(layer->dynamic_block, layer->depth - k);
            with = quantizer_for(params, params->dynamic_block == TW_WHOLE_TENSOR
                                             ? of_tensor
                                             : widen_extent((tw_extent){0, 0}, x + k, count));
        }
        length = tw_segment_length(layer, k);
        tw_segment_header *header = (tw_segment_header *)tile;
        const int32_t sum = quantize_segment(x + k, length, with,
                                             (int8_t *)(header + 1) + row * layer->method->row_step,
                                             layer->method->half_step);
        header->scales[row] = with.scale;
        header->minus_zero_points[row] = -with.zero_point;
        header->flip_corrections[row] = TW_FLIPPED_BIT * sum;
        header->totals[row] = with.scale * (float)sum;
        header->granules = (uint32_t)tw_count_granules(length);
        header->ends_chunk = (k + length) % TW_INTEGER_CHUNK == 0 || k + length == layer->depth;
        tile += sizeof *header + (size_t)header->granules * TW_TILE_GRANULE_BYTES;
    }
}
