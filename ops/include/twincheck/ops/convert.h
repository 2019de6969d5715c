// Quantizes, dequantizes, requantizes, or converts between float types.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef struct tw_convert_params {
    tw_type out_type;
} tw_convert_params;

extern const tw_op tw_op_convert;

TW_END_C
