// Span functions from any real type to any other: widen to f32 lanes, multiply once, narrow.
#pragma once

#include "map.h"

// The state that its own span function takes.
typedef struct tw_conversion {
    tw_mapping map;
    tw_type to;
    float factor; // on the lanes; unused between two float types
    int16_t from_zero_point, to_zero_point;
} tw_conversion;

// Keeps each element's real value. Of the descriptions, only type and quantization are read.
tw_conversion tw_conversion_between(const tw_tensor *from, const tw_tensor *to);
tw_conversion tw_conversion_to_f32(const tw_tensor *from);
tw_conversion tw_conversion_from_f32(const tw_tensor *to);
