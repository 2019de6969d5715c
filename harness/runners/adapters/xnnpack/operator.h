// An XNNPACK operator behind a kernel. Configure or prepare creates it; each run call sets it up
// on that call's buffers and runs it on the calling thread.
#pragma once

#include "adapter.h"

#include <xnnpack.h>

// The library has a setup function per op and type. Those of one family differ only in what their
// tensor pointers point to, so they are stored and called under one type per family.
typedef enum xnn_status (*tw_xnn_rows_setup)(xnn_operator_t, size_t rows, const void *input,
                                             void *output, pthreadpool_t);
typedef enum xnn_status (*tw_xnn_planes_setup)(xnn_operator_t, size_t images, size_t pixels,
                                               const void *input, void *output, pthreadpool_t);
typedef enum xnn_status (*tw_xnn_images_setup)(xnn_operator_t, size_t images, size_t height,
                                               size_t width, const void *input, void *output,
                                               pthreadpool_t);
typedef enum xnn_status (*tw_xnn_binary_setup)(xnn_operator_t, size_t rank0, const size_t *shape0,
                                               size_t rank1, const size_t *shape1,
                                               const void *input0, const void *input1, void *output,
                                               pthreadpool_t);

typedef struct tw_xnn_operator {
    xnn_operator_t handle;
    union {
        tw_xnn_rows_setup rows;
        tw_xnn_planes_setup planes;
        tw_xnn_images_setup images;
        tw_xnn_binary_setup binary;
    } setup;
} tw_xnn_operator;

// Runs of arguments, in the order that the library takes them.
#define QU8(tensor) (uint8_t)(tensor)->quantization.zero_point, (tensor)->quantization.scale
#define QS8(tensor) (int8_t)(tensor)->quantization.zero_point, (tensor)->quantization.scale
#define QU8_BOUNDS(bounds) (uint8_t)(bounds).min, (uint8_t)(bounds).max
#define QS8_BOUNDS(bounds) (int8_t)(bounds).min, (int8_t)(bounds).max
#define PADDING(y, x) (y).pad_before, (x).pad_after, (y).pad_after, (x).pad_before
#define SLIDING(y, x) PADDING(y, x), (y).window, (x).window, (y).stride, (x).stride
#define DILATED(y, x) SLIDING(y, x), (y).dilation, (x).dilation

// A clamp in the terms of the output: real numbers for floats, else stored values.
typedef struct tw_xnn_bounds {
    float min, max;
} tw_xnn_bounds;

tw_xnn_bounds tw_xnn_output_bounds(const tw_problem *problem, float min, float max);

// Declines unless a create function succeeded.
tw_status tw_xnn_created(enum xnn_status status);
// Runs an operator, given what its setup function returned.
void tw_xnn_run(const tw_xnn_operator *op, enum xnn_status setup_status);
// The run callback of operators with an `images` setup.
void tw_xnn_run_images(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
void tw_xnn_release(void *state);

// Each gives a kernel the callbacks of one family.
void tw_xnn_install_rows(tw_kernel *kernel);
void tw_xnn_install_pad(tw_kernel *kernel);
void tw_xnn_install_pool2d(tw_kernel *kernel);
void tw_xnn_install_binary(tw_kernel *kernel);
void tw_xnn_install_fully_connected(tw_kernel *kernel);
void tw_xnn_install_conv2d(tw_kernel *kernel);
