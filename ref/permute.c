#include <twincheck/reference.h>

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    for (size_t axis = 0; axis < problem->inputs[input].rank; axis++) {
        region->begin[problem->params.permute.perm[axis]] = position[axis];
    }
    return true;
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    size_t position[TW_MAX_RANK] = {0};
    tw_ref_region source = {0};
    for (size_t i = 0; i < job->count; i++) {
        sources(problem, position, 0, &source);
        tw_ref_move(job, i, tw_ref_index(&problem->inputs[0], source.begin), 1);
        tw_ref_advance(&problem->outputs[0], position);
    }
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    for (size_t axis = 0; axis < outputs[0].rank; axis++) {
        outputs[0].shape[axis] = problem->inputs[0].shape[problem->params.permute.perm[axis]];
    }
}

const tw_reference tw_ref_permute = {
    .shapes = shapes,
    .compute = compute,
    .sources = sources,
};
