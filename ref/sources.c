// What each result is computed from, and how much work that is.
#include <math.h>
#include <twincheck/reference.h>

void tw_ref_same_shape(const tw_problem *problem, tw_tensor outputs[]) {
    outputs[0] = *tw_problem_subject(problem);
}

static void default_sources(const tw_problem *problem, const size_t position[TW_MAX_RANK],
                            size_t input, tw_ref_region *region) {
    const tw_op *op = problem->op;
    const tw_tensor *tensor = &problem->inputs[input];
    const tw_tensor *output = &problem->outputs[0];
    const char *pattern = op->inputs[input].shape;
    const char *output_pattern = op->outputs[0].shape != NULL                 ? op->outputs[0].shape
                                 : tw_same_shape(output, &problem->inputs[0]) ? op->inputs[0].shape
                                                                              : NULL;
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        int match = axis < output->rank && tw_same_shape(tensor, output) ? (int)axis : -1;
        if (pattern != NULL && output_pattern != NULL && axis < tensor->rank) {
            match = tw_matching_axis(pattern, tensor->rank, axis, output_pattern, output->rank);
        }
        const bool is_one = match >= 0 && output->shape[match] == tensor->shape[axis];
        region->begin[axis] = is_one ? position[match] : 0;
        region->count[axis] = is_one || axis >= tensor->rank ? 1 : tensor->shape[axis];
        region->step[axis] = 1;
    }
}

bool tw_reference_sources(const tw_reference *reference, const tw_problem *problem,
                          const size_t position[TW_MAX_RANK], size_t input, tw_ref_region *region) {
    if (input >= TW_INPUT_LIMIT || tw_tensor_count(&problem->inputs[input]) == 0) {
        return false;
    }
    if (reference->sources == NULL) {
        default_sources(problem, position, input, region);
        return true;
    }
    for (size_t axis = 0; axis < TW_MAX_RANK; axis++) {
        region->begin[axis] = axis < problem->outputs[0].rank ? position[axis] : 0;
        region->count[axis] = region->step[axis] = 1;
    }
    return reference->sources(problem, position, input, region);
}

double tw_reference_work(const tw_reference *reference, const tw_problem *problem) {
    if (reference->work != NULL) {
        return reference->work(problem);
    }
    // An axis that the patterns do not account for may as well be looked up as summed over.
    const tw_op *op = problem->op;
    double terms = 1;
    if (op->inputs[0].shape != NULL && op->outputs[0].shape != NULL) {
        tw_ref_region region;
        default_sources(problem, (const size_t[TW_MAX_RANK]){0}, 0, &region);
        for (uint32_t axis = 0; axis < problem->inputs[0].rank; axis++) {
            terms *= (double)region.count[axis];
        }
    }
    return terms * (double)tw_tensor_count(&problem->outputs[0]);
}
