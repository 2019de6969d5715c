// The findings that are new in XNNPACK of November 2024.
#include "confirm.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <xnnpack.h>

// Room for what the library may read past a tensor, and for any workspace here.
enum { EXTRA = XNN_EXTRA_BYTES };
static _Alignas(64) char workspace[256];
static size_t size, alignment;

static void require(enum xnn_status status) {
    if (status != xnn_status_success || size > sizeof workspace) {
        printf("XNNPACK returned %d, and wants %zu bytes\n", status, size);
        exit(2);
    }
}

static void run(xnn_operator_t op, enum xnn_status setup_status) {
    require(setup_status);
    require(xnn_run_operator(op, NULL));
    require(xnn_delete_operator(op));
}

// The first window holds both pixels of the column, and is given the taps of the second.
static int pool_rows(void) {
    const float column[2 + EXTRA] = {1, 0};
    float averages[2];
    xnn_operator_t op = NULL;
    require(
        xnn_create_average_pooling2d_nhwc_f32(1, 0, 3, 0, 3, 1, 2, 1, -INFINITY, INFINITY, 0, &op));
    require(xnn_reshape_average_pooling2d_nhwc_f32(op, 1, 2, 1, 1, 1, 1, &size, &alignment, NULL,
                                                   NULL, NULL));
    run(op, xnn_setup_average_pooling2d_nhwc_f32(op, workspace, column, averages));
    return confirm("xnnpack-2024-pool-rows", averages[0], 0, 0.5);
}

// The first window does not hold the infinity.
static int depthwise_nan(void) {
    const float row[3 + EXTRA] = {1, 1, INFINITY};
    const float weights[2] = {1, 1};
    float sums[2];
    xnn_operator_t op = NULL;
    require(xnn_create_convolution2d_nhwc_f32(0, 0, 0, 0, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, weights,
                                              NULL, -INFINITY, INFINITY, 0, NULL, NULL, &op));
    require(xnn_reshape_convolution2d_nhwc_f32(op, 1, 1, 3, &size, &alignment, NULL, NULL, NULL));
    run(op, xnn_setup_convolution2d_nhwc_f32(op, workspace, row, sums));
    return confirm("xnnpack-2024-depthwise-nan", sums[0], NAN, 2);
}

static float sum_of_ones(size_t count, void *given_workspace) {
    const float ones[1 + EXTRA] = {1};
    const int64_t axis = 0;
    float sum = 77;
    xnn_operator_t op = NULL;
    require(xnn_create_reduce_nd(xnn_reduce_sum, xnn_datatype_fp32, NULL, NULL, 0, &op));
    require(xnn_reshape_reduce_nd(op, 1, &axis, 1, &count, &size, &alignment, NULL));
    run(op, xnn_setup_reduce_nd(op, size > 0 ? given_workspace : NULL, ones, &sum));
    return sum;
}

static void sum_with_workspace(void) {
    sum_of_ones(1, workspace);
}

static int8_t requantize(int8_t value, int32_t zero_point, float output_scale) {
    const int8_t input[1 + EXTRA] = {value};
    const struct xnn_quantization_params from = {zero_point, 1};
    const struct xnn_quantization_params to = {0, output_scale};
    int8_t output = 0;
    require(xnn_run_unary_elementwise_nc(xnn_unary_convert, xnn_datatype_qint8, xnn_datatype_qint8,
                                         NULL, &from, &to, 0, 1, 1, 1, 1, NULL, input, &output));
    return output;
}

static void requantize_far(void) {
    requantize(0, 0, 512);
}

static void add_far(void) {
    const struct xnn_quantization_params from = {0, 1};
    const struct xnn_quantization_params to = {0, 0x1p-8F};
    xnn_operator_t op = NULL;
    xnn_create_binary_elementwise_nd(xnn_binary_add, xnn_datatype_qint8, &from, &from, &to, 0, &op);
}

static void equal_bounds(void) {
    xnn_operator_t op = NULL;
    xnn_create_max_pooling2d_nhwc_s8(0, 0, 0, 0, 1, 2, 1, 1, 1, 1, 0, 0, 0, &op);
}

// Real activations of 255 times weights of -128. The sum fits 32 bits up to a depth of DEEPEST.
enum { DEEPEST = 65793 };

static float dynamic_sum(size_t depth) {
    static int8_t row[DEEPEST + 1 + EXTRA];
    static int8_t weights[DEEPEST + 1];
    memset(row, 127, sizeof row);
    memset(weights, -128, sizeof weights);
    const struct xnn_quantization_params rows[1 + XNN_EXTRA_QUANTIZATION_PARAMS] = {{-128, 1}};
    const float scale = 1;
    float sum = 0;
    xnn_operator_t op = NULL;
    require(xnn_create_fully_connected_nc_qd8_f32_qc8w(depth, 1, depth, 1, &scale, weights, NULL,
                                                       -INFINITY, INFINITY, 0, NULL, NULL, &op));
    require(xnn_reshape_fully_connected_nc_qd8_f32_qc8w(op, 1, NULL));
    run(op, xnn_setup_fully_connected_nc_qd8_f32_qc8w(op, row, &sum, rows));
    return sum;
}

static int deep_sums(void) {
    const double fits = -255.0 * 128 * DEEPEST;
    const double wraps = -255.0 * 128 * (DEEPEST + 1);
    return confirm("xnnpack-s32-sum", dynamic_sum(DEEPEST), fits, fits) +
           confirm("xnnpack-s32-sum", dynamic_sum(DEEPEST + 1), wraps + 0x1p32, wraps);
}

int main(void) {
    require(xnn_initialize(NULL));
    const int missing =
        pool_rows() + depthwise_nan() + deep_sums() +
        confirm("xnnpack-2024-empty-sum", sum_of_ones(0, NULL), 77, 0) +
        confirm("xnnpack-2024-reduce-workspace", sum_of_ones(1, NULL), 1, 1) +
        confirm_crash("xnnpack-2024-reduce-workspace", sum_with_workspace, SIGSEGV) +
        confirm("xnnpack-2024-short-multiplier", requantize(5, -100, 1.125F), 94, 105 / 1.125) +
        confirm_crash("xnnpack-2024-scale-range", requantize_far, SIGABRT) +
        confirm_crash("xnnpack-2024-scale-range", add_far, SIGABRT) +
        confirm_crash("xnnpack-2024-equal-bounds", equal_bounds, SIGABRT);
    return missing != 0;
}
