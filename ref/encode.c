// Real numbers to stored values: one rounding, to nearest with ties to even.
#include "codec.h"

#include <math.h>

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

static void store(void *data, size_t size, size_t index, uint32_t bits) {
    if (size == 1) {
        ((uint8_t *)data)[index] = (uint8_t)bits;
    } else if (size == 2) {
        ((uint16_t *)data)[index] = (uint16_t)bits;
    } else {
        ((uint32_t *)data)[index] = bits;
    }
}

void tw_ref_encode_all(const tw_tensor *tensor, const double *reals, void *data, size_t count) {
    const tw_type type = tensor->type;
    const tw_type_info row = *tw_type_row(type);
    const double scale = tw_type_is_quantized(type) ? tensor->quantization.scale : 1;
    const int32_t zero_point = tw_type_has_zero_point(type) ? tensor->quantization.zero_point : 0;
    for (size_t i = 0; i < count; i++) {
        if (row.kind != TW_AS_FLOAT) {
            store(data, row.size, i,
                  (uint32_t)quantize(reals[i], scale, zero_point, row.min, row.max));
        } else if (row.size == sizeof(float)) {
            ((float *)data)[i] = isnan(reals[i]) ? NAN : (float)reals[i];
        } else {
            store(data, row.size, i, tw_ref_float_bits(type, reals[i]));
        }
    }
}

void tw_ref_encode(const tw_tensor *tensor, double real, void *data, size_t index) {
    tw_tensor channel = *tensor;
    channel.quantization.scale = tw_ref_channel_scale(tensor, tw_ref_channel_of(tensor, index));
    tw_ref_encode_all(&channel, &real, (char *)data + index * tw_type_size(tensor->type), 1);
}
