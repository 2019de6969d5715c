// Turns f32 sums into output elements.
#include "layer.h"

#include "common/group.h"

TW_INLINE void encode_floats(tw_type type, const tw_layer *layer, const float *sums, char *to,
                             size_t step, size_t pixels) {
    const float32x4_t lowest = vdupq_n_f32(layer->lowest);
    const float32x4_t highest = vdupq_n_f32(layer->highest);
    do {
        float32x4x4_t x = vld1q_f32_x4(sums);
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            x.val[i] = vminq_f32(vmaxq_f32(x.val[i], lowest), highest);
        }
        tw_store8(type, to, (float32x4x2_t){{x.val[0], x.val[1]}}, vdupq_n_s16(0));
        tw_store8(type, to + 8 * tw_type_size(type), (float32x4x2_t){{x.val[2], x.val[3]}},
                  vdupq_n_s16(0));
        sums += TW_PANEL;
        to += step;
    } while (--pixels > 0);
}

TW_INLINE uint8x16_t repeat_limit(tw_type type, float limit) {
    const int16_t stored = (int16_t)limit;
    return type == TW_QS16 ? vreinterpretq_u8_s16(vdupq_n_s16(stored))
                           : vdupq_n_u8((uint8_t)stored);
}

// `scales` is `packed`, moved on to the first channel.
TW_INLINE void encode_quantized(tw_type type, const tw_layer *layer, const char *scales,
                                const float *sums, char *to, size_t step, size_t pixels) {
    const float32x4x4_t multipliers = vld1q_f32_x4((const float *)(scales + layer->multipliers));
    const float32x4x4_t offsets = vld1q_f32_x4((const float *)(scales + layer->offsets));
    const tw_encoding in = {vdupq_n_s16((int16_t)layer->output_zero),
                            repeat_limit(type, layer->lowest), repeat_limit(type, layer->highest)};
    do {
        const float32x4x4_t x = vld1q_f32_x4(sums);
        float32x4_t steps[4];
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            steps[i] = vfmaq_f32(offsets.val[i], x.val[i], multipliers.val[i]);
        }
        tw_store_clamped_steps(type, to, tw_round_steps(steps[0], steps[1]),
                               tw_round_steps(steps[2], steps[3]), in);
        sums += TW_PANEL;
        to += step;
    } while (--pixels > 0);
}

void tw_finish(const tw_layer *layer, const char *packed, float *sums, const tw_target *target) {
    char *output = target->pixel + target->channel * layer->output_step;
    const char *scales = packed + target->channel * sizeof(float);
    // A panel that is cut short or has gaps is encoded over its own sums, then copied.
    const bool direct = target->channels == TW_PANEL && layer->output_step == layer->output_size;
    char *to = direct ? output : (char *)sums;
    const size_t step = direct ? target->step : TW_PANEL_BYTES;
    if (layer->output_type == TW_F32) {
        encode_floats(TW_F32, layer, sums, to, step, target->pixels);
    } else if (layer->output_type == TW_QS8) {
        encode_quantized(TW_QS8, layer, scales, sums, to, step, target->pixels);
    } else if (layer->output_type == TW_QU8) {
        encode_quantized(TW_QU8, layer, scales, sums, to, step, target->pixels);
    } else if (layer->output_type == TW_F16) {
        encode_floats(TW_F16, layer, sums, to, step, target->pixels);
    } else if (layer->output_type == TW_BF16) {
        encode_floats(TW_BF16, layer, sums, to, step, target->pixels);
    } else {
        encode_quantized(TW_QS16, layer, scales, sums, to, step, target->pixels);
    }
    if (!direct) {
        tw_copy_pixels(output, (tw_steps){target->step, layer->output_step}, to,
                       (tw_steps){step, layer->output_size}, target->pixels, target->channels,
                       layer->output_size);
    }
}
