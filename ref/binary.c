// add and mul, with NumPy broadcasting.
#include <twincheck/result.h>

typedef tw_ref_result operation(const tw_ref_job *job, double x, double y);

static bool is_quantized(const tw_ref_job *job) {
    return tw_type_is_quantized(job->problem->inputs[0].type);
}

// In Q31 both inputs are shifted left, by 20 bits or for 16-bit types by 15, and requantized to
// twice the larger scale. That is exact for one of them, and rounds the other twice.
static tw_ref_result with_common_scale(const tw_ref_job *job, tw_ref_result result) {
    const tw_tensor *inputs = job->problem->inputs;
    const double unit = 2 * fmaxf(inputs[0].quantization.scale, inputs[1].quantization.scale) *
                        (tw_type_size(inputs[0].type) == 1 ? 0x1p-20 : 0x1p-15);
    result.bound += 0.75 * fmin(unit, job->problem->outputs[0].quantization.scale);
    return tw_ref_requantized(job, result, unit);
}

// Quantized inputs cost each term one more rounding.
static tw_ref_result sum(const tw_ref_job *job, double x, double y) {
    const double k = is_quantized(job) ? 2 : 1;
    const double carried = tw_ref_input_error(job, x) + tw_ref_input_error(job, y);
    // In a float type that is no wider than the arithmetic, an overflow is the right result.
    if (job->precision.narrows &&
        isinf(carried + tw_ref_range_error(job, (x + y) * (1 + 4 * job->precision.unit)))) {
        return (tw_ref_result){.exact = x + y, .flags = TW_REF_NOT_JUDGED};
    }
    const tw_ref_result result = {.exact = x + y,
                                  .bound = tw_ref_bound(job, k, fabs(x) + fabs(y)) + carried};
    return tw_ref_is_q31(job) ? with_common_scale(job, result) : result;
}

// Here those two roundings add up.
static tw_ref_result product(const tw_ref_job *job, double x, double y) {
    const double k = is_quantized(job) ? 3 : 1;
    const tw_tensor *inputs = job->problem->inputs;
    const tw_ref_result result = {.exact = x * y, .bound = tw_ref_bound(job, k, fabs(x * y))};
    return tw_ref_requantized(job, result,
                              (double)inputs[0].quantization.scale * inputs[1].quantization.scale);
}

// The index in `input` for the output element at `position`. The input's axes are the output's
// last ones, and an extent of 1 repeats.
static size_t broadcast_position(const tw_tensor *input, uint32_t output_rank,
                                 const size_t position[TW_MAX_RANK], uint32_t axis) {
    return input->shape[axis] == 1 ? 0 : position[output_rank - input->rank + axis];
}

static double element_for(const tw_ref_job *job, size_t which, const size_t position[TW_MAX_RANK]) {
    const tw_tensor *input = &job->problem->inputs[which];
    size_t index = 0;
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        index = index * input->shape[axis] +
                broadcast_position(input, job->problem->outputs[0].rank, position, axis);
    }
    return job->inputs[which][index];
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const tw_tensor *output = &problem->outputs[0];
    operation *const apply = problem->op == &tw_op_add ? sum : product;
    size_t position[TW_MAX_RANK] = {0};
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&job->outputs[0], i,
                   apply(job, element_for(job, 0, position), element_for(job, 1, position)));
        tw_ref_advance(output, position);
    }
    tw_ref_clamp(job, problem->params.binary.clamp);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const bool left_is_longer = problem->inputs[0].rank >= problem->inputs[1].rank;
    const tw_tensor *shorter = &problem->inputs[left_is_longer ? 1 : 0];
    outputs[0] = problem->inputs[left_is_longer ? 0 : 1];
    size_t *shared_axes = outputs[0].shape + (outputs[0].rank - shorter->rank);
    for (uint32_t axis = 0; axis < shorter->rank; axis++) {
        if (shorter->shape[axis] != 1) {
            shared_axes[axis] = shorter->shape[axis];
        }
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_tensor *tensor = &problem->inputs[input];
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        region->begin[axis] =
            axis < tensor->rank
                ? broadcast_position(tensor, problem->outputs[0].rank, position, axis)
                : 0;
    }
    return true;
}

const tw_reference tw_ref_add = {.shapes = shapes, .compute = compute, .sources = sources};
const tw_reference tw_ref_mul = {.shapes = shapes, .compute = compute, .sources = sources};
