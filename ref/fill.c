#include <twincheck/result.h>

static void compute(const tw_ref_job *job) {
    const tw_ref_result value = tw_ref_constant(job->problem, job->problem->params.fill.value);
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&job->outputs[0], i, value);
    }
}

const tw_reference tw_ref_fill = {.shapes = tw_ref_same_shape, .compute = compute};
