// Stored values to real numbers. Every decoder is exact.
#include "codec.h"

#include <float.h>
#include <math.h>

typedef struct affine {
    double scale;
    int32_t zero_point;
} affine;

typedef void decoder(const void *data, affine map, double *reals, size_t count);

static void decode_f32(const void *data, affine map, double *reals, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        reals[i] = ((const float *)data)[i];
    }
}

static void decode_f16(const void *data, affine map, double *reals, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        reals[i] = tw_ref_half_to_double(((const uint16_t *)data)[i]);
    }
}

static void decode_qu8(const void *data, affine map, double *reals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        reals[i] = map.scale * (((const uint8_t *)data)[i] - map.zero_point);
    }
}

static void decode_qs8(const void *data, affine map, double *reals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        reals[i] = map.scale * (((const int8_t *)data)[i] - map.zero_point);
    }
}

static void decode_qs16(const void *data, affine map, double *reals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        reals[i] = map.scale * ((const int16_t *)data)[i];
    }
}

static void decode_s32(const void *data, affine map, double *reals, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        reals[i] = ((const int32_t *)data)[i];
    }
}

static decoder *const decoders[TW_TYPE_COUNT] = {
    [TW_F32] = decode_f32, [TW_F16] = decode_f16,   [TW_QU8] = decode_qu8,
    [TW_QS8] = decode_qs8, [TW_QS16] = decode_qs16, [TW_S32] = decode_s32,
};

// The number of consecutive elements that share a scale.
static size_t channel_size(const tw_tensor *tensor) {
    const size_t count = tw_tensor_count(tensor);
    return tensor->quantization.channel_scales != NULL && count > 0 ? count / tensor->shape[0]
                                                                    : count;
}

static void decode_run(const tw_tensor *tensor, size_t channel, const void *data, size_t first,
                       double *reals, size_t count) {
    const affine map = {tw_ref_channel_scale(tensor, channel), tensor->quantization.zero_point};
    decoders[tensor->type]((const char *)data + first * tw_type_size(tensor->type), map, reals,
                           count);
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

double tw_ref_least_normal(tw_type type) {
    return type == TW_F32 ? FLT_MIN : type == TW_F16 ? 0x1p-14 : 0;
}

void tw_ref_flush_subnormals(tw_type type, double *reals, size_t count) {
    const double least_normal = tw_ref_least_normal(type);
    for (size_t i = 0; i < count; i++) {
        if (fabs(reals[i]) < least_normal) {
            reals[i] = copysign(0, reals[i]);
        }
    }
}
