#include <twincheck/fields.h>

static const tw_field fields[] = {
    {TW_CLAMP_FIELD(tw_fully_connected_params)},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    (void)outputs;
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
    .inputs = {{.name = "input", .shape = "M, K"}, {TW_WEIGHTS("N, K")}, {TW_BIAS("N")}},
    .outputs = {{.name = "output", .shape = "M, N"}},
};
