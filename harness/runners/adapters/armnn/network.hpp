// An ArmNN network of one layer, on the CpuRef backend.
#pragma once

#include "adapter.h"

#include <armnn/IRuntime.hpp>
#include <optional>
#include <vector>

namespace twincheck::armnn_adapter {

armnn::TensorInfo tensor_info(const tw_tensor &tensor);

// Adds the layer for the problem's op. Null means that the input is the output.
armnn::IConnectableLayer *add_layer(armnn::INetwork &network, const tw_problem &problem,
                                    const tw_buffers &buffers);

class Network {
  public:
    explicit Network(const tw_plan &plan);
    Network(const Network &) = delete;
    Network &operator=(const Network &) = delete;
    ~Network();

    // Builds and loads the network: its layer needs the weights.
    void prepare(const tw_buffers &buffers);
    void run(const tw_buffers &buffers);

  private:
    armnn::INetworkPtr build(const tw_buffers &buffers) const;

    tw_problem problem_;
    std::vector<armnn::TensorInfo> inputs_;
    std::vector<int32_t> fill_shape_; // the one input of a fill layer
    std::optional<armnn::NetworkId> id_;
};

} // namespace twincheck::armnn_adapter
