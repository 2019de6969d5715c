// The library's function for each op.
#include "layer.hpp"

#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/NEON/functions/NEActivationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEArithmeticAddition.h>
#include <arm_compute/runtime/NEON/functions/NEConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NECopy.h>
#include <arm_compute/runtime/NEON/functions/NEDepthwiseConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEDequantizationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEFill.h>
#include <arm_compute/runtime/NEON/functions/NEFloor.h>
#include <arm_compute/runtime/NEON/functions/NEFullyConnectedLayer.h>
#include <arm_compute/runtime/NEON/functions/NEPadLayer.h>
#include <arm_compute/runtime/NEON/functions/NEPermute.h>
#include <arm_compute/runtime/NEON/functions/NEPixelWiseMultiplication.h>
#include <arm_compute/runtime/NEON/functions/NEPoolingLayer.h>
#include <arm_compute/runtime/NEON/functions/NEQuantizationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEReshapeLayer.h>
#include <arm_compute/runtime/NEON/functions/NESoftmaxLayer.h>
#include <cmath>
#include <map>
#include <stdexcept>

namespace twincheck::acl {

using namespace arm_compute;
using Activation = ActivationLayerInfo::ActivationFunction;

PadStrideInfo pad_and_stride(const tw_slide &y, const tw_slide &x, tw_rounding rounding) {
    return PadStrideInfo(x.stride, y.stride, x.pad_before, x.pad_after, y.pad_before, y.pad_after,
                         rounding == TW_ROUND_FLOOR ? DimensionRoundingType::FLOOR
                                                    : DimensionRoundingType::CEIL);
}

ActivationLayerInfo fused_clamp(const float *clamp) {
    if (clamp[0] == -INFINITY && clamp[1] == INFINITY) {
        return {};
    }
    if (clamp[0] == 0) {
        return {clamp[1] == INFINITY ? Activation::RELU : Activation::BOUNDED_RELU, clamp[1]};
    }
    return {Activation::LU_BOUNDED_RELU, clamp[1], clamp[0]};
}

namespace {

PixelValue pixel_value(const tw_tensor &tensor, double value) {
    const tw_adapter_element element = tw_adapter_encode(&tensor, value);
    switch (tw_type_size(tensor.type)) {
    case 1:
        return {element.byte};
    case 2:
        return {element.s16};
    default:
        return {element.s32};
    }
}

// The library numbers the elements of the whole input; twincheck numbers the pixels of a plane.
void translate_indices(const Tensor &indices, size_t pixel_step, size_t plane) {
    const TensorShape &shape = indices.info()->tensor_shape();
    for (size_t i = 0; i < shape.total_size(); i++) {
        auto *index = reinterpret_cast<uint32_t *>(
            indices.ptr_to_element(index2coords(shape, static_cast<int>(i))));
        *index = *index / pixel_step % plane;
    }
}

void build_pool2d(Layer &layer) {
    const tw_problem &problem = layer.problem();
    const tw_pool2d_params &params = problem.params.pool2d;
    const tw_slide y = tw_pool2d_slide(&problem, TW_Y);
    const tw_slide x = tw_pool2d_slide(&problem, TW_X);
    const PoolingType type = params.mode == TW_POOL_MAX   ? PoolingType::MAX
                             : params.mode == TW_POOL_AVG ? PoolingType::AVG
                                                          : PoolingType::L2;
    if (tw_adapter_empty_rule_differs(&problem, TW_EMPTY_INIT)) {
        throw std::runtime_error("ACL has no empty=zero");
    }
    const bool is_floor =
        params.round != TW_ROUND_CEIL && tw_adapter_rounds_like(&problem, TW_ROUND_FLOOR);
    layer.set_layout(params.layout);
    PoolingLayerInfo info(type, Size2D(x.window, y.window), layer.input(0)->info()->data_layout(),
                          pad_and_stride(y, x, is_floor ? TW_ROUND_FLOOR : TW_ROUND_CEIL),
                          params.count == TW_COUNT_EXCLUDE);
#if ACL_RELEASE >= 24
    info.use_inf_as_limit = params.init == TW_INIT_INF;
#endif
    Tensor *indices = layer.output(1);
    if (indices != nullptr) {
        indices->info()->set_data_type(DataType::U32);
        const size_t pixel_step = params.layout == TW_NHWC ? problem.inputs[0].shape[3] : 1;
        layer.after_run([=] { translate_indices(*indices, pixel_step, y.size * x.size); });
    }
    layer.build<NEPoolingLayer>(layer.input(0), layer.output(0), info, indices);
}

ActivationLayerInfo activation_info(const tw_activation_params &params) {
    switch (params.fn) {
    case TW_FN_HARD_SWISH:
        return {Activation::HARD_SWISH};
    case TW_FN_RELU:
        return {Activation::RELU};
    case TW_FN_CLAMP:
        return {Activation::LU_BOUNDED_RELU, params.b, params.a};
    case TW_FN_LEAKY_RELU:
        return {Activation::LEAKY_RELU, params.a};
    case TW_FN_LOGISTIC:
        return {Activation::LOGISTIC};
    case TW_FN_TANH:
        return {Activation::TANH, 1, 1};
    case TW_FN_ELU:
        return {Activation::ELU, params.a};
#if ACL_RELEASE >= 24
    case TW_FN_SWISH:
        return {Activation::SWISH, 1};
    case TW_FN_GELU:
        return {Activation::GELU};
#endif
    default:
        throw std::runtime_error("ACL does not have this activation");
    }
}

void build_activation(Layer &layer) {
    layer.build<NEActivationLayer>(layer.input(0), layer.output(0),
                                   activation_info(layer.problem().params.activation));
}

template <class Function> void build_unary(Layer &layer) {
    layer.build<Function>(layer.input(0), layer.output(0));
}

void build_pad(Layer &layer) {
    const tw_tensor &input = layer.problem().inputs[0];
    const tw_pad_params &params = layer.problem().params.pad;
    PaddingList padding;
    for (size_t axis = input.rank; axis-- > 0;) {
        padding.emplace_back(params.pads[2 * axis], params.pads[2 * axis + 1]);
    }
    layer.build<NEPadLayer>(layer.input(0), layer.output(0), padding,
                            pixel_value(input, params.value));
}

void build_fill(Layer &layer) {
    const tw_problem &problem = layer.problem();
    // NEFill has no validate.
    layer.build_unchecked<NEFill>(layer.output(0),
                                  pixel_value(problem.outputs[0], problem.params.fill.value));
}

void build_permute(Layer &layer) {
    const tw_permute_params &params = layer.problem().params.permute;
    const size_t last = params.rank - 1;
    PermutationVector permutation;
    for (size_t axis = 0; axis <= last; axis++) {
        permutation.set(axis, last - params.perm[last - axis]);
    }
    layer.build<NEPermute>(layer.input(0), layer.output(0), permutation);
}

void build_convert(Layer &layer) {
    if (tw_type_is_float(layer.problem().outputs[0].type)) {
        build_unary<NEDequantizationLayer>(layer);
    } else {
        build_unary<NEQuantizationLayer>(layer);
    }
}

void build_add(Layer &layer) {
    layer.build<NEArithmeticAddition>(layer.input(0), layer.input(1), layer.output(0),
                                      ConvertPolicy::SATURATE);
}

void build_mul(Layer &layer) {
    // A scale of 1 is accepted only with TO_ZERO.
    layer.build<NEPixelWiseMultiplication>(layer.input(0), layer.input(1), layer.output(0), 1.0F,
                                           ConvertPolicy::SATURATE, RoundingPolicy::TO_ZERO);
}

void build_softmax(Layer &layer) {
    if (!tw_adapter_is_innermost_axis(&layer.problem())) {
        throw std::runtime_error("ACL's softmax is along the innermost axis");
    }
    layer.build<NESoftmaxLayer>(layer.input(0), layer.output(0),
                                layer.problem().params.softmax.beta);
}

void build_fully_connected(Layer &layer) {
    FullyConnectedLayerInfo info;
    info.activation_info = fused_clamp(layer.problem().params.fully_connected.clamp);
    layer.build<NEFullyConnectedLayer>(layer.input(0), layer.input(1), layer.input(2),
                                       layer.output(0), info);
}

void build_conv2d(Layer &layer) {
    const tw_problem &problem = layer.problem();
    const tw_slide y = tw_conv2d_slide(&problem, TW_Y);
    const tw_slide x = tw_conv2d_slide(&problem, TW_X);
    const PadStrideInfo geometry = pad_and_stride(y, x, TW_ROUND_FLOOR);
    const Size2D dilation(x.dilation, y.dilation);
    const ActivationLayerInfo clamp = fused_clamp(problem.params.conv2d.clamp);
    const size_t groups = problem.params.conv2d.groups;
    layer.set_layout(TW_NHWC);
    if (groups == 1) {
        layer.build<NEConvolutionLayer>(layer.input(0), layer.input(1), layer.input(2),
                                        layer.output(0), geometry, WeightsInfo(), dilation, clamp);
        const ConvolutionMethod method = NEConvolutionLayer::get_convolution_method(
            layer.input(0)->info(), layer.input(1)->info(), layer.output(0)->info(), geometry,
            WeightsInfo(), dilation, clamp);
        if ((method == ConvolutionMethod::WINOGRAD) != (layer.kernel().contract.winograd > 0)) {
            throw std::runtime_error("ACL picks the method of another entry");
        }
        return;
    }
    if (!tw_adapter_is_depthwise(&problem)) {
        throw std::runtime_error("ACL has groups only in depthwise convolution");
    }
    const size_t outputs = problem.inputs[1].shape[0];
    layer.input(1)->info()->set_tensor_shape(TensorShape(outputs, x.window, y.window));
    layer.transpose_weights();
    layer.build<NEDepthwiseConvolutionLayer>(layer.input(0), layer.input(1), layer.input(2),
                                             layer.output(0), geometry, outputs / groups, clamp,
                                             dilation);
}

} // namespace

void build_function(Layer &layer) {
    static const std::map<const tw_op *, void (*)(Layer &)> builders = {
        {&tw_op_pool2d, build_pool2d},
        {&tw_op_activation, build_activation},
        {&tw_op_floor, build_unary<NEFloor>},
        {&tw_op_copy, build_unary<NECopy>},
        {&tw_op_pad, build_pad},
        {&tw_op_fill, build_fill},
        {&tw_op_permute, build_permute},
        {&tw_op_reshape, build_unary<NEReshapeLayer>},
        {&tw_op_convert, build_convert},
        {&tw_op_add, build_add},
        {&tw_op_mul, build_mul},
        {&tw_op_softmax, build_softmax},
        {&tw_op_fully_connected, build_fully_connected},
        {&tw_op_conv2d, build_conv2d},
    };
#if ACL_RELEASE >= 24
    if (build_newer_function(layer)) {
        return;
    }
#endif
    builders.at(layer.problem().op)(layer);
}

} // namespace twincheck::acl
