#include <twincheck/problem.h>

static const tw_field fields[] = {
    {.name = "out_type",
     .help = "the output's type",
     .offset = offsetof(tw_convert_params, out_type),
     .required = true,
     .choices = (const char *const[]){"f32", "f16", "qu8", "qs8", "qs16", NULL}},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    outputs[0].type = problem->params.convert.out_type;
    return tw_ok();
}

const tw_op tw_op_convert = {
    .name = "convert",
    .summary = "quantizes, dequantizes, requantizes or changes float type",
    .types = TW_REAL_TYPES,
    .in_place = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .infer = infer,
};
