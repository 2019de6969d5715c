// Fields and operands that several ops have, each to go inside braces. `type` is the op's struct of
// parameters.
#pragma once

#include <math.h>
#include <twincheck/problem.h>

// Small enough that the sum of two such sizes fits any size_t, and their product 64 bits.
#define TW_MAX_GEOMETRY INT32_MAX
// Every whole number up to this is exact in a tw_value.
#define TW_MAX_SIZE (INT64_C(1) << 53)

#define TW_PAIR_FIELD(type, member)                                                                \
    .name = #member, .kind = TW_FIELD_SIZE, .offset = offsetof(type, member), .items = 2,          \
    .separator = 'x', .min = 1, .max = TW_MAX_GEOMETRY

#define TW_STRIDE_FIELD(type) TW_PAIR_FIELD(type, stride), .help = "HxW: the step between windows"

#define TW_DILATION_FIELD(type) TW_PAIR_FIELD(type, dilation), .help = "HxW: the step between taps"

#define TW_PAD_FIELD(type)                                                                         \
    .name = "pad", .help = "TOP,BOTTOM,LEFT,RIGHT", .kind = TW_FIELD_SIZE,                         \
    .offset = offsetof(type, pad), .items = 4, .max = TW_MAX_GEOMETRY

#define TW_CLAMP_FIELD(type)                                                                       \
    .name = "clamp", .help = "MIN,MAX: real bounds on the result", .kind = TW_FIELD_FLOAT,         \
    .offset = offsetof(type, clamp), .items = 2

#define TW_WEIGHTS(pattern)                                                                        \
    .name = "weights", .shape = (pattern), .quantized_types = TW_TYPE(TW_QS8),                     \
    .role = TW_ROLE_WEIGHTS
#define TW_BIAS(pattern)                                                                           \
    .name = "bias", .shape = (pattern), .quantized_types = TW_TYPE(TW_S32), .role = TW_ROLE_BIAS,  \
    .optional = true

#define TW_NO_CLAMP .clamp = {-INFINITY, INFINITY}

static inline tw_status tw_check_clamp(const float clamp[2]) {
    return clamp[0] <= clamp[1] ? tw_ok() : tw_invalid("clamp needs MIN <= MAX");
}
