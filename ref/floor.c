#include "result.h"

static void compute(const tw_ref_job *job) {
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&job->outputs[0], i, (tw_ref_result){.exact = floor(job->inputs[0][i])});
    }
}

const tw_ref_entry tw_ref_floor = {.op = &tw_op_floor, .compute = compute};
