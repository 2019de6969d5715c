// Functions applied to each element. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

typedef enum tw_activation_fn {
    TW_FN_HARD_SWISH,
    TW_FN_HARD_SIGMOID, // clamp(a * x + b, 0, 1)
    TW_FN_RELU,
    TW_FN_CLAMP,      // to [a, b]
    TW_FN_LEAKY_RELU, // a is alpha
    TW_FN_LOGISTIC,
    TW_FN_TANH,
    TW_FN_SWISH,
    TW_FN_ELU, // a is alpha
    TW_FN_GELU,
    TW_FN_GELU_TANH, // only for a kernel that asks: see tw_kernel.also
} tw_activation_fn;

typedef struct tw_activation_params {
    tw_activation_fn fn;
    float a, b; // NaN, the default, stands for the function's usual value
} tw_activation_params;

extern const tw_op tw_op_activation;

TW_END_C
