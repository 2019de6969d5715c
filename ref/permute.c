#include "move.h"

// Inlined per element size, so that each memcpy is one load and one store.
static inline __attribute__((always_inline)) void
gather(const tw_ref_job *job, const size_t steps[TW_MAX_RANK], size_t size) {
    const tw_tensor *output = &job->problem->outputs[0];
    const size_t length = output->shape[output->rank - 1];
    const size_t step = steps[output->rank - 1];
    const char *source = job->stored[0];
    char *target = job->outputs[0].stored;
    size_t position[TW_MAX_RANK] = {0};
    for (size_t to = 0, from = 0; to < job->count; to += length) {
        for (size_t i = 0; i < length; i++) {
            memcpy(target + (to + i) * size, source + (from + i * step) * size, size);
        }
        from = tw_ref_next_row(output, position, steps, from);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *input = &job->problem->inputs[0];
    size_t input_steps[TW_MAX_RANK] = {0};
    size_t steps[TW_MAX_RANK] = {0}; // through the input, along each axis of the output
    tw_ref_steps(input, input_steps);
    for (size_t axis = 0; axis < input->rank; axis++) {
        steps[axis] = input_steps[job->problem->params.permute.perm[axis]];
    }
    switch (tw_type_size(input->type)) {
    case 1:
        gather(job, steps, 1);
        break;
    case 2:
        gather(job, steps, 2);
        break;
    default:
        gather(job, steps, 4);
        break;
    }
    memset(job->outputs[0].flags, TW_REF_MOVED, job->count);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    for (size_t axis = 0; axis < outputs[0].rank; axis++) {
        outputs[0].shape[axis] = problem->inputs[0].shape[problem->params.permute.perm[axis]];
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    for (size_t axis = 0; axis < problem->inputs[input].rank; axis++) {
        region->begin[problem->params.permute.perm[axis]] = position[axis];
    }
    return true;
}

const tw_ref_entry tw_ref_permute = {
    .op = &tw_op_permute,
    .shapes = shapes,
    .compute = compute,
    .sources = sources,
};
