#include "shared_fields.h"

static const tw_field fields[] = {
    {TW_CLAMP_FIELD(tw_fully_connected_params)},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    const tw_tensor *input = &problem->inputs[0];
    const tw_tensor *weights = &problem->inputs[1];
    if (input->rank != 2 || weights->rank != 2) {
        return tw_invalid("fully_connected needs shape=MxK and shape1=NxK");
    }
    if (input->shape[1] != weights->shape[1]) {
        return tw_invalid("shape and shape1 must end in the same depth");
    }
    outputs[0].shape[1] = weights->shape[0];
    return tw_check_clamp(problem->params.fully_connected.clamp);
}

const tw_op tw_op_fully_connected = {
    .name = "fully_connected",
    .summary = "a matrix product with weights, plus a bias",
    .types = TW_REAL_TYPES,
    .operands = TW_WEIGHTED,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &(const tw_params){.fully_connected = {TW_NO_CLAMP}},
    .infer = infer,
};
