// output[m][n] = bias[n] + the sum over k of input[m][k] * weights[n][k]
#include "weighted.h"

static void compute(const tw_ref_job *job) {
    const size_t rows = job->problem->inputs[0].shape[0];
    const size_t depth = job->problem->inputs[0].shape[1];
    const size_t channels = job->problem->inputs[1].shape[0];
    for (size_t m = 0; m < rows; m++) {
        for (size_t n = 0; n < channels; n++) {
            tw_ref_sum sum = tw_ref_new_sum(job);
            tw_ref_add_products(&sum, job->inputs[0] + m * depth, job->inputs[1] + n * depth,
                                depth);
            tw_ref_set(&job->outputs[0], m * channels + n, tw_ref_weighted_result(sum, n));
        }
    }
    tw_ref_clamp(job, job->problem->params.fully_connected.clamp);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    outputs[0].shape[1] = problem->inputs[1].shape[0];
    if (problem->params.fully_connected.out_type == TW_PRODUCT_F32) {
        outputs[0].type = TW_F32;
    }
}

const tw_reference tw_ref_fully_connected = {
    .shapes = shapes,
    .compute = compute,
};
