// Each result is made of the elements that agree with it along the axes that are not reduced.
#include <twincheck/real.h>

static bool is_reduced(const tw_problem *problem, uint32_t axis) {
    const tw_reduce_params *params = tw_params_of(problem);
    bool named = params->axis_count == 0;
    for (uint32_t i = 0; i < params->axis_count; i++) {
        named |= params->axes[i] == (int32_t)axis ||
                 params->axes[i] == (int32_t)axis - (int32_t)problem->inputs[0].rank;
    }
    return named;
}

// The input with an extent of 1 along each reduced axis, or else along each other one.
static tw_tensor squashed(const tw_problem *problem, bool along_reduced) {
    tw_tensor tensor = problem->inputs[0];
    for (uint32_t axis = 0; axis < tensor.rank; axis++) {
        tensor.shape[axis] = is_reduced(problem, axis) == along_reduced ? 1 : tensor.shape[axis];
    }
    return tensor;
}

// The elements behind one result.
typedef struct terms {
    const tw_ref_job *job;
    tw_tensor box;
    size_t count, first;
    size_t position[TW_MAX_RANK]; // in the box
} terms;

static tw_real next_term(terms *of) {
    const size_t index = of->first + tw_ref_index(&of->job->problem->inputs[0], of->position);
    tw_ref_advance(&of->box, of->position);
    return tw_input(of->job, 0, index);
}

// The mean of nothing is not judged.
static tw_real sum_over(terms *of, double divisor) {
    tw_sum sum = tw_new_sum(of->job);
    for (size_t i = 0; i < of->count; i++) {
        tw_sum_add(&sum, next_term(of));
    }
    return tw_sum_over(&sum, divisor);
}

static tw_real extreme(terms *of, tw_real (*better)(tw_real, tw_real), double start) {
    const tw_reduce_params *params = tw_params_of(of->job->problem);
    tw_real best = tw_exact(start);
    for (size_t i = 0; i < of->count; i++) {
        const tw_real x = next_term(of);
        best = isnan(x.value) && params->nan == TW_NAN_IGNORE ? best : better(best, x);
    }
    return best;
}

static tw_real reduce(terms *of, tw_reduce_mode mode) {
    switch (mode) {
    case TW_REDUCE_SUM:
        return sum_over(of, 1);
    case TW_REDUCE_MEAN:
        return sum_over(of, (double)of->count);
    case TW_REDUCE_MAX:
        return extreme(of, tw_max, -INFINITY);
    default:
        return extreme(of, tw_min, INFINITY);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const tw_reduce_params *params = tw_params_of(problem);
    const bool only_picks = (params->mode == TW_REDUCE_MAX || params->mode == TW_REDUCE_MIN) &&
                            tw_same_encoding(&problem->inputs[0], &problem->outputs[0]);
    const tw_tensor results = squashed(problem, true);
    terms of = {.job = job, .box = squashed(problem, false)};
    of.count = tw_tensor_count(&of.box);
    size_t position[TW_MAX_RANK] = {0};
    for (size_t i = 0; i < job->count; i++, tw_ref_advance(&results, position)) {
        of.first = tw_ref_index(&problem->inputs[0], position);
        tw_output(job, 0, i, reduce(&of, params->mode));
        job->outputs[0].flags[i] |= only_picks ? TW_REF_NEVER_LOOSE : 0;
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_reduce_params *params = tw_params_of(problem);
    const tw_tensor *tensor = &problem->inputs[input];
    for (uint32_t axis = 0, output_axis = 0; axis < tensor->rank; axis++) {
        const bool reduced = is_reduced(problem, axis);
        region->begin[axis] = reduced ? 0 : position[output_axis];
        region->count[axis] = reduced ? tensor->shape[axis] : 1;
        output_axis += !reduced || params->keep;
    }
    return true;
}

static double work(const tw_problem *problem) {
    return (double)tw_tensor_count(&problem->inputs[0]) +
           (double)tw_tensor_count(&problem->outputs[0]);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_reduce_params *params = tw_params_of(problem);
    tw_tensor *output = &outputs[0];
    *output = squashed(problem, true);
    for (uint32_t axis = output->rank; !params->keep && axis-- > 0;) {
        if (is_reduced(problem, axis) && output->rank > 1) {
            output->rank--;
            memmove(output->shape + axis, output->shape + axis + 1,
                    (output->rank - axis) * sizeof *output->shape);
        }
    }
}

const tw_reference tw_ref_reduce = {
    .compute = compute, .sources = sources, .work = work, .shapes = shapes};
