// The library's layer for each op.
#include "network.hpp"

#include <armnn/Descriptors.hpp>
#include <cstring>
#include <map>
#include <stdexcept>

namespace twincheck::armnn_adapter {
namespace {

using namespace armnn;

struct Request {
    INetwork &network;
    const tw_problem &problem;
    const tw_buffers &buffers;
};

template <class Descriptor>
void set_geometry(Descriptor &descriptor, const tw_slide &y, const tw_slide &x, tw_layout layout) {
    descriptor.m_PadTop = y.pad_before;
    descriptor.m_PadBottom = y.pad_after;
    descriptor.m_PadLeft = x.pad_before;
    descriptor.m_PadRight = x.pad_after;
    descriptor.m_StrideY = y.stride;
    descriptor.m_StrideX = x.stride;
    descriptor.m_DataLayout = layout == TW_NHWC ? DataLayout::NHWC : DataLayout::NCHW;
}

IConnectableLayer *add_pool2d(const Request &request) {
    const tw_pool2d_params &params = request.problem.params.pool2d;
    const tw_slide y = tw_pool2d_slide(&request.problem, TW_Y);
    const tw_slide x = tw_pool2d_slide(&request.problem, TW_X);
    if (tw_adapter_empty_rule_differs(&request.problem, TW_EMPTY_ZERO)) {
        throw std::runtime_error("ArmNN has only empty=zero");
    }
    Pooling2dDescriptor descriptor;
    set_geometry(descriptor, y, x, params.layout);
    descriptor.m_PoolHeight = y.window;
    descriptor.m_PoolWidth = x.window;
    descriptor.m_PoolType = params.mode == TW_POOL_MAX   ? PoolingAlgorithm::Max
                            : params.mode == TW_POOL_AVG ? PoolingAlgorithm::Average
                                                         : PoolingAlgorithm::L2;
    descriptor.m_PaddingMethod =
        params.count == TW_COUNT_EXCLUDE ? PaddingMethod::Exclude : PaddingMethod::IgnoreValue;
    descriptor.m_OutputShapeRounding =
        params.round == TW_ROUND_FLOOR ? OutputShapeRounding::Floor : OutputShapeRounding::Ceiling;
    return request.network.AddPooling2dLayer(descriptor);
}

ActivationDescriptor activation_descriptor(const tw_activation_params &params) {
    switch (params.fn) {
    case TW_FN_HARD_SWISH:
        return {ActivationFunction::HardSwish};
    case TW_FN_RELU:
        return {ActivationFunction::ReLu};
    case TW_FN_CLAMP:
        return {ActivationFunction::BoundedReLu, params.b, params.a};
    case TW_FN_LEAKY_RELU:
        return {ActivationFunction::LeakyReLu, params.a};
    case TW_FN_LOGISTIC:
        return {ActivationFunction::Sigmoid};
    case TW_FN_TANH:
        return {ActivationFunction::TanH, 1, 1};
    case TW_FN_ELU:
        return {ActivationFunction::Elu, params.a};
    default:
        throw std::runtime_error("ArmNN does not have this activation");
    }
}

IConnectableLayer *add_activation(const Request &request) {
    return request.network.AddActivationLayer(
        activation_descriptor(request.problem.params.activation));
}

// The value of pad or fill, which the library takes as a float.
float float_value(const tw_tensor &tensor, double value) {
    if (tensor.type == TW_S32 && static_cast<float>(value) != value) {
        throw std::runtime_error("ArmNN takes an s32 value as a float");
    }
    return static_cast<float>(value);
}

IConnectableLayer *add_pad(const Request &request) {
    const tw_tensor &input = request.problem.inputs[0];
    const tw_pad_params &params = request.problem.params.pad;
    PadDescriptor descriptor;
    for (size_t axis = 0; axis < input.rank; axis++) {
        descriptor.m_PadList.emplace_back(params.pads[2 * axis], params.pads[2 * axis + 1]);
    }
    descriptor.m_PadValue = float_value(input, params.value);
    // Unlike that of fill, a quantized pad value is the stored integer.
    if (tw_type_is_quantized(input.type)) {
        descriptor.m_PadValue =
            static_cast<float>(tw_adapter_quantize(&input, descriptor.m_PadValue));
    }
    return request.network.AddPadLayer(descriptor);
}

IConnectableLayer *add_fill(const Request &request) {
    const tw_problem &problem = request.problem;
    return request.network.AddFillLayer(
        FillDescriptor(float_value(problem.outputs[0], problem.params.fill.value)));
}

IConnectableLayer *add_permute(const Request &request) {
    const tw_permute_params &params = request.problem.params.permute;
    const std::vector<unsigned> axes(params.perm, params.perm + params.rank);
    return request.network.AddTransposeLayer(
        TransposeDescriptor(PermutationVector(axes.data(), params.rank)));
}

IConnectableLayer *add_reshape(const Request &request) {
    return request.network.AddReshapeLayer(
        ReshapeDescriptor(tensor_info(request.problem.outputs[0]).GetShape()));
}

IConnectableLayer *add_convert(const Request &request) {
    return tw_type_is_float(request.problem.outputs[0].type) ? request.network.AddDequantizeLayer()
                                                             : request.network.AddQuantizeLayer();
}

IConnectableLayer *add_softmax(const Request &request) {
    SoftmaxDescriptor descriptor;
    descriptor.m_Axis = static_cast<int>(request.problem.params.softmax.axis);
    descriptor.m_Beta = request.problem.params.softmax.beta;
    return request.network.AddSoftmaxLayer(descriptor);
}

// Weights and bias in the library's terms. The layer copies them when it is added.
class Constants {
  public:
    // Depthwise weights go from (C*M)xHxWx1 to MxCxHxW.
    Constants(const Request &request, bool depthwise)
        : weight_info_(tensor_info(request.problem.inputs[1])),
          bias_data_(request.buffers.inputs[2]) {
        const tw_problem &problem = request.problem;
        const tw_tensor &weights = problem.inputs[1];
        const size_t outputs = weights.shape[0];
        const size_t channels = depthwise ? problem.params.conv2d.groups : outputs;
        const size_t multiplier = outputs / channels;
        const size_t filter = tw_tensor_span(&weights) / outputs;
        const auto *given = static_cast<const uint8_t *>(request.buffers.inputs[1]);
        weight_data_.resize(outputs * filter);
        for (size_t i = 0; i < outputs; i++) {
            const size_t place = i % multiplier * channels + i / multiplier;
            std::memcpy(&weight_data_[place * filter], given + i * filter, filter);
        }
        if (depthwise) {
            const TensorShape &shape = weight_info_.GetShape();
            weight_info_.SetShape({static_cast<unsigned>(multiplier),
                                   static_cast<unsigned>(channels), shape[1], shape[2]});
        }
        if (problem.inputs[2].rank > 0) {
            bias_info_ = tensor_info(problem.inputs[2]);
        }
        if (tw_type_is_quantized(weights.type)) {
            set_scales(problem);
            convert_to(problem.inputs[0].type);
        }
    }

