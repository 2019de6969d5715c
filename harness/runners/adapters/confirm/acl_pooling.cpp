#include "acl.hpp"

#include <arm_compute/runtime/NEON/functions/NEPoolingLayer.h>
#include <cfloat>

namespace {

constexpr PoolingType MAX = PoolingType::MAX;
constexpr PoolingType AVERAGE = PoolingType::AVG;
constexpr DimensionRoundingType FLOOR = DimensionRoundingType::FLOOR;
constexpr DimensionRoundingType CEIL = DimensionRoundingType::CEIL;

// Sizes and strides are x, y; padding is left, right, top, bottom. Padding is not counted.
PoolingLayerInfo pooling(Data &input, PoolingType type, Size2D window,
                         const PadStrideInfo &geometry = {}) {
    return PoolingLayerInfo(type, window, input.info()->data_layout(), geometry, true);
}

void pool(Data &input, Data &output, PoolingType type, Size2D window,
          const PadStrideInfo &geometry = {}) {
    run<NEPoolingLayer>(&input, &output, pooling(input, type, window, geometry));
}

int stride_3() {
    Data input({50, 2}, QU8, {9});
    Data output({17, 1}, QU8);
    pool(input, output, MAX, {2, 2}, {3, 1});
    return confirm("acl-pool-stride-3", output[1], STALE, 9);
}

int negative_average() {
    Data input({1, 2, 1}, QS8, {-5, -5}, {1, 0}, NHWC);
    Data output({1, 1, 1}, QS8, {}, {1, 0}, NHWC);
    pool(input, output, AVERAGE, {2, 1});
    return confirm("acl-pool-negative-average", output[0], -4, -5);
}

int truncated_average() {
    Data input({2, 2}, QU8, {1, 1, 1, 0});
    Data output({1, 1}, QU8);
    pool(input, output, AVERAGE, {2, 2});
    return confirm("acl-pool-truncated-average", output[0], 0, 0.75);
}

// The new zero point, 100 - 7/8, is computed in integers.
int requantized() {
    Data input({1, 1, 1}, QU8, {1}, {1, 7}, NHWC);
    Data output({1, 1, 1}, QU8, {}, {8, 100}, NHWC);
    pool(input, output, MAX, {1, 1});
    return confirm("acl-pool-requantize", output[0], 100, 99.25);
}

// The average is rounded to the input's steps first.
int requantized_average() {
    Data input({2, 2}, QU8, {1, 1, 0, 0}, {1, 0});
    Data output({1, 1}, QU8, {}, {0.01F, 0});
    pool(input, output, AVERAGE, {2, 2});
    return confirm("acl-pool-requantize", output[0], 0, 50);
}

// Rounding up makes the last window start past the input.
int empty_window() {
    Data input({1, 2, 2}, F32, {1}, {}, NHWC);
    Data average({1, 2, 2}, F32, {}, {}, NHWC);
    pool(input, average, AVERAGE, {1, 1}, {2, 2, 0, 0, CEIL});
    Data plane({2, 2, 2}, F32, {1, 2, 3, 4, 5, 6, 7, 8});
    Data maximum({2, 2, 2}, F32);
    pool(plane, maximum, MAX, {1, 1}, {3, 1, 0, 0, CEIL});
    return confirm("acl-pool-empty-window", average[1], NAN, 0) +
           confirm("acl-pool-empty-window", maximum[1], 2, -FLT_MAX);
}

// The last window of the first row holds only the 5, and runs on into the second row.
int overhang() {
    Data input({5, 2}, F32, {1, 2, 3, 4, 5, 60, 70, 80, 90, 99});
    Data output({2, 2}, F32);
    pool(input, output, MAX, {4, 1}, {4, 1, 0, 0, CEIL});
    return confirm("acl-pool-overhang", output[1], 80, 5);
}

// Counting padding, the tap below the input adds the zero point to the sum but not to the divisor.
int overhanging_average() {
    Data input({1, 3}, QS8, {0}, {1, 99});
    Data output({1, 2}, QS8, {}, {1, 99});
    run<NEPoolingLayer>(&input, &output,
                        PoolingLayerInfo(AVERAGE, {1, 2}, NCHW, {1, 2, 0, 0, CEIL}));
    return confirm("acl-pool-overhang", output[1], 99, 0);
}

// A shape drops outer axes of size 1, and the rows of padding then alias the one real row.
int one_row() {
    Data input({3, 1}, F32, {1});
    Data output({1, 1}, F32);
    pool(input, output, AVERAGE, {3, 3}, {1, 1, 0, 0, 1, 1, FLOOR});
    return confirm("acl-one-row", output[0], 3, 1);
}

// Other windows, and NHWC, start at the lowest finite value.
int start_value() {
    Data square({2, 2}, F32, {-INFINITY});
    Data row({2, 1}, F32, {-INFINITY});
    Data of_square({1, 1}, F32);
    Data of_row({1, 1}, F32);
    pool(square, of_square, MAX, {2, 2});
    pool(row, of_row, MAX, {2, 1});
    return confirm("acl-pool-start-value", of_square[0], -INFINITY, of_row[0]);
}

int lost_nan() {
    Data input({2, 1}, F32, {NAN, 1});
    Data output({1, 1}, F32);
    pool(input, output, MAX, {2, 1});
    return confirm("acl-nan", output[0], 1, NAN);
}

// With indices, the NCHW border holds the lowest s32, and NHWC has no border.
int padded_indices() {
    const PadStrideInfo left(1, 1, 1, 0, 0, 0, FLOOR);
    Data planes({1, 2}, F32, {-3e9});
    Data values({1, 1}, F32);
    Data indices({1, 1}, DataType::U32);
    run<NEPoolingLayer>(&planes, &values, pooling(planes, MAX, {2, 2}, left), &indices);

    Data rows({2, 2}, F32, {1, 2, 3, 4});
    Data row_values({2, 1}, F32);
    Data row_indices({2, 1}, DataType::U32);
    run<NEPoolingLayer>(&rows, &row_values, pooling(rows, MAX, {2, 2}, left), &row_indices);

    Data pixels({1, 1, 2}, F32, {1, 2}, {}, NHWC);
    Data pixel_values({1, 1, 1}, F32, {}, {}, NHWC);
    Data pixel_indices({1, 1, 1}, DataType::U32, {}, {}, NHWC);
    const PadStrideInfo right(1, 1, 0, 1, 0, 0, FLOOR);
    pixels.info()->extend_padding(PaddingSize(1));
    run<NEPoolingLayer>(&pixels, &pixel_values, pooling(pixels, MAX, {2, 2}, right),
                        &pixel_indices);
    return confirm("acl-pool-indices", values[0], INT32_MIN, -3e9) +
           confirm("acl-pool-indices", row_indices[1], 4, 3) +
           confirm("acl-pool-indices", pixel_values[0], STALE_FLOAT, 2);
}

} // namespace

int confirm_pooling() {
    return stride_3() + negative_average() + truncated_average() + requantized() +
           requantized_average() + empty_window() + overhang() + overhanging_average() + one_row() +
           start_value() + lost_nan() + padded_indices();
}
