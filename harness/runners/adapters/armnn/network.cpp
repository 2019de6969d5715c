#include "network.hpp"

#include "backends.hpp"
#include "callbacks.hpp"
#include "complete.h"

#include <array>
#include <stdexcept>

namespace twincheck::armnn_adapter {
namespace {

armnn::IRuntime &runtime() {
    // Never destroyed: unloading the backend at exit races with the library's own statics.
    static armnn::IRuntime *const instance = create_runtime_with_backends().release();
    return *instance;
}

// The library's messages go on to spell out the case; reasons are counted, so keep the start.
[[noreturn]] void refuse(const std::string &message) {
    throw std::runtime_error("ArmNN refuses: " + message.substr(0, message.find_first_of("[(\n")));
}

// The library broadcasts only between tensors of one rank.
tw_tensor with_rank(const tw_tensor &tensor, uint32_t rank) {
    tw_tensor raised = tensor;
    const uint32_t added = rank - tensor.rank;
    raised.rank = rank;
    for (uint32_t axis = 0; axis < rank; axis++) {
        raised.shape[axis] = axis < added ? 1 : tensor.shape[axis - added];
    }
    return raised;
}

} // namespace

armnn::TensorInfo tensor_info(const tw_tensor &tensor) {
    using armnn::DataType;
    static constexpr std::array<DataType, TW_TYPE_COUNT> types = {
        DataType::Float32,  DataType::Float16,  DataType::QAsymmU8,
        DataType::QAsymmS8, DataType::QSymmS16, DataType::Signed32,
    };
    if (tensor.rank > armnn::MaxNumOfTensorDimensions) {
        throw std::runtime_error("ArmNN has at most 5 axes");
    }
    const std::vector<unsigned> shape(tensor.shape, tensor.shape + tensor.rank);
    armnn::TensorInfo info(tensor.rank, shape.data(), types.at(tensor.type));
    if (tw_type_is_quantized(tensor.type)) {
        info.SetQuantizationScale(tensor.quantization.scale);
        info.SetQuantizationOffset(tensor.quantization.zero_point);
    }
    return info;
}

Network::Network(const tw_plan &plan) : problem_(plan.problem) {
    const tw_tensor &output = problem_.outputs[0];
    if (tw_adapter_has_empty_tensor(&problem_)) {
        throw std::runtime_error("ArmNN takes an axis of size 0 for one whose size is not known");
    }
    if (problem_.op == &tw_op_fill) {
        fill_shape_.assign(output.shape, output.shape + output.rank);
        inputs_.emplace_back(armnn::TensorShape({output.rank}), armnn::DataType::Signed32);
        return;
    }
    if (problem_.op->operands == TW_TWO_INPUTS) {
        inputs_ = {tensor_info(with_rank(problem_.inputs[0], output.rank)),
                   tensor_info(with_rank(problem_.inputs[1], output.rank))};
    } else {
        inputs_ = {tensor_info(problem_.inputs[0])};
    }
}

Network::~Network() {
    if (id_) {
        runtime().UnloadNetwork(*id_);
    }
}

armnn::INetworkPtr Network::build(const tw_buffers &buffers) const {
    armnn::INetworkPtr network = armnn::INetwork::Create();
    armnn::IConnectableLayer *layer = add_layer(*network, problem_, buffers);
    for (unsigned i = 0; i < inputs_.size(); i++) {
        armnn::IConnectableLayer *input = network->AddInputLayer(static_cast<int>(i));
        input->GetOutputSlot(0).SetTensorInfo(inputs_[i]);
        if (layer == nullptr) {
            layer = input;
        } else {
            input->GetOutputSlot(0).Connect(layer->GetInputSlot(i));
        }
    }
    layer->GetOutputSlot(0).SetTensorInfo(tensor_info(problem_.outputs[0]));
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
    return network;
}

void Network::prepare(const tw_buffers &buffers) {
    std::vector<std::string> messages;
    std::string message;
    try {
        const armnn::INetworkPtr network = build(buffers);
        armnn::IOptimizedNetworkPtr optimized =
            armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime().GetDeviceSpec(), {},
                            armnn::Optional<std::vector<std::string> &>(messages));
        armnn::NetworkId id = 0;
        if (optimized &&
            runtime().LoadNetwork(id, std::move(optimized), message) == armnn::Status::Success) {
            id_ = id;
            return;
        }
    } catch (const armnn::Exception &error) {
        message = error.what();
    }
    refuse(messages.empty() ? message : messages.front());
}

void Network::run(const tw_buffers &buffers) {
    armnn::InputTensors inputs;
    for (size_t i = 0; i < inputs_.size(); i++) {
        const void *data = fill_shape_.empty() ? buffers.inputs[i] : fill_shape_.data();
        inputs.emplace_back(i, armnn::ConstTensor(inputs_[i], data));
    }
    const armnn::Tensor output(tensor_info(problem_.outputs[0]), buffers.outputs[0]);
    if (!id_ || runtime().EnqueueWorkload(*id_, inputs, {{0, output}}) != armnn::Status::Success) {
        throw std::runtime_error("ArmNN loaded the network but does not run it");
    }
}

} // namespace twincheck::armnn_adapter

void tw_armnn_complete(tw_kernel *kernel) {
    twincheck::Callbacks<twincheck::armnn_adapter::Network>::install(*kernel);
    kernel->limits = TW_SIMPLE;
    // CpuRef decodes every element to a float before it computes.
    kernel->contract.sums = TW_SUMS_FLOAT;
}
