// An op is a table entry: its parameters, its operands and its rules. See docs/your-ops.md.
#pragma once

#include <twincheck/field.h>

TW_BEGIN_C

enum {
    TW_INPUT_LIMIT = 8,
    TW_OUTPUT_LIMIT = 4,
    TW_PARAMS_LIMIT = 256,
    // A slot numbers any tensor of an op: inputs 0 to 2, then the outputs, then the further inputs.
    TW_SLOT_COUNT = TW_INPUT_LIMIT + TW_OUTPUT_LIMIT,

    // Enough for every op of release 0.1.0. TW_MAX_INPUTS is also the slot of output 0.
    TW_MAX_INPUTS = 3,
    TW_MAX_OUTPUTS = 2,
    TW_MAX_TENSORS = TW_MAX_INPUTS + TW_MAX_OUTPUTS,
};

static inline size_t tw_input_slot(size_t input) {
    return input < TW_MAX_INPUTS ? input : input + TW_OUTPUT_LIMIT;
}

static inline size_t tw_output_slot(size_t output) {
    return TW_MAX_INPUTS + output;
}

static inline bool tw_slot_is_output(size_t slot) {
    return slot - TW_MAX_INPUTS < TW_OUTPUT_LIMIT;
}

// Which input, or which output, a slot holds.
static inline size_t tw_slot_index(size_t slot) {
    if (tw_slot_is_output(slot)) {
        return slot - TW_MAX_INPUTS;
    }
    return slot < TW_MAX_INPUTS ? slot : slot - TW_OUTPUT_LIMIT;
}

typedef struct tw_problem tw_problem;
typedef union tw_params tw_params;

typedef enum tw_role {
    TW_ROLE_DATA,
    TW_ROLE_WEIGHTS, // if quantized: zero point 0, and one scale or one for each index of axis 0
    TW_ROLE_BIAS,    // if integers: counted in steps of input 0's scale times the last weights'
} tw_role;

// An input or an output. Only the name is required.
typedef struct tw_operand {
    const char *name;
    // Its axes, such as "..., 2*C" or "N, ceil(K/block)": see <twincheck/shape.h>. Null means any
    // shape for an input, and that of input 0 for an output.
    const char *shape;
    uint32_t types;           // TW_TYPE() bits; 0 means the type of input 0
    uint32_t quantized_types; // if not 0, replaces `types` where input 0 is quantized
    tw_role role;
    bool optional;     // an input that a case has only if it says NAME=yes
    const char *when;  // a field: the operand exists unless that is 0, or after "!" only if it is
    const char *range; // of an integer input's values, such as "0, N-1"
    // For an input whose type or shape follows from the parameters and the inputs before it in a
    // way that the members above cannot say. It gets the tensor as they make it.
    void (*describe)(const tw_problem *problem, tw_tensor *tensor);
} tw_operand;

// Operands by example, for an op that describes none.
typedef enum tw_operands {
    TW_ONE_INPUT,
    TW_NO_INPUT,   // the caller describes output 0
    TW_TWO_INPUTS, // of one type
    TW_WEIGHTED,   // an input, weights, and an optional bias for each index of their axis 0
} tw_operands;

typedef struct tw_op {
    const char *name;
    const char *summary;
    uint32_t types; // of input 0, or of output 0 where there is no input
    tw_operands operands;
    bool moves_bits; // copies stored values, so the output must share the input's encoding
    bool in_place;   // output 0 may be an input of the same shape, strides and element size
    bool in_place_needs_whole_window; // a result reads more of that input than its own element

    const tw_field *fields; // offsets are into the op's own struct of parameters
    size_t field_count;
    const tw_params *defaults; // for the ops in tw_params; others have default_params

    // Optional: fills in parameters whose default depends on other parameters.
    void (*complete)(tw_params *params);
    // Optional: checks the op's further rules, and changes `outputs` where their descriptions do
    // not say enough. The inputs and the ranges of the fields have been checked.
    tw_status (*infer)(const tw_problem *problem, tw_tensor outputs[]);

    // Each list ends at its first operand without a name. No outputs means one, like input 0.
    tw_operand inputs[TW_INPUT_LIMIT];
    tw_operand outputs[TW_OUTPUT_LIMIT];
    size_t params_size;         // of the op's struct; at most TW_PARAMS_LIMIT bytes
    const void *default_params; // such a struct; null means all zeros
} tw_op;

// The description of the tensor in a slot; null if the op has none there.
const tw_operand *tw_op_operand(const tw_op *op, size_t slot);

static inline bool tw_op_has_inputs(const tw_op *op) {
    return op->inputs[0].name != NULL ||
           (op->outputs[0].name == NULL && op->operands != TW_NO_INPUT);
}

// The types that an operand may have, where input 0 has the type `subject`.
static inline uint32_t tw_operand_types(const tw_operand *operand, tw_type subject) {
    if (operand->quantized_types != 0 && tw_type_is_quantized(subject)) {
        return operand->quantized_types;
    }
    return operand->types != 0 ? operand->types : TW_TYPE(subject);
}

// The op's struct of parameters with their defaults; null for all zeros.
static inline const void *tw_op_defaults(const tw_op *op) {
    return op->default_params != NULL ? op->default_params : (const void *)op->defaults;
}

// A field's default, before the op's `complete`.
tw_value tw_default_value(const tw_op *op, const tw_field *field);

TW_END_C
