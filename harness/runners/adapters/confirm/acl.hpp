// Runs one function of Arm Compute Library the way its examples do.
#pragma once

#include "confirm.h"

#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/Scheduler.h>
#include <arm_compute/runtime/Tensor.h>
#include <cstring>
#include <sys/mman.h>
#include <vector>

using namespace arm_compute;

constexpr DataType F32 = DataType::F32;
constexpr DataType QU8 = DataType::QASYMM8;
constexpr DataType QS8 = DataType::QASYMM8_SIGNED;
constexpr DataType QS16 = DataType::QSYMM16;
constexpr DataType S32 = DataType::S32;
constexpr DataLayout NCHW = DataLayout::NCHW;
constexpr DataLayout NHWC = DataLayout::NHWC;

// Every byte of an output, of padding and of what follows a tensor starts as STALE.
constexpr int STALE = 77;
constexpr double STALE_FLOAT = 215274704;

// A tensor, innermost axis first, whose stored values repeat those given.
class Data : public Tensor {
  public:
    Data(const std::vector<size_t> &shape, DataType type, std::vector<double> values = {},
         const QuantizationInfo &quantization = {1, 0}, DataLayout layout = NCHW)
        : values_(std::move(values)) {
        TensorShape sizes;
        for (size_t axis = 0; axis < shape.size(); axis++) {
            sizes.set(axis, shape[axis]);
        }
        TensorInfo description(sizes, 1, type, quantization);
        description.set_data_layout(layout);
        allocator()->init(description);
    }

    bool ends_at_page = false;

    void load() {
        // An unreadable page follows the memory.
        const size_t page = getpagesize();
        auto *memory = static_cast<uint8_t *>(
            mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        std::memset(memory, STALE, page);
        mprotect(memory + page, page, PROT_NONE);
        const size_t offset = ends_at_page ? page - info()->total_size() : 0;
        allocator()->import_memory(memory + offset).throw_if_error();
        for (size_t i = 0; !values_.empty() && i < info()->tensor_shape().total_size(); i++) {
            visit(i, [&](auto &element) { element = values_[i % values_.size()]; });
        }
    }

    double operator[](size_t i) {
        double value = 0;
        visit(i, [&](auto &element) { value = element; });
        return value;
    }

  private:
    template <class Action> void visit(size_t i, Action action) {
        void *element = ptr_to_element(index2coords(info()->tensor_shape(), static_cast<int>(i)));
        switch (info()->data_type()) {
        case F32:
            return action(*static_cast<float *>(element));
        case QU8:
            return action(*static_cast<uint8_t *>(element));
        case QS16:
            return action(*static_cast<int16_t *>(element));
        case S32:
        case DataType::U32:
            return action(*static_cast<int32_t *>(element));
        default:
            return action(*static_cast<int8_t *>(element));
        }
    }

    std::vector<double> values_;
};

template <class Argument> const Argument &described(const Argument &argument) {
    return argument;
}

inline ITensorInfo *described(Data *data) {
    return data->info();
}

template <class Argument> void load(const Argument & /*argument*/) {
}

inline void load(Data *data) {
    data->load();
}

// Validates, configures, allocates and runs. Throws if the library refuses the arguments.
template <class Function, class... Arguments> void run(const Arguments &...arguments) {
    Scheduler::get().set_num_threads(1);
    Function::validate(described(arguments)...).throw_if_error();
    Function function;
    function.configure(arguments...);
    (load(arguments), ...);
    function.run();
}

// Returns how many of the findings in pooling did not show.
int confirm_pooling();
