// Depthwise windows by fused multiply-adds in f32.
#define RUN 1
#define PIXEL_BYTES 64
#include "filter.inc"

.macro multiply_add sum, values, weights
    fmla v\sum\().4s, v\values\().4s, v\weights\().4s
.endm

filter tw_filter_f32
filter_3x3 tw_filter_3x3_f32
