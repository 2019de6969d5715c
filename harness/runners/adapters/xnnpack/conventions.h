// What the adapters for both releases of XNNPACK share. Each compiles it against its own header.
#pragma once

#include "adapter.h"

#include <xnnpack.h>

// Beside a qu8 input the library takes qu8 weights.
enum { QU8_WEIGHT_ZERO_POINT = 128 };

// What max pooling takes, as the start of a `where`.
#define MAX "mode=max layout=nhwc "
#define FLOAT_MAX MAX "nan=propagate init=inf "
#define BYTE_MAX MAX "requantized=no indices=no "

// Runs of arguments, in the order that the library takes them.
#define QU8(tensor) (uint8_t)(tensor)->quantization.zero_point, (tensor)->quantization.scale
#define QS8(tensor) (int8_t)(tensor)->quantization.zero_point, (tensor)->quantization.scale
#define QU8_BOUNDS(bounds) (uint8_t)(bounds).min, (uint8_t)(bounds).max
#define QS8_BOUNDS(bounds) (int8_t)(bounds).min, (int8_t)(bounds).max
#define PADDING(y, x) (y).pad_before, (x).pad_after, (y).pad_after, (x).pad_before
#define SLIDING(y, x) PADDING(y, x), (y).window, (x).window, (y).stride, (x).stride
#define DILATED(y, x) SLIDING(y, x), (y).dilation, (x).dilation
// The groups, their input and output channels, and the pixel strides of a dense input and output.
#define GROUPS(groups, in, out)                                                                    \
    (groups), (in)->shape[3] / (groups), (out)->shape[3] / (groups), (in)->shape[3], (out)->shape[3]

// A clamp in the terms of the output: real numbers for floats, else stored values.
typedef struct tw_xnn_bounds {
    float min, max;
} tw_xnn_bounds;

tw_xnn_bounds tw_xnn_output_bounds(const tw_problem *problem, float min, float max);

// Declines unless a create function succeeded.
tw_status tw_xnn_created(enum xnn_status status);
// Runs an operator, given what its setup function returned.
void tw_xnn_run(xnn_operator_t handle, enum xnn_status setup_status);
// The release callback of a state that starts with an operator's handle.
void tw_xnn_release(void *state);

// Fills the plan's packed_size bytes with the weights as qu8.
const uint8_t *tw_xnn_qu8_weights(const tw_plan *plan, const tw_buffers *buffers);
// Input 2, or null.
const void *tw_xnn_bias(const tw_plan *plan, const tw_buffers *buffers);

typedef struct tw_xnn_pooling {
    tw_slide y, x;
    size_t channels;
    tw_xnn_bounds bounds;
    const tw_tensor *input, *output;
} tw_xnn_pooling;

tw_xnn_pooling tw_xnn_pooling_of(const tw_problem *problem);
bool tw_xnn_is_padded(const tw_pool2d_params *params);
tw_status tw_xnn_validate_pool2d(const tw_problem *problem);
// The library numbers the taps of a window column by column; twincheck numbers the plane's pixels.
void tw_xnn_translate_indices(const tw_xnn_pooling *pool, uint32_t *indices);

// Gives a kernel the library's contract.
void tw_xnn_declare_contract(tw_kernel *kernel);
// Initializes the library, then as tw_adapter_main.
int tw_xnn_main(int argc, char **argv, const tw_adapter_entry entries[], size_t count,
                void (*complete)(tw_kernel *kernel));
