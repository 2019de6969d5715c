#include <twincheck/reference.h>

#include <string.h>

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_reshape_params *params = &problem->params.reshape;
    outputs[0].rank = params->rank;
    memcpy(outputs[0].shape, params->to, sizeof outputs[0].shape);
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_tensor *from = &problem->inputs[input];
    size_t index = tw_ref_index(&problem->outputs[0], position);
    memset(region->begin, 0, sizeof region->begin);
    for (size_t axis = from->rank; axis-- > 0;) {
        region->begin[axis] = index % from->shape[axis];
        index /= from->shape[axis];
    }
    return true;
}

const tw_reference tw_ref_reshape = {
    .shapes = shapes,
    .compute = tw_ref_move_all,
    .sources = sources,
};
