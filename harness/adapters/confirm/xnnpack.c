#include "confirm.h"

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

int main(void) {
    require(xnn_initialize(NULL));
    return dilated_maximum() + empty_window() + argmax() != 0;
}
