// An op is a table entry: its parameters, its operands and its rules.
#pragma once

#include <twincheck/field.h>

TW_BEGIN_C

enum { TW_MAX_INPUTS = 3, TW_MAX_OUTPUTS = 2, TW_MAX_TENSORS = TW_MAX_INPUTS + TW_MAX_OUTPUTS };

typedef struct tw_problem tw_problem;
typedef union tw_params tw_params;

typedef enum tw_operands {
    TW_ONE_INPUT,
    TW_NO_INPUT,   // the caller describes output 0
    TW_TWO_INPUTS, // of one type
    // An input, weights with the output channel on axis 0, and an optional bias per output
    // channel. Beside a quantized input, weights are qs8 with zero point 0 and the bias is s32.
    TW_WEIGHTED,
} tw_operands;

typedef struct tw_op {
    const char *name;
    const char *summary;
    uint32_t types; // of input 0, or of the output where there is no input
    tw_operands operands;
    bool moves_bits; // copies stored values, so the output must share the input's encoding
    bool in_place;   // the output may be an input of the same shape, strides and element size

    const tw_field *fields; // offsets are into tw_params
    size_t field_count;
    const tw_params *defaults; // null means all zeros

    // Optional: fills in parameters whose default depends on other parameters.
    void (*complete)(tw_params *params);
    // Checks the op's own rules, and sets the type, rank and shape of each output. outputs[0]
    // starts as input 0; null leaves it so. Inputs and field ranges have been checked.
    tw_status (*infer)(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]);
} tw_op;

TW_END_C
