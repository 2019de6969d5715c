// The epilogue of every variant: turns sums into output elements.
#include "layer.h"

#include "common/group.h"

#include <math.h>

TW_INLINE void encode_floats(tw_type type, tw_results at) {
    const float32x4_t lowest = vdupq_n_f32(at.lowest);
    const float32x4_t highest = vdupq_n_f32(at.highest);
    const char *sums = at.sums;
    do {
        float32x4x4_t x = vld1q_f32_x4((const float *)tw_take(&sums, TW_PANEL_BYTES));
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            x.val[i] = vminq_f32(vmaxq_f32(x.val[i], lowest), highest);
        }
        tw_store8(type, at.to, (float32x4x2_t){{x.val[0], x.val[1]}}, vdupq_n_s16(0));
        tw_store8(type, at.to + 8 * tw_type_size(type), (float32x4x2_t){{x.val[2], x.val[3]}},
                  vdupq_n_s16(0));
        at.to += at.step;
    } while (--at.pixels > 0);
}

TW_INLINE uint8x16_t repeat_limit(tw_type type, float limit) {
    const int16_t stored = (int16_t)limit;
    return type == TW_QS16 ? vreinterpretq_u8_s16(vdupq_n_s16(stored))
                           : vdupq_n_u8((uint8_t)stored);
}

// Narrowing saturates, so a clamp to the type's own range takes no instruction.
TW_INLINE void requantize(tw_type type, tw_results at, bool clamps) {
    const float32x4x4_t multipliers = vld1q_f32_x4(at.multipliers);
    const tw_encoding in = {vdupq_n_s16((int16_t)at.zero_point), repeat_limit(type, at.lowest),
                            repeat_limit(type, at.highest)};
    const char *sums = at.sums;
    do {
        const int32x4x4_t x = vld1q_s32_x4((const int32_t *)tw_take(&sums, TW_PANEL_BYTES));
        float32x4_t steps[4];
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            steps[i] = vmulq_f32(vcvtq_f32_s32(x.val[i]), multipliers.val[i]);
        }
        const int16x8_t low = tw_round_steps(steps[0], steps[1]);
        const int16x8_t high = tw_round_steps(steps[2], steps[3]);
        if (clamps) {
            tw_store_clamped_steps(type, at.to, low, high, in);
        } else {
            vst1q_u8((uint8_t *)at.to, tw_narrow_group_steps(type, low, high, in.zero_point));
        }
        at.to += at.step;
    } while (--at.pixels > 0);
}

static void encode_f32(const tw_results *results) {
    encode_floats(TW_F32, *results);
}

static void encode_f16(const tw_results *results) {
    encode_floats(TW_F16, *results);
}

static void encode_bf16(const tw_results *results) {
    encode_floats(TW_BF16, *results);
}

static void encode_qs16(const tw_results *results) {
    requantize(TW_QS16, *results, true);
}

static void encode_qs8(const tw_results *results) {
    requantize(TW_QS8, *results, false);
}

static void encode_qu8(const tw_results *results) {
    requantize(TW_QU8, *results, false);
}

static void encode_clamped_qs8(const tw_results *results) {
    requantize(TW_QS8, *results, true);
}

static void encode_clamped_qu8(const tw_results *results) {
    requantize(TW_QU8, *results, true);
}

tw_encode *tw_choose_encode(const tw_layer *layer, tw_type output) {
    static tw_encode *const by_type[TW_TYPE_COUNT] = {
        [TW_F32] = encode_f32,   [TW_F16] = encode_f16,         [TW_BF16] = encode_bf16,
        [TW_QS16] = encode_qs16, [TW_QS8] = encode_clamped_qs8, [TW_QU8] = encode_clamped_qu8};
    if (layer->output_size == 1 && layer->highest - layer->lowest == UINT8_MAX) {
        return output == TW_QS8 ? encode_qs8 : encode_qu8;
    }
    return layer->method->encode_halves != NULL ? layer->method->encode_halves : by_type[output];
}

// The rare case of sums that need more than 32 bits: replaces each by its whole steps.
static void scale_totals(int32_t *sums, const int64_t *totals, const int64_t *offsets,
                         const float *multipliers, size_t pixels) {
    const double limit = 0x1p20; // past every type's range
    for (size_t i = 0; i < pixels * TW_PANEL; i++) {
        const int64_t total = sums[i] + offsets[i % TW_PANEL] + (totals != NULL ? totals[i] : 0);
        const double steps = (double)total * multipliers[i % TW_PANEL];
        sums[i] = (int32_t)rint(fmin(fmax(steps, -limit), limit));
    }
}

void tw_finish(const tw_layer *layer, const char *packed, void *sums, const int64_t *totals,
               const tw_target *target) {
    static const float ones[TW_PANEL] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    // A panel that is cut short or has gaps is encoded over its own sums, then copied.
    const bool is_direct = tw_takes_whole_panels(layer, target);
    char *output = tw_target_start(layer, target);
    tw_results results = {
        .sums = sums,
        .to = is_direct ? output : sums,
        .step = is_direct ? target->step : TW_PANEL_BYTES,
        .pixels = target->pixels,
        .zero_point = layer->output_zero,
        .lowest = layer->lowest,
        .highest = layer->highest,
        .are_split = layer->filter == NULL,
    };
    if (tw_type_is_quantized(layer->type)) {
        const size_t first = target->channel - target->lane;
        results.multipliers = (const float *)(packed + layer->multipliers) + first;
        if (packed[layer->has_offsets]) {
            scale_totals(sums, totals, (const int64_t *)(packed + layer->offsets) + first,
                         results.multipliers, target->pixels);
            results.multipliers = ones;
        }
    }
    layer->encode(&results);
    if (!is_direct) {
        tw_copy_pixels(output, (tw_steps){target->step, layer->output_step},
                       results.to + target->lane * layer->output_size,
                       (tw_steps){TW_PANEL_BYTES, layer->output_size}, target->pixels,
                       target->channels, layer->output_size);
    }
}