    ConstTensor weights() const {
        return {weight_info_, weight_data_.data()};
    }

    Optional<ConstTensor> bias() const {
        return bias_info_ ? Optional<ConstTensor>(ConstTensor(*bias_info_, bias_data_))
                          : Optional<ConstTensor>(EmptyOptional());
    }

  private:
    void set_scales(const tw_problem &problem) {
        const tw_tensor &weights = problem.inputs[1];
        const float *per_channel = weights.quantization.channel_scales;
        std::vector<float> scales = {weights.quantization.scale};
        if (per_channel != nullptr) {
            scales.assign(per_channel, per_channel + weights.shape[0]);
            weight_info_.SetDataType(DataType::QSymmS8);
            weight_info_.SetQuantizationScales(scales);
            weight_info_.SetQuantizationDim(0U);
        }
        if (bias_info_) {
            for (float &scale : scales) {
                scale *= problem.inputs[0].quantization.scale;
            }
            bias_info_->SetQuantizationScales(scales);
            bias_info_->SetQuantizationDim(weight_info_.GetQuantizationDim());
        }
    }

    // Weights with one scale must have the input's type.
    void convert_to(tw_type type) {
        if (type == TW_QS8 || weight_info_.HasPerAxisQuantization()) {
            return;
        }
        std::vector<uint8_t> converted;
        for (const uint8_t byte : weight_data_) {
            if (type == TW_QU8) {
                converted.push_back(byte ^ 0x80);
            } else {
                converted.push_back(byte);
                converted.push_back(byte < 0x80 ? 0 : 0xff);
            }
        }
        weight_data_ = converted;
        weight_info_.SetDataType(type == TW_QU8 ? DataType::QAsymmU8 : DataType::QSymmS16);
        weight_info_.SetQuantizationOffset(type == TW_QU8 ? 128 : 0);
    }

