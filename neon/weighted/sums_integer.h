// The sums of the multiply and filter templates, for integer working formats.
#pragma once

#include "method.h"

typedef int32x4_t sum_vector;

TW_INLINE sum_vector load_start(const char *from) {
    return vld1q_s32((const int32_t *)from);
}

TW_INLINE float32x4_t as_floats(sum_vector sum) {
    return vcvtq_f32_s32(sum);
}
