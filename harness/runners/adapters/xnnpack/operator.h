// An XNNPACK operator behind a kernel. Configure or prepare creates it; each run call sets it up
// on that call's buffers and runs it on the calling thread.
#pragma once

#include "conventions.h"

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

// The run callback of operators with an `images` setup.
void tw_xnn_run_images(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// Each gives a kernel the callbacks of one family.
void tw_xnn_install_rows(tw_kernel *kernel);
void tw_xnn_install_pad(tw_kernel *kernel);
void tw_xnn_install_pool2d(tw_kernel *kernel);
void tw_xnn_install_binary(tw_kernel *kernel);
void tw_xnn_install_fully_connected(tw_kernel *kernel);
void tw_xnn_install_conv2d(tw_kernel *kernel);