    TensorInfo weight_info_;
    std::vector<uint8_t> weight_data_;
    std::optional<TensorInfo> bias_info_;
    const void *bias_data_;
};

IConnectableLayer *add_fully_connected(const Request &request) {
    const Constants constants(request, false);
    FullyConnectedDescriptor descriptor;
    descriptor.m_BiasEnabled = constants.bias().has_value();
    descriptor.m_TransposeWeightMatrix = true;
    return request.network.AddFullyConnectedLayer(descriptor, constants.weights(),
                                                  constants.bias());
}

template <class Descriptor> Descriptor convolution_descriptor(const tw_problem &problem) {
    const tw_slide y = tw_conv2d_slide(&problem, TW_Y);
    const tw_slide x = tw_conv2d_slide(&problem, TW_X);
    Descriptor descriptor;
    set_geometry(descriptor, y, x, TW_NHWC);
    descriptor.m_DilationY = y.dilation;
    descriptor.m_DilationX = x.dilation;
    descriptor.m_BiasEnabled = problem.inputs[2].rank > 0;
    return descriptor;
}

IConnectableLayer *add_conv2d(const Request &request) {
    const tw_problem &problem = request.problem;
    const bool depthwise = tw_adapter_is_depthwise(&problem);
    if (problem.params.conv2d.groups > 1 && !depthwise) {
        throw std::runtime_error("ArmNN has groups only in depthwise convolution");
    }
    const Constants constants(request, depthwise);
    if (depthwise) {
        return request.network.AddDepthwiseConvolution2dLayer(
            convolution_descriptor<DepthwiseConvolution2dDescriptor>(problem), constants.weights(),
            constants.bias());
    }
    return request.network.AddConvolution2dLayer(
        convolution_descriptor<Convolution2dDescriptor>(problem), constants.weights(),
        constants.bias());
}

} // namespace

IConnectableLayer *add_layer(INetwork &network, const tw_problem &problem,
                             const tw_buffers &buffers) {
    static const std::map<const tw_op *, IConnectableLayer *(*)(const Request &)> adders = {
        {&tw_op_pool2d, add_pool2d},
        {&tw_op_activation, add_activation},
        {&tw_op_floor, [](const Request &request) { return request.network.AddFloorLayer(); }},
        {&tw_op_copy, [](const Request &) -> IConnectableLayer * { return nullptr; }},
        {&tw_op_pad, add_pad},
        {&tw_op_fill, add_fill},
        {&tw_op_permute, add_permute},
        {&tw_op_reshape, add_reshape},
        {&tw_op_convert, add_convert},
        {&tw_op_add, [](const Request &request) { return request.network.AddAdditionLayer(); }},
        {&tw_op_mul,
         [](const Request &request) { return request.network.AddMultiplicationLayer(); }},
        {&tw_op_softmax, add_softmax},
        {&tw_op_fully_connected, add_fully_connected},
        {&tw_op_conv2d, add_conv2d},
    };
    return adders.at(problem.op)({network, problem, buffers});
}

} // namespace twincheck::armnn_adapter
