// An operator of XNNPACK's 2024 interface behind a kernel. Configure creates and reshapes it, or
// prepare if it packs weights. A run call only sets its pointers and runs it on the calling thread.
#pragma once

#include "../xnnpack/conventions.h"

// The library has create, reshape and setup functions per op and type. The setup functions of a
// family differ only in what their pointers point to, so they are called under one type.
typedef struct tw_xnn_operator {
    xnn_operator_t handle;
    union {
        __typeof__(xnn_reshape_copy_nc_x8) *rows;
        __typeof__(xnn_reshape_constant_pad_nd_x8) *pad;
        __typeof__(xnn_reshape_transpose_nd_x8) *permute;
        __typeof__(xnn_reshape_max_pooling2d_nhwc_f16) *maximum;
        __typeof__(xnn_reshape_average_pooling2d_nhwc_f16) *average;
        __typeof__(xnn_reshape_fully_connected_nc_f16) *product, *dynamic;
        __typeof__(xnn_reshape_convolution2d_nhwc_f16) *conv2d;
        __typeof__(xnn_reshape_batch_matrix_multiply_nc_f16) *matmul;
        __typeof__(xnn_reshape_rope_nthc_f16) *rope;
        __typeof__(xnn_reshape_scaled_dot_product_attention_nhtc_f16) *attention;
        __typeof__(xnn_reshape_convert_nc_f16_qd8) *quantize;
    } reshape;
    union {
        __typeof__(xnn_setup_copy_nc_x8) *rows, *pad, *permute, *maximum, *product;
        __typeof__(xnn_setup_convolution2d_nhwc_f16) *average, *conv2d;
        __typeof__(xnn_setup_fully_connected_nc_qd8_f16_qc8w) *dynamic;
        __typeof__(xnn_setup_batch_matrix_multiply_nc_f16) *matmul;
        __typeof__(xnn_setup_rope_nthc_f16) *rope;
        __typeof__(xnn_setup_scaled_dot_product_attention_nhtc_f16) *attention;
        __typeof__(xnn_setup_convert_nc_f16_qd8) *quantize;
    } setup;
} tw_xnn_operator;

// Calls xnn_create_NAME, and keeps xnn_reshape_NAME and xnn_setup_NAME as members `family`.
#define CREATE(op, family, name, ...)                                                              \
    ((op)->reshape.family = xnn_reshape_##name,                                                    \
     (op)->setup.family = (__typeof__((op)->setup.family))xnn_setup_##name,                        \
     xnn_create_##name(__VA_ARGS__, &(op)->handle))

// The same, for the operator of a tensor's float type or of its element size.
#define CREATE_FLOAT(op, family, tensor, name, ...)                                                \
    ((tensor)->type == TW_F16 ? CREATE(op, family, name##_f16, __VA_ARGS__)                        \
                              : CREATE(op, family, name##_f32, __VA_ARGS__))
#define CREATE_MOVEMENT(op, family, tensor, name, ...)                                             \
    (tw_type_size((tensor)->type) == 1   ? CREATE(op, family, name##_x8, __VA_ARGS__)              \
     : tw_type_size((tensor)->type) == 2 ? CREATE(op, family, name##_x16, __VA_ARGS__)             \
                                         : CREATE(op, family, name##_x32, __VA_ARGS__))

// Reshapes an operator whose creation gave `status`, and gives the first failure.
#define RESHAPE(status, function, op, ...)                                                         \
    ((status) != xnn_status_success ? (status) : (function)((op)->handle, __VA_ARGS__, NULL))

// The flags, and the caches for code and weights.
#define NO_CACHES 0, NULL, NULL

// What a reshape function asks for.
typedef struct tw_xnn_workspace {
    size_t size, alignment;
} tw_xnn_workspace;

#define WORKSPACE(workspace) &(workspace).size, &(workspace).alignment

// The bytes to provide. The library's own runtime adds XNN_EXTRA_BYTES too.
size_t tw_xnn_workspace_size(const tw_xnn_workspace *workspace);

// Ends configure: declines and deletes the operator, unless the last call on it succeeded.
tw_status tw_xnn_configured(tw_xnn_operator *op, enum xnn_status status);

enum xnn_datatype tw_xnn_datatype(const tw_tensor *tensor);
#define QUANTIZATION(tensor)                                                                       \
    &(struct xnn_quantization_params) {                                                            \
        (tensor)->quantization.zero_point, (tensor)->quantization.scale                            \
    }

// Elements from one row of the innermost axis to the next.
size_t tw_xnn_row_stride(const tw_tensor *tensor);

// The run callback of operators with one input and no workspace.
void tw_xnn_run_plain(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// The callbacks and limits of each family. One without `release` has an operator as its state.
extern const tw_kernel tw_xnn_unary, tw_xnn_copy, tw_xnn_softmax, tw_xnn_pad, tw_xnn_permute,
    tw_xnn_binary, tw_xnn_reduce, tw_xnn_matmul, tw_xnn_pool2d, tw_xnn_fully_connected,
    tw_xnn_conv2d, tw_xnn_block_matmul, tw_xnn_rope, tw_xnn_attention;
