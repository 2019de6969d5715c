#include <float.h>
#include <string.h>
#include <twincheck/problem.h>

#define AT(member) offsetof(tw_norm_params, member)

static const tw_field fields[] = {
    {.name = "mode",
     .help = "layer subtracts each row's mean first, and rms does not",
     .offset = AT(mode),
     .required = true,
     .choices = (const char *const[]){"layer", "rms", NULL}},
    {.name = "axis",
     .help = "a row is this axis and those inside it; -1 is the innermost",
     .kind = TW_FIELD_INT,
     .offset = AT(axis),
     .min = -TW_MAX_RANK,
     .max = TW_MAX_RANK - 1},
    {.name = "epsilon",
     .help = "added to the variance, under the root",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(epsilon),
     .most = FLT_MAX},
    {.name = "statistics",
     .help = "adds outputs for each row's mean and inverse deviation",
     .kind = TW_FIELD_FLAG,
     .offset = AT(statistics)},
};

// Operands are described before `infer` refuses an axis that does not exist.
uint32_t tw_norm_axis(const tw_problem *problem) {
    const tw_norm_params *params = tw_params_of(problem);
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    const int32_t axis = params->axis + (params->axis < 0 ? rank : 0);
    return axis >= 0 && axis < rank ? (uint32_t)axis : 0;
}

static void like_a_row(const tw_problem *problem, tw_tensor *tensor) {
    const tw_tensor *input = &problem->inputs[0];
    const uint32_t axis = tw_norm_axis(problem);
    tensor->rank = input->rank - axis;
    memcpy(tensor->shape, input->shape + axis, tensor->rank * sizeof *tensor->shape);
}

static void one_for_each_row(const tw_problem *problem, tw_tensor *tensor) {
    for (uint32_t axis = tw_norm_axis(problem); axis < tensor->rank; axis++) {
        tensor->shape[axis] = 1;
    }
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_norm_params *params = tw_params_of(problem);
    const int32_t rank = (int32_t)outputs[0].rank;
    if (params->axis < -rank || params->axis >= rank) {
        return tw_invalid("axis must be from -rank to rank - 1");
    }
    if (params->statistics && params->mode != TW_NORM_LAYER) {
        return tw_invalid("statistics=yes needs mode=layer");
    }
    return tw_ok();
}

#define STATISTIC .types = TW_TYPE(TW_F32), .when = "statistics", .describe = one_for_each_row

const tw_op tw_op_norm = {
    .name = "norm",
    .summary = "layer or RMS normalization of each row, with a scale and a bias",
    .types = TW_F32_F16_BF16,
    .in_place = true,
    .in_place_needs_whole_window = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_norm_params),
    .default_params = &(const tw_norm_params){.axis = -1, .epsilon = 1e-5F},
    .inputs = {{.name = "input"},
               {.name = "scale", .role = TW_ROLE_WEIGHTS, .optional = true, .describe = like_a_row},
               {.name = "bias", .role = TW_ROLE_BIAS, .optional = true, .describe = like_a_row}},
    .outputs = {{.name = "output"},
                {.name = "mean", STATISTIC},
                {.name = "inverse_deviation", STATISTIC}},
    .infer = infer,
};
