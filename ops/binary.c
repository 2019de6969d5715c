#include <twincheck/fields.h>

static const tw_field fields[] = {{TW_CLAMP_FIELD(tw_binary_params)}};

static const tw_params defaults = {.binary = {TW_NO_CLAMP}};

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    if (!tw_broadcast_shapes(&problem->inputs[0], &problem->inputs[1], outputs)) {
        return tw_invalid("shape and shape1 do not broadcast: lined up at the innermost axis, "
                          "extents must be equal or 1");
    }
    return tw_check_clamp(problem->params.binary.clamp);
}

const tw_op tw_op_add = {
    .name = "add",
    .summary = "the sum of two tensors, with broadcasting",
    .types = TW_REALS_AND_BF16,
    .operands = TW_TWO_INPUTS,
    .in_place = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &defaults,
    .infer = infer,
    .inputs = {{.name = "left"}, {.name = "right"}},
};

const tw_op tw_op_mul = {
    .name = "mul",
    .summary = "the product of two tensors, with broadcasting",
    .types = TW_REALS_AND_BF16,
    .operands = TW_TWO_INPUTS,
    .in_place = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &defaults,
    .infer = infer,
    .inputs = {{.name = "left"}, {.name = "right"}},
};
