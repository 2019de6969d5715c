// The sums of the multiply and filter templates, for float working formats.
#pragma once

#include "method.h"

typedef float32x4_t sum_vector;

TW_INLINE sum_vector load_start(const char *from) {
    return vld1q_f32((const float *)from);
}

TW_INLINE float32x4_t as_floats(sum_vector sum) {
    return sum;
}
