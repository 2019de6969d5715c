// The functions that only the adapter for release 24.11 calls. It shares the rest with ../acl.
#include "../acl/layer.hpp"

#include <arm_compute/function_info/MatMulInfo.h>
#include <arm_compute/runtime/NEON/functions/NEDirectConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEGEMMConv2d.h>
#include <arm_compute/runtime/NEON/functions/NEMatMul.h>
#include <arm_compute/runtime/NEON/functions/NEMeanStdDevNormalizationLayer.h>
#include <arm_compute/runtime/NEON/functions/NEReductionOperation.h>
#include <arm_compute/runtime/NEON/functions/NESoftmaxLayer.h>
#include <arm_compute/runtime/NEON/functions/NEWinogradConvolutionLayer.h>
#include <cstring>
#include <stdexcept>
#include <twincheck/ops/matmul.h>
#include <twincheck/ops/norm.h>
#include <twincheck/ops/reduce.h>

namespace twincheck::acl {
namespace {

using namespace arm_compute;

// The library's number for an axis of input 0. It has none for outer axes of size 1.
unsigned library_axis(Layer &layer, int32_t axis) {
    const auto rank = static_cast<int32_t>(layer.problem().inputs[0].rank);
    const unsigned reversed = axis < 0 ? -1 - axis : rank - 1 - axis;
    if (reversed >= layer.input(0)->info()->num_dimensions()) {
        throw std::runtime_error("ACL drops outer axes of size 1");
    }
    return reversed;
}

void build_softmax(Layer &layer) {
    const tw_softmax_params &params = layer.problem().params.softmax;
    layer.build<NESoftmaxLayer>(layer.input(0), layer.output(0), params.beta,
                                library_axis(layer, params.axis));
}

void build_reduce(Layer &layer) {
    static constexpr std::array operations = {ReductionOperation::SUM, ReductionOperation::MEAN_SUM,
                                              ReductionOperation::MAX, ReductionOperation::MIN};
    const auto &params = *static_cast<const tw_reduce_params *>(tw_params_of(&layer.problem()));
    if (params.axis_count != 1) {
        throw std::runtime_error("ACL reduces along one axis");
    }
    layer.build<NEReductionOperation>(layer.input(0), layer.output(0),
                                      library_axis(layer, params.axes[0]),
                                      operations.at(params.mode), params.keep);
}

void build_norm(Layer &layer) {
    const auto &params = *static_cast<const tw_norm_params *>(tw_params_of(&layer.problem()));
    layer.build<NEMeanStdDevNormalizationLayer>(layer.input(0), layer.output(0), params.epsilon);
}

void build_matmul(Layer &layer) {
    const tw_problem &problem = layer.problem();
    const auto &params = *static_cast<const tw_matmul_params *>(tw_params_of(&problem));
    if (problem.inputs[0].rank < 2 || problem.inputs[1].rank < 2) {
        throw std::runtime_error("ACL multiplies only matrices");
    }
    layer.input(0)->info()->set_are_values_constant(false);
    layer.input(1)->info()->set_are_values_constant(false);
    MatMulInfo info;
    info.adj_lhs((params.transpose & TW_TRANSPOSE_LEFT) != 0);
    info.adj_rhs((params.transpose & TW_TRANSPOSE_RIGHT) != 0);
    layer.build<NEMatMul>(layer.input(0), layer.input(1), layer.output(0), info,
                          CpuMatMulSettings());
}

// One method of convolution, whichever NEConvolutionLayer would pick.
template <class Function> void build_conv2d(Layer &layer) {
    const tw_problem &problem = layer.problem();
    const PadStrideInfo geometry = pad_and_stride(tw_conv2d_slide(&problem, TW_Y),
                                                  tw_conv2d_slide(&problem, TW_X), TW_ROUND_FLOOR);
    const ActivationLayerInfo clamp = fused_clamp(problem.params.conv2d.clamp);
    const auto build = [&](const auto &...options) {
        layer.build<Function>(layer.input(0), layer.input(1), layer.input(2), layer.output(0),
                              options...);
    };
    layer.set_layout(TW_NHWC);
    if constexpr (std::is_same_v<Function, NEGEMMConv2d>) {
        build(Conv2dInfo(geometry, {1, 1}, clamp, false, 1));
    } else if constexpr (std::is_same_v<Function, NEWinogradConvolutionLayer>) {
        build(geometry, clamp, true); // without fast math it refuses some of its tiles
    } else {
        build(geometry, clamp);
    }
}

} // namespace

bool build_newer_function(Layer &layer) {
    static constexpr std::array<std::pair<const char *, void (*)(Layer &)>, 7> builders = {{
        {"_softmax_", build_softmax},
        {"_reduce_", build_reduce},
        {"_norm_", build_norm},
        {"_matmul_", build_matmul},
        {"_direct_", build_conv2d<NEDirectConvolutionLayer>},
        {"_indirect_", build_conv2d<NEGEMMConv2d>},
        {"_winograd_", build_conv2d<NEWinogradConvolutionLayer>},
    }};
    for (const auto &[word, build] : builders) {
        if (std::strstr(layer.kernel().name, word) != nullptr) {
            build(layer);
            return true;
        }
    }
    return false;
}

} // namespace twincheck::acl
