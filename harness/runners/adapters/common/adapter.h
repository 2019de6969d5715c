// What the adapters share: a compact kernel table, and real parameters as stored values.
#pragma once

#include <twincheck/kernel.h>

TW_BEGIN_C

// Findings are grouped by kernel, so a library gets an entry for each of its separate code paths.
typedef struct tw_adapter_entry {
    const char *name;
    const tw_op *op;
    uint32_t types;
    const char *where;
} tw_adapter_entry;

// Serves the entries as kernels. `complete` gives each its callbacks, limits and contract.
int tw_adapter_main(int argc, char **argv, const tw_adapter_entry entries[], size_t count,
                    void (*complete)(tw_kernel *kernel));

// The stored value of a quantized tensor that is nearest to `real`.
int32_t tw_adapter_quantize(const tw_tensor *tensor, float real);

// One element in its tensor's encoding. Every member starts at the first byte.
typedef union tw_adapter_element {
    float f32;
    __fp16 f16;
    int32_t s32;
    int16_t s16;
    uint8_t byte;
} tw_adapter_element;

// Encodes the `value` parameter of pad or fill.
tw_adapter_element tw_adapter_encode(const tw_tensor *tensor, double value);

// Whether an input or an output has an axis of size 0.
bool tw_adapter_has_empty_tensor(const tw_problem *problem);

// Whether `rounding` gives a pooling the output shape that its own rounding does.
bool tw_adapter_rounds_like(const tw_problem *problem, tw_rounding rounding);

// Whether the result of a pooling depends on `empty`, and that differs from the library's rule.
bool tw_adapter_empty_rule_differs(const tw_problem *problem, tw_pool_empty rule);

// Whether a softmax is along the innermost axis.
bool tw_adapter_is_innermost_axis(const tw_problem *problem);

// Whether each group of a convolution has one input channel, and there is more than one group.
bool tw_adapter_is_depthwise(const tw_problem *problem);

// Ends a run call that the library refused after it had accepted the plan.
__attribute__((noreturn)) void tw_adapter_abort(const char *reason);

TW_END_C
