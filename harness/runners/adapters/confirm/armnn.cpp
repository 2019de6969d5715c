#include "../armnn/backends.hpp"
#include "confirm.h"

#include <armnn/Descriptors.hpp>
#include <cfloat>
#include <csignal>
#include <functional>

using namespace armnn;

namespace {

using AddLayer = std::function<IConnectableLayer *(INetwork &)>;

// Runs a network of one layer on CpuRef.
template <class Out, class In>
std::vector<Out> run(const AddLayer &add_layer, const TensorInfo &from, const TensorInfo &to,
                     const std::vector<In> &input) {
    static IRuntime *const runtime = create_runtime_with_backends().release();
    const INetworkPtr network = INetwork::Create();
    IConnectableLayer *layer = add_layer(*network);
    IOutputSlot &source = network->AddInputLayer(0)->GetOutputSlot(0);
    source.SetTensorInfo(from);
    source.Connect(layer->GetInputSlot(0));
    layer->GetOutputSlot(0).SetTensorInfo(to);
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
    NetworkId id = 0;
    runtime->LoadNetwork(id, Optimize(*network, {Compute::CpuRef}, runtime->GetDeviceSpec()));
    std::vector<Out> output(to.GetNumElements());
    runtime->EnqueueWorkload(id, {{0, ConstTensor(from, input.data())}},
                             {{0, Tensor(to, output.data())}});
    runtime->UnloadNetwork(id);
    return output;
}

TensorInfo info(std::vector<unsigned> shape, DataType type = DataType::Float32, float scale = 0) {
    return {static_cast<unsigned>(shape.size()), shape.data(), type, scale};
}

float activate(ActivationFunction function, float x) {
    const auto add = [=](INetwork &network) { return network.AddActivationLayer({function}); };
    return run<float, float>(add, info({1}), info({1}), {x})[0];
}

int activations() {
    return confirm("armnn-nan", activate(ActivationFunction::ReLu, NAN), 0, NAN) +
           confirm("armnn-hard-swish", activate(ActivationFunction::HardSwish, 1e38F), INFINITY,
                   1e38);
}

// A maximum with a window of one pixel.
AddLayer maximum(unsigned pad_right) {
    Pooling2dDescriptor descriptor;
    descriptor.m_PoolWidth = descriptor.m_PoolHeight = 1;
    descriptor.m_StrideX = descriptor.m_StrideY = 1;
    descriptor.m_PadRight = pad_right;
    return [=](INetwork &network) { return network.AddPooling2dLayer(descriptor); };
}

int pooling() {
    const float after =
        run<float, float>(maximum(2), info({1, 1, 1, 1}), info({1, 1, 1, 2}), {5})[1];
    const TensorInfo half = info({1, 1, 1, 1}, DataType::Float16);
    const __fp16 lowest = run<__fp16, __fp16>(maximum(0), half, half, {NAN})[0];
    return confirm("armnn-pool-empty-window", after, -FLT_MAX, 0) +
           confirm("armnn-pool-f16-lowest", lowest, -INFINITY, -65504);
}

AddLayer no_padding(size_t rank) {
    const PadDescriptor descriptor(std::vector<std::pair<unsigned, unsigned>>(rank, {0, 0}));
    return [=](INetwork &network) { return network.AddPadLayer(descriptor); };
}

int pad() {
    const TensorInfo rank_5 = info({1, 1, 1, 1, 1});
    return confirm("armnn-pad-rank-5", run<float, float>(no_padding(5), rank_5, rank_5, {7})[0], 0,
                   7);
}

// 2049 lies halfway between two values of f16, of which 2048 is the even one.
int half_tie() {
    const auto add = [](INetwork &network) { return network.AddFillLayer({2049}); };
    const __fp16 filled = run<__fp16, int32_t>(add, info({1}, DataType::Signed32),
                                               info({1}, DataType::Float16), {1})[0];
    return confirm("armnn-f16-ties", filled, 2050, 2048);
}

// beta * (x - max) is only -4.
int softmax() {
    SoftmaxDescriptor descriptor;
    descriptor.m_Beta = 1e-38F;
    const auto add = [=](INetwork &network) { return network.AddSoftmaxLayer(descriptor); };
    const float share = run<float, float>(add, info({2}), info({2}), {2e38F, -2e38F})[1];
    return confirm("armnn-softmax-overflow", share, 0, 1 / (1 + exp(4)));
}

void quantize_nan() {
    run<uint8_t, float>([](INetwork &network) { return network.AddQuantizeLayer(); }, info({1}),
                        info({1}, DataType::QAsymmU8, 1), {NAN});
}

} // namespace

int main() {
    const int missing = activations() + pooling() + pad() + half_tie() + softmax() +
                        confirm_crash("armnn-quantize-nan", quantize_nan, SIGABRT);
    return missing != 0;
}
