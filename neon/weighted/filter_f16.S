// Depthwise windows by fused multiply-adds in f16, for math=f16.
#define RUN 1
#define PIXEL_BYTES 32
#include "filter.inc"

.macro multiply_add sum, values, weights
    fmla v\sum\().8h, v\values\().8h, v\weights\().8h
.endm

filter tw_filter_f16
filter_3x3 tw_filter_3x3_f16
