#include <twincheck/fields.h>

static const tw_field fields[] = {
    {TW_CLAMP_FIELD(tw_fully_connected_params)},
    {.name = "out_type",
     .help = "f32 keeps the sums of f16 or bf16 operands unrounded",
     .offset = offsetof(tw_fully_connected_params, out_type),
     .choices = (const char *const[]){"same", "f32", NULL},
     .added = 1U << TW_PRODUCT_F32},
};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_fully_connected_params *params = &problem->params.fully_connected;
    if (params->out_type == TW_PRODUCT_F32) {
        if (!tw_type_is_narrow_float(problem->inputs[0].type)) {
            return tw_invalid("out_type=f32 needs type=f16 or type=bf16");
        }
        outputs[0].type = TW_F32;
    }
    return tw_check_clamp(params->clamp);
}

const tw_op tw_op_fully_connected = {
    .name = "fully_connected",
    .summary = "a matrix product with weights, plus a bias",
    .types = TW_REALS_AND_BF16,
    .operands = TW_WEIGHTED,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &(const tw_params){.fully_connected = {TW_NO_CLAMP}},
    .infer = infer,
    .inputs = {{.name = "input", .shape = "M, K"}, {TW_WEIGHTS("N, K")}, {TW_BIAS("N")}},
    .outputs = {{.name = "output", .shape = "M, N"}},
};
