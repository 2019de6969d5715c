#include <math.h>
#include <twincheck/problem.h>

static const tw_field fields[] = {
    {.name = "axis",
     .help = "the axis to normalize; -1 is the innermost",
     .kind = TW_FIELD_INT,
     .offset = offsetof(tw_softmax_params, axis),
     .min = -TW_MAX_RANK,
     .max = TW_MAX_RANK - 1},
    {.name = "beta",
     .help = "a positive factor on the input",
     .kind = TW_FIELD_FLOAT,
     .offset = offsetof(tw_softmax_params, beta)},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_softmax_params *params = &problem->params.softmax;
    const int32_t rank = (int32_t)outputs[0].rank;
    if (params->axis < -rank || params->axis >= rank) {
        return tw_invalid("axis must be from -rank to rank - 1");
    }
    if (!isfinite(params->beta) || params->beta <= 0) {
        return tw_invalid("beta must be positive and finite");
    }
    return tw_ok();
}

const tw_op tw_op_softmax = {
    .name = "softmax",
    .summary = "exponentials that sum to 1 along an axis",
    .types = TW_REALS_AND_BF16,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &(const tw_params){.softmax = {.axis = -1, .beta = 1}},
    .infer = infer,
};
