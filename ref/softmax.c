// exp(beta * (x - max)) over the sum of those, along one axis.
#include "result.h"

static uint32_t axis_of(const tw_problem *problem) {
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    return (uint32_t)((problem->params.softmax.axis + rank) % rank);
}

// The `length` elements that start at `first` and lie `step` apart.
static void normalize(const tw_ref_job *job, size_t first, size_t length, size_t step) {
    const double beta = job->problem->params.softmax.beta;
    const bool dequantizes = tw_type_is_quantized(job->problem->inputs[0].type);
    const double *x = job->inputs[0];
    const size_t end = first + length * step;

    double max = -INFINITY;
    double largest_magnitude = 0;
    for (size_t i = first; i < end; i += step) {
        max = x[i] > max ? x[i] : max;
        largest_magnitude = fabs(x[i]) > largest_magnitude ? fabs(x[i]) : largest_magnitude;
    }
    double *exponentials = job->outputs[0].exact;
    double sum = 0; // NaN for a line with NaN, +inf or only -inf
    for (size_t i = first; i < end; i += step) {
        exponentials[i] = exp(beta * (x[i] - max));
        sum += exponentials[i];
    }
    for (size_t i = first; i < end; i += step) {
        tw_ref_result result = {.exact = exponentials[i] / sum};
        if (isnan(sum)) {
            result.flags = TW_REF_NOT_JUDGED;
        } else if (x[i] != -INFINITY) {
            // An absolute error in an exponent is a relative error in its exponential.
            const double exponent_roundings =
                beta * (max - x[i]) + (dequantizes ? beta * (fabs(x[i]) + largest_magnitude) : 0);
            const double k = (double)length + 8 + 3 * exponent_roundings;
            // Those roundings add no underflow. Counting them there would excuse any result at all
            // for an element far below the maximum.
            result.bound =
                k * job->precision.unit * result.exact + tw_ref_bound(job, (double)length + 8, 0);
        }
        tw_ref_set(&job->outputs[0], i, result);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *input = &job->problem->inputs[0];
    const uint32_t axis = axis_of(job->problem);
    const size_t length = input->shape[axis];
    size_t inner = 1;
    for (uint32_t i = axis + 1; i < input->rank; i++) {
        inner *= input->shape[i];
    }
    for (size_t outer = 0; outer < job->count; outer += length * inner) {
        for (size_t i = 0; i < inner; i++) {
            normalize(job, outer + i, length, inner);
        }
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    (void)position;
    const uint32_t axis = axis_of(problem);
    region->begin[axis] = 0;
    region->count[axis] = problem->inputs[input].shape[axis];
    return true;
}

const tw_ref_entry tw_ref_softmax = {.op = &tw_op_softmax, .compute = compute, .sources = sources};
