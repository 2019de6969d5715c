// One function of Arm Compute Library, with its tensors.
#pragma once

#include "adapter.h"

#if ACL_RELEASE >= 24
#include <arm_compute/function_info/ActivationLayerInfo.h>
#endif
#include <arm_compute/runtime/IFunction.h>
#include <arm_compute/runtime/Tensor.h>
#include <array>
#include <functional>
#include <memory>

namespace twincheck::acl {

// Throws the library's reason, unless `status` is a success.
void check(const arm_compute::Status &status);

class Layer {
  public:
    explicit Layer(tw_plan &plan);
    void prepare(const tw_buffers &buffers);
    void run(const tw_buffers &buffers);

    const tw_problem &problem() const {
        return problem_;
    }

    const tw_kernel &kernel() const {
        return kernel_;
    }

    // Null for a tensor that the problem does not have.
    arm_compute::Tensor *input(size_t index) {
        return present(index);
    }

    arm_compute::Tensor *output(size_t index) {
        return present(TW_MAX_INPUTS + index);
    }

    void set_layout(tw_layout layout);

    // Has prepare copy input 1, as if its shape were OxTAPS, in the order TAPSxO.
    void transpose_weights() {
        transposes_weights_ = true;
    }

    void after_run(std::function<void()> step) {
        after_run_ = std::move(step);
    }

    // Release builds of the library check nothing in configure, so validate must come first.
    template <class Function, class... Arguments> void build(const Arguments &...arguments) {
        check(Function::validate(description(arguments)...));
        build_unchecked<Function>(arguments...);
    }

    template <class Function, class... Arguments>
    void build_unchecked(const Arguments &...arguments) {
        auto function = std::make_unique<Function>();
        function->configure(arguments...);
        function_ = std::move(function);
    }

  private:
    template <class Argument> static const Argument &description(const Argument &argument) {
        return argument;
    }

    static arm_compute::ITensorInfo *description(arm_compute::Tensor *tensor) {
        return tensor != nullptr ? tensor->info() : nullptr;
    }

    arm_compute::Tensor *present(size_t slot) {
        return tw_problem_tensor(&problem_, slot)->rank > 0 ? &tensors_[slot] : nullptr;
    }

    bool is_constant(size_t slot) const;
    void describe(size_t slot);
    void request_padding(tw_plan &plan, size_t slot);
    void load_constant(size_t slot, const void *data);

    tw_problem problem_;
    const tw_kernel &kernel_;
    std::array<arm_compute::Tensor, TW_MAX_TENSORS> tensors_;
    std::unique_ptr<arm_compute::IFunction> function_;
    std::function<void()> after_run_;
    bool transposes_weights_ = false;
};

// Builds the function for the layer's op.
void build_function(Layer &layer);

// For release 24 only. Builds a function that is newer than the other adapter's, or returns false.
bool build_newer_function(Layer &layer);

// Parameters in the library's terms.
arm_compute::PadStrideInfo pad_and_stride(const tw_slide &y, const tw_slide &x,
                                          tw_rounding rounding);
arm_compute::ActivationLayerInfo fused_clamp(const float *clamp);

} // namespace twincheck::acl
