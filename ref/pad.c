// Padding: the input where there is one, and the constant elsewhere.
#include <twincheck/result.h>

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_tensor *tensor = &problem->inputs[input];
    for (size_t axis = 0; axis < tensor->rank; axis++) {
        const size_t before = problem->params.pad.pads[2 * axis];
        if (position[axis] < before || position[axis] - before >= tensor->shape[axis]) {
            return false;
        }
        region->begin[axis] = position[axis] - before;
    }
    return true;
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    tw_ref_result constant = tw_ref_constant(problem, problem->params.pad.value);
    constant.flags |= TW_REF_NEVER_LOOSE;
    size_t position[TW_MAX_RANK] = {0};
    tw_ref_region source = {0};
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&job->outputs[0], i, constant);
        if (sources(problem, position, 0, &source)) {
            tw_ref_move(job, i, tw_ref_index(&problem->inputs[0], source.begin), 1);
        }
        tw_ref_advance(&problem->outputs[0], position);
    }
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const size_t *pads = problem->params.pad.pads;
    for (size_t axis = 0; axis < outputs[0].rank; axis++) {
        outputs[0].shape[axis] += pads[2 * axis] + pads[2 * axis + 1];
    }
}

const tw_reference tw_ref_pad = {
    .shapes = shapes,
    .compute = compute,
    .sources = sources,
};
