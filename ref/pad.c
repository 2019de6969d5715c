// Padding: the constant everywhere, then the input's rows on top.
#include "move.h"
#include "result.h"

static void write_constant(const tw_ref_job *job) {
    const tw_tensor *tensor = &job->problem->outputs[0];
    const tw_ref_output output = job->outputs[0];
    tw_ref_result value = tw_ref_constant(job->problem, job->problem->params.pad.value);
    value.flags |= TW_REF_NEVER_LOOSE;
    for (size_t i = 0; i < job->count; i++) {
        tw_ref_set(&output, i, value);
    }
    // Encodes once, and doubles the copies from there.
    tw_ref_encode(tensor, value.exact, output.stored, 0);
    const size_t total = job->count * tw_type_size(tensor->type);
    for (size_t done = tw_type_size(tensor->type); done < total; done *= 2) {
        memcpy((char *)output.stored + done, output.stored,
               done < total - done ? done : total - done);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *input = &job->problem->inputs[0];
    write_constant(job);
    size_t steps[TW_MAX_RANK] = {0};
    tw_ref_steps(&job->problem->outputs[0], steps);
    size_t to = 0;
    for (size_t axis = 0; axis < input->rank; axis++) {
        to += job->problem->params.pad.pads[2 * axis] * steps[axis];
    }
    const size_t count = tw_tensor_count(input);
    const size_t length = input->shape[input->rank - 1];
    size_t position[TW_MAX_RANK] = {0};
    for (size_t from = 0; from < count; from += length) {
        tw_ref_move(job, to, from, length);
        to = tw_ref_next_row(input, position, steps, to);
    }
}

static void shapes(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    const size_t *pads = problem->params.pad.pads;
    for (size_t axis = 0; axis < outputs[0].rank; axis++) {
        outputs[0].shape[axis] += pads[2 * axis] + pads[2 * axis + 1];
    }
}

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

const tw_ref_entry tw_ref_pad = {
    .op = &tw_op_pad,
    .shapes = shapes,
    .compute = compute,
    .sources = sources,
};
