// Descriptions of tensors. A description holds no data.
#pragma once

#include <twincheck/type.h>

TW_BEGIN_C

enum { TW_MAX_RANK = 6 };

#define TW_MIN_SCALE 0x1p-30F
#define TW_MAX_SCALE 0x1p30F

// real = scale * (stored - zero_point). Ignored for types that are not quantized.
typedef struct tw_quantization {
    float scale;
    int32_t zero_point;
    // Weights only: a scale per index of axis 0, in place of `scale`; or null. The caller keeps
    // the array alive as long as any plan made from it.
    const float *channel_scales;
} tw_quantization;

typedef struct tw_tensor {
    tw_type type;
    uint32_t rank;               // 0 marks an empty description
    size_t shape[TW_MAX_RANK];   // outermost first
    size_t strides[TW_MAX_RANK]; // bytes; each at least the span of the axes inside it
    tw_quantization quantization;
} tw_tensor;

// Describes a tensor without gaps.
tw_tensor tw_dense_tensor(tw_type type, uint32_t rank, const size_t *shape);
// Replaces the strides by those of a tensor without gaps.
void tw_tensor_make_dense(tw_tensor *tensor);
// Replaces the strides so that gaps[axis] unused elements follow each step along an axis.
void tw_tensor_set_gaps(tw_tensor *tensor, const size_t gaps[TW_MAX_RANK]);

// The number of elements: 0 for an empty description, SIZE_MAX if it overflows.
static inline size_t tw_tensor_count(const tw_tensor *tensor) {
    size_t count = tensor->rank > 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        count = __builtin_mul_overflow(count, tensor->shape[axis], &count) ? SIZE_MAX : count;
    }
    return count;
}

// The bytes from the start of the first element to the end of the last.
size_t tw_tensor_span(const tw_tensor *tensor);
bool tw_tensor_is_dense(const tw_tensor *tensor);
bool tw_same_shape(const tw_tensor *a, const tw_tensor *b);
// Gives a third tensor the rank and shape that two broadcast to, as in NumPy; false if they do not.
bool tw_broadcast_shapes(const tw_tensor *a, const tw_tensor *b, tw_tensor *both);
// Whether equal stored values mean equal real numbers in both tensors.
bool tw_same_encoding(const tw_tensor *a, const tw_tensor *b);

// Checks type, rank, strides and quantization, and that no size overflows.
tw_status tw_tensor_check(const tw_tensor *tensor);

TW_END_C
