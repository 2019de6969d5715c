// output[...][m][n] = the sum over k of left[...][m][k] * right[...][k][n]
#include <twincheck/sum.h>

// The axis of an input that is summed over.
static uint32_t depth_axis(const tw_problem *problem, size_t input) {
    const tw_matmul_params *params = tw_params_of(problem);
    const uint32_t rank = problem->inputs[input].rank;
    const bool transposed =
        params->transpose == TW_TRANSPOSE_BOTH ||
        params->transpose == (input == 0 ? TW_TRANSPOSE_LEFT : TW_TRANSPOSE_RIGHT);
    return rank == 1 || transposed == (input == 1) ? rank - 1 : rank - 2;
}

static uint32_t batch_rank(const tw_problem *problem) {
    const uint32_t left = problem->inputs[0].rank;
    const uint32_t right = problem->inputs[1].rank;
    const uint32_t larger = left > right ? left : right;
    return larger > 2 ? larger - 2 : 0;
}

// The output's axis for any other axis of an input. Its rows come after the batch, unless the left
// input is a vector, and then its columns.
static uint32_t output_axis(const tw_problem *problem, size_t input, uint32_t axis) {
    const uint32_t rank = problem->inputs[input].rank;
    return axis + 2 < rank ? batch_rank(problem) + axis + 2 - rank
                           : batch_rank(problem) + (input == 1 && problem->inputs[0].rank > 1);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    *outputs = (tw_tensor){.type = outputs->type, .rank = 1, .shape = {1, 1, 1, 1, 1, 1}};
    for (size_t input = 0; input < 2; input++) {
        const tw_tensor *tensor = &problem->inputs[input];
        for (uint32_t axis = 0; axis < tensor->rank; axis++) {
            if (axis != depth_axis(problem, input)) {
                const uint32_t own = output_axis(problem, input, axis);
                outputs->shape[own] =
                    tensor->shape[axis] != 1 ? tensor->shape[axis] : outputs->shape[own];
                outputs->rank = own < outputs->rank ? outputs->rank : own + 1;
            }
        }
    }
}

// A row of the left input, or a column of the right one.
static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_tensor *tensor = &problem->inputs[input];
    const uint32_t summed = depth_axis(problem, input);
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        const bool follows = axis < tensor->rank && axis != summed && tensor->shape[axis] > 1;
        region->begin[axis] = follows ? position[output_axis(problem, input, axis)] : 0;
    }
    region->count[summed] = tensor->shape[summed];
    return true;
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const size_t depth = problem->inputs[0].shape[depth_axis(problem, 0)];
    const double unit =
        (double)problem->inputs[0].quantization.scale * problem->inputs[1].quantization.scale;
    size_t position[TW_MAX_RANK] = {0};
    for (size_t i = 0; i < job->count; i++, tw_ref_advance(problem->outputs, position)) {
        size_t first[2];
        size_t step[2];
        for (size_t input = 0; input < 2; input++) {
            const tw_tensor *tensor = &problem->inputs[input];
            tw_ref_region region;
            sources(problem, position, input, &region);
            first[input] = tw_ref_index(tensor, region.begin);
            region.begin[depth_axis(problem, input)] = 1;
            step[input] = tw_ref_index(tensor, region.begin) - first[input];
        }
        tw_ref_sum sum = tw_ref_new_sum(job);
        for (size_t k = 0; k < depth; k++) {
            tw_ref_add_product(&sum, job->inputs[0][first[0] + k * step[0]],
                               job->inputs[1][first[1] + k * step[1]]);
        }
        tw_ref_set(job->outputs, i, tw_ref_requantized(job, tw_ref_sum_result(&sum, 1), unit));
    }
}

static double work(const tw_problem *problem) {
    return (double)tw_tensor_count(problem->outputs) *
           (double)problem->inputs[0].shape[depth_axis(problem, 0)];
}

const tw_reference tw_ref_matmul = {
    .compute = compute, .sources = sources, .work = work, .shapes = shapes};
