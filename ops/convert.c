#include <twincheck/problem.h>

static const tw_field fields[] = {
    {.name = "out_type",
     .help = "the output's type",
     .offset = offsetof(tw_convert_params, out_type),
     .required = true,
     .choices = tw_type_names,
     .types = TW_REALS_AND_BF16,
     .added = TW_TYPE(TW_BF16)},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    outputs[0].type = problem->params.convert.out_type;
    return tw_ok();
}

const tw_op tw_op_convert = {
    .name = "convert",
    .summary = "quantizes, dequantizes, requantizes or changes float type",
    .types = TW_REALS_AND_BF16,
    .in_place = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .infer = infer,
};
