// A decoder and an encoder per kind of type, between stored values and real numbers.
#pragma once

#include <twincheck/ref.h>

// `count` is that of the whole tensor. Weights may have a scale per channel.
void tw_ref_decode_all(const tw_tensor *tensor, const void *data, double *reals, size_t count);
void tw_ref_encode_all(const tw_tensor *tensor, const double *reals, void *data, size_t count);

// Replaces the values that are subnormal in `type` by a zero of their sign.
void tw_ref_flush_subnormals(tw_type type, double *reals, size_t count);

// The scale of index `channel` of axis 0.
static inline float tw_ref_channel_scale(const tw_tensor *tensor, size_t channel) {
    const tw_quantization *quantization = &tensor->quantization;
    return quantization->channel_scales != NULL ? quantization->channel_scales[channel]
                                                : quantization->scale;
}

// The index on axis 0 of an element, if the tensor has a scale per channel; otherwise 0.
static inline size_t tw_ref_channel_of(const tw_tensor *tensor, size_t index) {
    const size_t count = tensor->quantization.channel_scales != NULL ? tw_tensor_count(tensor) : 0;
    return count > 0 ? index * tensor->shape[0] / count : 0;
}
