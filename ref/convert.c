// The decoder and the encoder do the converting; between them, the real number stays as it is.
#include <twincheck/result.h>

static void compute(const tw_ref_job *job) {
    const double k = tw_type_is_quantized(job->problem->inputs[0].type) ? 1 : 0;
    const unsigned flags = tw_ref_exact_scales(job->problem);
    const double unit = job->problem->inputs[0].quantization.scale;
    for (size_t i = 0; i < job->count; i++) {
        const double x = job->inputs[0][i];
        const tw_ref_result result = {x, tw_ref_bound(job, k, fabs(x)), flags};
        tw_ref_set(&job->outputs[0], i, tw_ref_requantized(job, result, unit));
    }
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    outputs[0].type = problem->params.convert.out_type;
}

const tw_reference tw_ref_convert = {.shapes = shapes, .compute = compute};
