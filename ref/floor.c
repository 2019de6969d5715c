#include <twincheck/result.h>

static void compute(const tw_ref_job *job) {
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&job->outputs[0], i, (tw_ref_result){.exact = floor(job->inputs[0][i])});
    }
}

const tw_reference tw_ref_floor = {.shapes = tw_ref_same_shape, .compute = compute};
