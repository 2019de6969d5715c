// Walks the output of NHWC pooling, four channels of one pixel at a time. The faults that can be
// planted in the walk are named here.
#pragma once

#include "rows.h"
#include "vectors.h"

extern const char tw_taps_clamped[];
extern const char tw_taps_unsigned[];
extern const char tw_size_rounds_down[];
extern const char tw_output_unmoved[];
extern const char tw_images_accumulate[];
extern const char tw_row_counter_once[];
extern const char tw_input_address_kept[];

// A window along one axis.
typedef struct tw_reach {
    size_t first;  // the first tap inside the input
    size_t count;  // taps inside the input
    size_t padded; // taps inside the input or its padding
    size_t window; // all taps
} tw_reach;

typedef struct tw_pixel {
    const tw_problem *problem;
    const tw_pool2d_params *params;
    tw_fault fault;
    tw_reach rows, columns;
    size_t taps; // inside the input
    size_t image;
    size_t lanes;      // four channels, or fewer in the tail
    const char *plane; // these channels of the image's first pixel
    void *out, *indices, *scratch;
} tw_pixel;

typedef void tw_pixel_fn(const tw_pixel *pixel);

tw_status tw_configure_pooling(tw_plan *plan, void *state);
void tw_each_pixel(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                   tw_pixel_fn *compute);

// Taps inside the input are numbered in row-major order.
static inline size_t tw_tap_y(const tw_pixel *pixel, size_t tap) {
    return pixel->rows.first + tap / pixel->columns.count * pixel->params->dilation[TW_Y];
}

static inline size_t tw_tap_x(const tw_pixel *pixel, size_t tap) {
    return pixel->columns.first + tap % pixel->columns.count * pixel->params->dilation[TW_X];
}

static inline const void *tw_tap(const tw_pixel *pixel, size_t tap) {
    const size_t *strides = pixel->problem->inputs[0].strides;
    return pixel->plane + tw_tap_y(pixel, tap) * strides[1] + tw_tap_x(pixel, tap) * strides[2];
}

// At least 1, so that an empty window gives 0.
static inline size_t tw_divisor(const tw_pixel *pixel) {
    const bool padded = pixel->params->count == TW_COUNT_INCLUDE;
    return pixel->taps == 0 ? 1 : padded ? pixel->rows.padded * pixel->columns.padded : pixel->taps;
}

#define TW_POOLING_KERNEL                                                                          \
    .op = &tw_op_pool2d, .validate = tw_validate_rows, .configure = tw_configure_pooling
