// The findings that are new in Arm Compute Library 24.11.
#include "acl.hpp"

#include <arm_compute/runtime/NEON/functions/NEArithmeticAddition.h>
#include <arm_compute/runtime/NEON/functions/NEConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEGEMMConv2d.h>
#include <arm_compute/runtime/NEON/functions/NEPixelWiseMultiplication.h>
#include <arm_compute/runtime/NEON/functions/NEPoolingLayer.h>
#include <arm_compute/runtime/NEON/functions/NEQuantizationLayer.h>
#include <csignal>

namespace {

// The average of a real 0 and of padding, which counts as a stored 0.
int padded_average(DataLayout layout) {
    Data input({1, 1, 1}, QS8, {100}, {1, 100}, layout);
    Data output({1, 1, 1}, QS8, {}, {1, 100}, layout);
    const PadStrideInfo right(1, 1, 0, 1, 0, 0, DimensionRoundingType::FLOOR);
    run<NEPoolingLayer>(&input, &output, PoolingLayerInfo(PoolingType::AVG, {2, 1}, layout, right));
    return confirm("acl-24-pool-padding", output[0], 50, 100);
}

// The second of two windows that each hold an image's only pixel, which is 3.
double second_window(size_t images) {
    Data input({1, 1, 1, images}, F32, {3}, {}, NHWC);
    Data output({1, 2, 1, images}, F32, {}, {}, NHWC);
    input.ends_at_page = true;
    const PadStrideInfo sides(1, 1, 1, 1, 0, 0, DimensionRoundingType::FLOOR);
    run<NEPoolingLayer>(&input, &output,
                        PoolingLayerInfo(PoolingType::L2, {2, 1}, NHWC, sides, true));
    return output[1];
}

int one_pixel() {
    return confirm("acl-one-row", second_window(1), STALE_FLOAT, 3) +
           confirm("acl-one-row", second_window(2), 3, 3);
}

int broadcast_addition() {
    Data half({1}, QS8, {1}, {0.5, 0});
    Data zeros({16}, QS8, {0});
    Data sum({16}, QS8, {}, {0.0625, 0});
    run<NEArithmeticAddition>(&half, &zeros, &sum, ConvertPolicy::SATURATE);
    return confirm("acl-24-add-broadcast", sum[0], 16, 8);
}

// Every weight is a real 0.
int row_sums() {
    Data input({2, 13, 13}, QU8, {255}, {1, 0}, NHWC);
    Data weights({2, 13, 13, 1}, QU8, {128}, {1, 128}, NHWC);
    Data output({1, 1, 1}, QU8, {}, {2, 0}, NHWC);
    run<NEGEMMConv2d>(&input, &weights, nullptr, &output, Conv2dInfo({}, {1, 1}, {}, false, 1));
    return confirm("acl-24-row-sums", output[0], 255, 0);
}

void multiply_qs8() {
    Data a({1}, QS8, {2});
    Data b({1}, QS8, {3}, {0.5, 0});
    Data product({1}, QS8);
    run<NEPixelWiseMultiplication>(&a, &b, &product, 1.0F, ConvertPolicy::SATURATE,
                                   RoundingPolicy::TO_ZERO);
}

void winograd_overread() {
    Data input({16, 4, 4}, F32, {1}, {}, NHWC);
    Data weights({16, 3, 3, 1}, F32, {1}, {}, NHWC);
    Data output({1, 7, 2}, F32, {}, {}, NHWC);
    input.ends_at_page = true;
    run<NEConvolutionLayer>(&input, &weights, nullptr, &output,
                            PadStrideInfo(1, 1, 0, 5, 0, 0, DimensionRoundingType::FLOOR));
}

int rounding() {
    Data a({1}, QU8, {26});
    Data b({1}, QU8, {97}, {0.5, 0});
    Data sum({1}, QU8, {}, {4.5186896F, 0});
    run<NEArithmeticAddition>(&a, &b, &sum, ConvertPolicy::SATURATE);
    Data input({16}, QU8, {228}, {0.064500704F, 225});
    Data output({16}, QU8, {}, {0.0019644923F, 0});
    run<NEQuantizationLayer>(&input, &output);
    return confirm("acl-24-fixed-point", sum[0], 17, 16.487) +
           confirm("acl-24-folded-zero-point", output[0], 99, 98.4998);
}

} // namespace

int main() {
    // The product crashes only where the library sees SME2.
    const bool has_sme2 = CPUInfo::get().has_sme2();
    const int missing = padded_average(NCHW) + padded_average(NHWC) + rounding() +
                        broadcast_addition() + row_sums() + one_pixel() +
                        (has_sme2 ? confirm_crash("acl-24-mul-sme2", multiply_qs8, SIGSEGV) : 0) +
                        confirm_crash("acl-24-winograd-overread", winograd_overread, SIGSEGV);
    return missing != 0;
}
