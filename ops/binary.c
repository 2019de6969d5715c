#include <twincheck/fields.h>

static const tw_field fields[] = {{TW_CLAMP_FIELD(tw_binary_params)}};

static const tw_params defaults = {.binary = {TW_NO_CLAMP}};

// Shapes line up at the innermost axis, and a missing axis counts as 1.
static size_t extent_from_inside(const tw_tensor *tensor, uint32_t depth) {
    return depth < tensor->rank ? tensor->shape[tensor->rank - 1 - depth] : 1;
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_tensor *left = &problem->inputs[0];
    const tw_tensor *right = &problem->inputs[1];
    const uint32_t rank = left->rank > right->rank ? left->rank : right->rank;
    outputs[0].rank = rank;
    for (uint32_t depth = 0; depth < rank; depth++) {
        const size_t a = extent_from_inside(left, depth);
        const size_t b = extent_from_inside(right, depth);
        if (a != b && a != 1 && b != 1) {
            return tw_invalid("shape and shape1 do not broadcast: lined up at the innermost axis, "
                              "extents must be equal or 1");
        }
        outputs[0].shape[rank - 1 - depth] = a == 1 ? b : a;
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
