#include "acl.hpp"

#include <arm_compute/runtime/NEON/functions/NEActivationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEArithmeticAddition.h>
#include <arm_compute/runtime/NEON/functions/NEConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEDepthwiseConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEFloor.h>
#include <arm_compute/runtime/NEON/functions/NEFullyConnectedLayer.h>
#include <arm_compute/runtime/NEON/functions/NEPixelWiseMultiplication.h>
#include <arm_compute/runtime/NEON/functions/NEQuantizationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEReshapeLayer.h>
#include <arm_compute/runtime/NEON/functions/NESoftmaxLayer.h>
#include <csignal>

namespace {

using Activation = ActivationLayerInfo::ActivationFunction;

int large_floor() {
    Data input({4}, F32, {3e9, NAN});
    Data output({4}, F32);
    run<NEFloor>(&input, &output);
    return confirm("acl-floor", output[0], 0x1p31, 3e9) + confirm("acl-floor", output[1], 0, NAN);
}

// The vector body keeps the NaN, and the scalar tail does not.
int clamp_of_nan() {
    Data input({5}, F32, {NAN});
    Data output({5}, F32);
    run<NEActivationLayer>(&input, &output, ActivationLayerInfo(Activation::RELU));
    return confirm("acl-nan", output[4], 0, output[0]);
}

// The bound is rounded to the input's steps.
int requantized_clamp() {
    Data input({1}, QU8, {9}, {1, 0});
    Data output({1}, QU8, {}, {0.125, 0});
    run<NEActivationLayer>(&input, &output,
                           ActivationLayerInfo(Activation::LU_BOUNDED_RELU, 1.25, 0));
    return confirm("acl-clamp-requantize", output[0], 8, 10);
}

int overflow() {
    Data large({1}, F32, {3e9});
    Data quantized({1}, QU8, {}, {1, 10});
    run<NEQuantizationLayer>(&large, &quantized);
    Data step({1}, QS8, {5}, {1, 1});
    Data clamped({1}, QS8, {}, {1, 1});
    run<NEActivationLayer>(&step, &clamped,
                           ActivationLayerInfo(Activation::LU_BOUNDED_RELU, INFINITY, 0));
    Data a({1}, QU8, {1});
    Data b({1}, QU8, {255}, {0x1p25F, 0});
    Data product({1}, QU8, {}, {1, 128});
    run<NEPixelWiseMultiplication>(&a, &b, &product, 1.0F, ConvertPolicy::SATURATE,
                                   RoundingPolicy::TO_ZERO);
    return confirm("acl-overflow", quantized[0], 0, 255) +
           confirm("acl-overflow", clamped[0], -128, 5) +
           confirm("acl-overflow", product[0], 0, 255);
}

int overflowing_addition() {
    Data a({1}, QU8, {8});
    Data b({1}, QU8, {0});
    Data sum({1}, QU8, {}, {0x1p-30F, 251});
    run<NEArithmeticAddition>(&a, &b, &sum, ConvertPolicy::SATURATE);
    return confirm("acl-overflow", sum[0], 0, 255);
}

int overflowing_hard_swish() {
    Data input({1}, QU8, {200}, {1, 0});
    Data output({1}, QU8, {}, {0x1p-24F, 128});
    run<NEActivationLayer>(&input, &output, ActivationLayerInfo(Activation::HARD_SWISH));
    return confirm("acl-overflow", output[0], 0, 255);
}

int requantize() {
    Data input({1}, QU8, {1}, {1, 7});
    Data output({1}, QU8, {}, {8, 100});
    run<NEQuantizationLayer>(&input, &output);
    return confirm("acl-requantize", output[0], 100, 99.25);
}

void reshape_qs16() {
    Data input({2}, QS16, {1});
    Data output({1, 2}, QS16);
    if (NEReshapeLayer::validate(input.info(), output.info())) {
        run<NEReshapeLayer>(&input, &output);
    }
}

// The sum takes each input at the other's scale. The product reads on past the single factor.
int broadcast_qs16() {
    Data one({1}, QS16, {1}, {100, 0});
    Data zeros({8}, QS16, {0}, {1, 0});
    Data sum({8}, QS16);
    run<NEArithmeticAddition>(&one, &zeros, &sum, ConvertPolicy::SATURATE);
    Data ones({2, 2}, QS16, {1});
    Data factors({1, 2}, QS16, {2, 3});
    Data product({2, 2}, QS16);
    run<NEPixelWiseMultiplication>(&ones, &factors, &product, 1.0F, ConvertPolicy::SATURATE,
                                   RoundingPolicy::TO_ZERO);
    return confirm("acl-add-qs16-broadcast", sum[0], 1, 100) +
           confirm("acl-mul-qs16-broadcast", product[1], 3, 2);
}

int softmax() {
    Data wide({2}, F32, {2e38, -2e38});
    Data tiny({2}, F32);
    run<NESoftmaxLayer>(&wide, &tiny, 1e-38F);
    Data equal({20}, QU8, {0});
    Data shares({20}, QU8, {}, {1.0F / 256, 0});
    run<NESoftmaxLayer>(&equal, &shares);
    // The distance from the maximum, 255 steps, saturates at 127.
    std::vector<double> first_only(16, -128);
    first_only[0] = 127;
    Data far({16}, QS8, first_only, {1.0F / 64, 0});
    Data far_shares({16}, QS8, {}, {1.0F / 256, -128});
    run<NESoftmaxLayer>(&far, &far_shares);
    return confirm("acl-softmax-overflow", tiny[1], 0, 1 / (1 + exp(4))) +
           confirm("acl-softmax-truncation", shares[0], 12, 12.8) +
           confirm("acl-softmax-qs8", far_shares[1], -116, -124.3);
}

int huge_beta() {
    Data input({1}, QS8, {0}, {8192, 0});
    Data output({1}, QS8, {}, {1.0F / 256, -128});
    run<NESoftmaxLayer>(&input, &output, 1e35F);
    return confirm("acl-softmax-overflow", output[0], 0, 127);
}

double fully_connected(Data &&input, Data &&weights, Data &&output,
                       ActivationLayerInfo activation = {}) {
    FullyConnectedLayerInfo info;
    info.activation_info = activation;
    run<NEFullyConnectedLayer>(&input, &weights, nullptr, &output, info);
    return output[0];
}

int weighted() {
    const double nan = fully_connected({{3, 3}, F32, {NAN}}, {{3, 1}, F32, {1}}, {{1, 3}, F32});
    // 5 * 0.5 rounds to 3, and then 3 / 2 rounds to 2.
    const double twice =
        fully_connected({{1}, QU8, {5}}, {{1, 1}, QU8, {1}, {0.25, 0}}, {{1}, QU8});
    const double unclamped =
        fully_connected({{1}, QS8, {100}}, {{1, 1}, QS8, {1}}, {{1}, QS8, {}, {2, -30}},
                        {Activation::BOUNDED_RELU, 6});
    const double shifted =
        fully_connected({{1}, QU8, {1}}, {{1, 1}, QU8, {30}, {0x1p28F, 0}}, {{1}, QU8});
    const double vanished =
        fully_connected({{64}, QU8, {255}}, {{64, 1}, QU8, {255}, {0x1p-17F, 0}}, {{1}, QU8});
    return confirm("acl-overflow", shifted, 0, 255) +
           confirm("acl-small-multiplier", vanished, 0, 31.75) +
           confirm("acl-nan", nan, -INFINITY, NAN) +
           confirm("acl-double-rounding", twice, 2, 1.25) +
           confirm("acl-fully-connected-clamp", unclamped, 20, -27);
}

void gemm_overread() {
    Data input({1}, QU8, {1});
    input.ends_at_page = true;
    fully_connected(std::move(input), {{1, 1}, QU8, {1}, {0.125, 128}}, {{1}, QU8});
}

void depthwise_overread() {
    Data input({3, 1, 2}, F32, {1}, {}, NHWC);
    Data weights({3, 1, 1}, F32, {1}, {}, NHWC);
    Data output({3, 1, 2}, F32, {}, {}, NHWC);
    input.ends_at_page = true;
    run<NEDepthwiseConvolutionLayer>(&input, &weights, nullptr, &output, PadStrideInfo());
}

// The sum with the bias is one past the largest s32.
int wrapped_sum() {
    Data input({1}, QU8, {1});
    Data weights({1, 1}, QU8, {1}, {0.125, 0});
    Data bias({1}, S32, {INT32_MAX});
    Data output({1}, QU8);
    run<NEFullyConnectedLayer>(&input, &weights, &bias, &output);
    return confirm("acl-overflow", output[0], 0, 255);
}

// With padding only on the left, its taps are read from past the end of the input.
int depthwise_padding() {
    Data input({2, 2, 2}, F32, {1}, {}, NHWC);
    Data weights({2, 2, 1}, F32, {1}, {}, NHWC);
    Data output({2, 2, 2}, F32, {}, {}, NHWC);
    run<NEDepthwiseConvolutionLayer>(&input, &weights, nullptr, &output,
                                     PadStrideInfo(1, 1, 1, 0, 0, 0, DimensionRoundingType::FLOOR));
    return confirm("acl-depthwise-padding", output[0], STALE_FLOAT, 1);
}

// With padding only below, the row that needs it is left as it was.
int winograd_padding() {
    Data input({16, 1, 2}, F32, {1}, {}, NHWC);
    Data weights({16, 1, 3, 1}, F32, {1}, {}, NHWC);
    Data output({1, 1, 1}, F32, {-7}, {}, NHWC);
    run<NEConvolutionLayer>(&input, &weights, nullptr, &output,
                            PadStrideInfo(1, 1, 0, 0, 0, 1, DimensionRoundingType::FLOOR));
    return confirm("acl-winograd-padding", output[0], -7, 32);
}

// Every output is computed from the first pixel.
int depthwise_one_row() {
    Data input({2, 2, 1}, F32, {1, 2, 3, 4}, {}, NHWC);
    Data weights({2, 1, 1}, F32, {1}, {}, NHWC);
    Data output({2, 2, 1}, F32, {}, {}, NHWC);
    run<NEDepthwiseConvolutionLayer>(&input, &weights, nullptr, &output, PadStrideInfo());
    return confirm("acl-one-row", output[2], 1, 3);
}

} // namespace

int main() {
    const int missing = confirm_pooling() + large_floor() + clamp_of_nan() + requantized_clamp() +
                        overflow() + requantize() + broadcast_qs16() + softmax() +
                        overflowing_hard_swish() + huge_beta() + overflowing_addition() +
                        weighted() + depthwise_padding() + winograd_padding() +
                        depthwise_one_row() + wrapped_sum() +
                        confirm_crash("acl-overread", gemm_overread, SIGSEGV) +
                        confirm_crash("acl-overread", depthwise_overread, SIGSEGV) +
                        confirm_crash("acl-reshape-qs16", reshape_qs16, SIGABRT);
    return missing != 0;
}
