#include "confirm.h"

#include <signal.h>
#include <stdint.h>
#include <xnnpack.h>

// Room for what the library may read past a tensor.
enum { EXTRA = XNN_EXTRA_BYTES };

static void require(enum xnn_status status) {
    if (status != xnn_status_success) {
        printf("XNNPACK returned %d\n", status);
        exit(2);
    }
}

static void run(xnn_operator_t op, enum xnn_status setup_status) {
    require(setup_status);
    require(xnn_run_operator(op, NULL));
    require(xnn_delete_operator(op));
}

// Output `index` of a maximum along a row of pixels with one channel.
static float row_maximum(const float *row, size_t width, uint32_t window, uint32_t dilation,
                         uint32_t pad_left, uint32_t pad_right, size_t index) {
    float output[8 + EXTRA];
    xnn_operator_t op = NULL;
    require(xnn_create_max_pooling2d_nhwc_f32(0, pad_right, 0, pad_left, 1, window, 1, 1, 1,
                                              dilation, 1, 1, 1, -INFINITY, INFINITY, 0, &op));
    run(op, xnn_setup_max_pooling2d_nhwc_f32(op, 1, 1, width, row, output, NULL));
    return output[index];
}

// Both windows hold pixel 0 and one tap of padding. The 9 is pixel 2, which the shorter row lacks.
static int dilated_maximum(void) {
    const float row[3 + EXTRA] = {1, 0, 9};
    return confirm("xnnpack-pool-dilation", row_maximum(row, 3, 2, 2, 4, 0, 2), 9, 1) +
           confirm("xnnpack-pool-dilation", row_maximum(row, 2, 2, 2, 2, 1, 2), 9, 1);
}

static int empty_window(void) {
    const float row[1 + EXTRA] = {9};
    float averages[2];
    xnn_operator_t op = NULL;
    require(xnn_create_average_pooling2d_nhwc_f32(0, 0, 0, 2, 1, 2, 1, 1, 1, 1, 1, -INFINITY,
                                                  INFINITY, 0, &op));
    run(op, xnn_setup_average_pooling2d_nhwc_f32(op, 1, 1, 1, row, averages, NULL));
    return confirm("xnnpack-pool-empty-window", row_maximum(row, 1, 2, 1, 2, 0, 0), 9, -INFINITY) +
           confirm("xnnpack-pool-empty-window", averages[0], NAN, 0);
}

static int argmax(void) {
    const float pixels[4 + EXTRA] = {0, 1, 1, NAN};
    float value = 0;
    uint32_t index = 0;
    xnn_operator_t op = NULL;
    require(xnn_create_argmax_pooling2d_nhwc_f32(0, 0, 0, 0, 2, 2, 1, 1, 1, 0, &op));
    run(op, xnn_setup_argmax_pooling2d_nhwc_f32(op, 1, 2, 2, pixels, &value, &index, NULL));
    // Taps are numbered column by column: 1 is the pixel below the first, 2 the one beside it.
    return confirm("xnnpack-argmax", value, 1, NAN) + confirm("xnnpack-argmax", index, 1, 2);
}

// The inputs and their average are all normal numbers.
static int flush(void) {
    enum { PIXELS = 16400 };
    static const __fp16 input[PIXELS + EXTRA] = {PIXELS};
    __fp16 average = 1;
    xnn_operator_t op = NULL;
    require(xnn_create_global_average_pooling_nwc_f16(1, 1, 1, -INFINITY, INFINITY, 0, &op));
    run(op, xnn_setup_global_average_pooling_nwc_f16(op, 1, PIXELS, input, &average, NULL));
    return confirm("xnnpack-flush", average, 0, 1);
}

// 1 * 1 + bias, times a multiplier.
static uint8_t one_product(int32_t bias, float multiplier) {
    const uint8_t one[1 + EXTRA] = {1};
    uint8_t output = 0;
    xnn_operator_t op = NULL;
    require(xnn_create_fully_connected_nc_qu8(1, 1, 1, 1, 0, 1, 0, multiplier, one, &bias, 0, 1, 0,
                                              UINT8_MAX, 0, &op));
    run(op, xnn_setup_fully_connected_nc_qu8(op, 1, one, &output, NULL));
    return output;
}

static int integer_sum(void) {
    return confirm("xnnpack-s32-sum", one_product(INT32_MAX, 0.25F), 0, 255) +
           confirm("xnnpack-s32-sum", one_product(2000000000, 1), 0, 255);
}

static int coarse_addition(void) {
    const uint8_t input[1 + EXTRA] = {255};
    const size_t shape[] = {1};
    uint8_t sum = 0;
    xnn_operator_t op = NULL;
    require(xnn_create_add_nd_qu8(218, 0.0731926F, 2, 0.00031365422F, 0, 0.014185638F, 0, UINT8_MAX,
                                  0, &op));
    run(op, xnn_setup_add_nd_qu8(op, 1, shape, 1, shape, input, input, &sum, NULL));
    return confirm("xnnpack-add-multipliers", sum, 196, 196.50019);
}

// The first share of a row of zeros that starts with `peak` twice.
static uint8_t first_share(size_t length, uint8_t peak) {
    enum { LONGEST = 16384 };
    const uint8_t row[LONGEST + EXTRA] = {peak, peak};
    uint8_t shares[LONGEST];
    xnn_operator_t op = NULL;
    require(xnn_create_softmax_nc_qu8(length, length, length, 1, 0, 0x1p-8F, 0, &op));
    run(op, xnn_setup_softmax_nc_qu8(op, 1, row, shares, NULL));
    return shares[0];
}

static int long_softmax(void) {
    return confirm("xnnpack-softmax-long-row", first_share(513, 0), 255, 256.0 / 513) +
           confirm("xnnpack-softmax-table", first_share(16384, 14), 128,
                   256 / (2 + 16382 * exp(-14)));
}

// A 3x3 depthwise convolution of the values with themselves.
static int half_width_products(void) {
    const int8_t values[9 + EXTRA] = {0, 0, -128, 0, 0, -128};
    int8_t output = 0;
    xnn_operator_t op = NULL;
    require(xnn_create_convolution2d_nhwc_qs8(0, 0, 0, 0, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1,
                                              values, NULL, 0, 512, INT8_MIN, INT8_MAX, 0, &op));
    run(op, xnn_setup_convolution2d_nhwc_qs8(op, 1, 3, 3, values, &output, NULL));
    return confirm("xnnpack-s16-products", output, -64, 64);
}

static void small_multiplier(void) {
    one_product(0, 0x1p-33F);
}

int main(void) {
    require(xnn_initialize(NULL));
    const int missing = dilated_maximum() + empty_window() + argmax() + flush() + integer_sum() +
                        coarse_addition() + long_softmax() + half_width_products() +
                        confirm_crash("xnnpack-small-multiplier", small_multiplier, SIGABRT);
    return missing != 0;
}
