// Describes tensors to the library, and lends it the harness's memory.
#include "layer.hpp"

#include "callbacks.hpp"
#include "complete.h"

#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/Scheduler.h>
#include <cstring>
#include <stdexcept>
#include <twincheck/ops/norm.h>

namespace twincheck::acl {

using arm_compute::DataType;

namespace {

// Beside a qu8 input the library takes qu8 weights, unless they have a scale per channel.
constexpr int QU8_WEIGHT_ZERO_POINT = 128;

DataType data_type(tw_type type) {
    static constexpr std::array<DataType, TW_TYPE_COUNT> types = {
        DataType::F32,     DataType::F16, DataType::QASYMM8, DataType::QASYMM8_SIGNED,
        DataType::QSYMM16, DataType::S32,
    };
    return types.at(type);
}

// The library numbers axes from the innermost.
arm_compute::TensorShape reversed_shape(const tw_tensor &tensor) {
    arm_compute::TensorShape shape;
    for (size_t axis = 0; axis < tensor.rank; axis++) {
        shape.set(axis, tensor.shape[tensor.rank - 1 - axis]);
    }
    return shape;
}

} // namespace

void check(const arm_compute::Status &status) {
    if (!status) {
        // What precedes the file's name is the same in every message.
        const std::string message = status.error_description();
        const size_t file_end = message.find(".cpp:");
        const size_t folder_end = message.rfind('/', file_end);
        throw std::runtime_error(
            "ACL refuses: " + message.substr(folder_end == std::string::npos ? 0 : folder_end + 1));
    }
}

Layer::Layer(tw_plan &plan) : problem_(plan.problem), kernel_(*plan.kernel) {
    if (tw_adapter_has_empty_tensor(&problem_)) {
        throw std::runtime_error("ACL takes an empty tensor for one that is not yet described");
    }
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        if (present(slot) != nullptr) {
            describe(slot);
        }
    }
    build_function(*this);
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        if (present(slot) != nullptr && !is_constant(slot)) {
            request_padding(plan, slot);
        }
    }
}

bool Layer::is_constant(size_t slot) const {
    return problem_.op->operands == TW_WEIGHTED && slot > 0 && slot < TW_MAX_INPUTS;
}

void Layer::describe(size_t slot) {
    const tw_tensor &tensor = *tw_problem_tensor(&problem_, slot);
    const tw_quantization &given = tensor.quantization;
    arm_compute::TensorInfo info(reversed_shape(tensor), 1, data_type(tensor.type));
    if (given.channel_scales != nullptr) {
        info.set_data_type(DataType::QSYMM8_PER_CHANNEL);
        info.set_quantization_info(
            std::vector<float>(given.channel_scales, given.channel_scales + tensor.shape[0]));
    } else if (is_constant(slot) && tensor.type == TW_QS8 && problem_.inputs[0].type == TW_QU8) {
        info.set_data_type(DataType::QASYMM8);
        info.set_quantization_info({given.scale, QU8_WEIGHT_ZERO_POINT});
    } else if (tw_type_is_quantized(tensor.type)) {
        info.set_quantization_info({given.scale, given.zero_point});
    }
    tensors_[slot].allocator()->init(info);
}

void Layer::set_layout(tw_layout layout) {
    for (arm_compute::Tensor &tensor : tensors_) {
        tensor.info()->set_data_layout(layout == TW_NHWC ? arm_compute::DataLayout::NHWC
                                                         : arm_compute::DataLayout::NCHW);
    }
}

// Configuring a function pads the two innermost axes of its tensors.
void Layer::request_padding(tw_plan &plan, size_t slot) {
    const arm_compute::PaddingSize padding = tensors_[slot].info()->padding();
    if (padding.empty()) {
        return;
    }
    const tw_tensor &tensor = *tw_problem_tensor(&problem_, slot);
    const size_t last = tensor.rank - 1;
    std::array<size_t, TW_MAX_RANK> before{};
    std::array<size_t, TW_MAX_RANK> after{};
    before[last] = padding.left;
    after[last] = padding.right;
    if (last > 0) {
        before[last - 1] = padding.top;
        after[last - 1] = padding.bottom;
    } else {
        const size_t row = padding.left + tensor.shape[0] + padding.right;
        before[0] += padding.top * row;
        after[0] += padding.bottom * row;
    }
    tw_request_padding(&plan, slot, before.data(), after.data());
}

// Weights and bias go into the library's own memory, in the form that it takes.
void Layer::load_constant(size_t slot, const void *data) {
    arm_compute::Tensor &tensor = tensors_[slot];
    const arm_compute::ITensorInfo &info = *tensor.info();
    tensor.allocator()->allocate();
    const size_t size = info.element_size();
    const size_t count = info.tensor_shape().total_size();
    const size_t width = info.dimension(0);
    const bool transposed = slot == 1 && transposes_weights_;
    for (size_t i = 0; i < count; i++) {
        const size_t from = transposed ? i % width * (count / width) + i / width : i;
        uint8_t *element = tensor.ptr_to_element(
            arm_compute::index2coords(info.tensor_shape(), static_cast<int>(i)));
        std::memcpy(element, static_cast<const uint8_t *>(data) + from * size, size);
        if (info.data_type() == DataType::QASYMM8) {
            *element += QU8_WEIGHT_ZERO_POINT;
        }
    }
}

void Layer::prepare(const tw_buffers &buffers) {
    for (size_t slot = 0; slot < TW_MAX_INPUTS; slot++) {
        if (present(slot) != nullptr && is_constant(slot)) {
            load_constant(slot, buffers.inputs[slot]);
        }
    }
}

void Layer::run(const tw_buffers &buffers) {
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        if (present(slot) == nullptr || is_constant(slot)) {
            continue;
        }
        // The library fills the padding of an input.
        void *first = slot < TW_MAX_INPUTS ? const_cast<void *>(buffers.inputs[slot])
                                           : buffers.outputs[slot - TW_MAX_INPUTS];
        arm_compute::Tensor &tensor = tensors_[slot];
        check(tensor.allocator()->import_memory(static_cast<uint8_t *>(first) -
                                                tensor.info()->offset_first_element_in_bytes()));
    }
    function_->run();
    if (after_run_) {
        after_run_();
    }
}

} // namespace twincheck::acl

void tw_acl_complete(tw_kernel *kernel) {
    arm_compute::Scheduler::get().set_num_threads(1);
    twincheck::Callbacks<twincheck::acl::Layer>::install(*kernel);
    // Activation is the one function that documents running in place.
    kernel->limits =
        kernel->op == &tw_op_activation ? TW_DENSE_ONLY | TW_WHOLE_WINDOW_ONLY : TW_SIMPLE;
    // The vector exponential, in the library's NEMath.inl, sets a result that underflows to 0.
    if (kernel->op == &tw_op_softmax) {
        kernel->contract.subnormals = TW_SUBNORMALS_FLUSH;
    }
    // Its largest tile is that of F(6, 3), for windows of one row or column.
    if (std::strstr(kernel->name, "winograd") != nullptr) {
        kernel->contract.winograd = 6;
    }
    // It takes the variance from the mean square.
    if (kernel->op == &tw_op_norm) {
        kernel->contract.variance = TW_VARIANCE_ONE_PASS;
    }
}
