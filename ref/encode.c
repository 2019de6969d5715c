// Real numbers to stored values: one rounding, to nearest with ties to even.
#include "codec.h"

#include <math.h>

typedef void encoder(const double *reals, tw_quantization map, void *data, size_t count);

// Saturates before it casts, since machines disagree on casts that are out of range.
static inline int32_t quantize(double real, double scale, int32_t zero_point, double lowest,
                               double highest) {
    if (isnan(real)) {
        return zero_point;
    }
    const double rounded = rint(real / scale) + zero_point;
    const double raised = rounded > lowest ? rounded : lowest;
    return (int32_t)(raised < highest ? raised : highest);
}

static void encode_f32(const double *reals, tw_quantization map, void *data, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        ((float *)data)[i] = isnan(reals[i]) ? NAN : (float)reals[i];
    }
}

static void encode_f16(const double *reals, tw_quantization map, void *data, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        ((uint16_t *)data)[i] = tw_ref_double_to_half(reals[i]);
    }
}

static void encode_qu8(const double *reals, tw_quantization map, void *data, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)data)[i] = (uint8_t)quantize(reals[i], map.scale, map.zero_point, 0, UINT8_MAX);
    }
}

static void encode_qs8(const double *reals, tw_quantization map, void *data, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((int8_t *)data)[i] =
            (int8_t)quantize(reals[i], map.scale, map.zero_point, INT8_MIN, INT8_MAX);
    }
}

static void encode_qs16(const double *reals, tw_quantization map, void *data, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((int16_t *)data)[i] = (int16_t)quantize(reals[i], map.scale, 0, INT16_MIN, INT16_MAX);
    }
}

static void encode_s32(const double *reals, tw_quantization map, void *data, size_t count) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        ((int32_t *)data)[i] = quantize(reals[i], 1, 0, INT32_MIN, INT32_MAX);
    }
}

static encoder *const encoders[TW_TYPE_COUNT] = {
    [TW_F32] = encode_f32, [TW_F16] = encode_f16,   [TW_QU8] = encode_qu8,
    [TW_QS8] = encode_qs8, [TW_QS16] = encode_qs16, [TW_S32] = encode_s32,
};

void tw_ref_encode_all(const tw_tensor *tensor, const double *reals, void *data, size_t count) {
    encoders[tensor->type](reals, tensor->quantization, data, count);
}

void tw_ref_encode(const tw_tensor *tensor, double real, void *data, size_t index) {
    tw_quantization map = tensor->quantization;
    map.scale = tw_ref_channel_scale(tensor, tw_ref_channel_of(tensor, index));
    encoders[tensor->type](&real, map, (char *)data + index * tw_type_size(tensor->type), 1);
}
