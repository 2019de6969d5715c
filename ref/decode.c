// Stored values to real numbers. Every decoder is exact.
#include "codec.h"

#include <math.h>

static double stored_integer(tw_type type, const void *data, size_t index) {
    const bool is_signed = tw_type_min(type) < 0;
    switch (tw_type_size(type)) {
    case 1:
        return is_signed ? ((const int8_t *)data)[index] : ((const uint8_t *)data)[index];
    case 2:
        return is_signed ? ((const int16_t *)data)[index] : ((const uint16_t *)data)[index];
    default:
        return ((const int32_t *)data)[index];
    }
}

static double stored_float(tw_type type, const void *data, size_t index) {
    return tw_type_size(type) == sizeof(float)
               ? ((const float *)data)[index]
               : tw_ref_float_value(type, ((const uint16_t *)data)[index]);
}

// The number of consecutive elements that share a scale.
static size_t channel_size(const tw_tensor *tensor) {
    const size_t count = tw_tensor_count(tensor);
    return tensor->quantization.channel_scales != NULL && count > 0 ? count / tensor->shape[0]
                                                                    : count;
}

static void decode_run(const tw_tensor *tensor, size_t channel, const void *data, size_t first,
                       double *reals, size_t count) {
    const tw_type type = tensor->type;
    const bool quantized = tw_type_is_quantized(type);
    const double scale = quantized ? tw_ref_channel_scale(tensor, channel) : 1;
    const double zero_point = quantized ? tensor->quantization.zero_point : 0;
    for (size_t i = 0; i < count; i++) {
        reals[i] = tw_type_is_float(type)
                       ? stored_float(type, data, first + i)
                       : scale * (stored_integer(type, data, first + i) - zero_point);
    }
}

void tw_ref_decode_all(const tw_tensor *tensor, const void *data, double *reals, size_t count) {
    const size_t run = channel_size(tensor);
    for (size_t channel = 0, first = 0; first < count; channel++, first += run) {
        decode_run(tensor, channel, data, first, reals + first, run);
    }
}

double tw_ref_decode(const tw_tensor *tensor, const void *data, size_t index) {
    double real = 0;
    decode_run(tensor, tw_ref_channel_of(tensor, index), data, index, &real, 1);
    return real;
}

void tw_ref_flush_subnormals(tw_type type, double *reals, size_t count) {
    const double least_normal = tw_ref_least_normal(type);
    for (size_t i = 0; i < count; i++) {
        if (fabs(reals[i]) < least_normal) {
            reals[i] = copysign(0, reals[i]);
        }
    }
}
