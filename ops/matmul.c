#include <twincheck/problem.h>

static const tw_field fields[] = {
    {.name = "transpose",
     .help = "which inputs have their last two axes exchanged; without that, MxK times KxN",
     .offset = offsetof(tw_matmul_params, transpose),
     .choices = (const char *const[]){"none", "left", "right", "both", NULL}},
};

tw_matmul_axes tw_matmul_axes_of(const tw_problem *problem, size_t input) {
    const tw_matmul_params *params = tw_params_of(problem);
    const uint32_t rank = problem->inputs[input].rank;
    if (rank < 2) {
        return (tw_matmul_axes){0};
    }
    const bool depth_is_last = ((unsigned)params->transpose >> input & 1) == input;
    return (tw_matmul_axes){rank - 2 + depth_is_last, rank - 1 - depth_is_last, rank - 2};
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_tensor *inputs = problem->inputs;
    const tw_matmul_axes axes[] = {tw_matmul_axes_of(problem, 0), tw_matmul_axes_of(problem, 1)};
    if (inputs[0].shape[axes[0].depth] != inputs[1].shape[axes[1].depth]) {
        return tw_invalid("shape and shape1 differ in depth: they are ...xMxK and ...xKxN, unless "
                          "`transpose` says otherwise");
    }
    tw_tensor batches[] = {inputs[0], inputs[1]};
    batches[0].rank = axes[0].batch_rank;
    batches[1].rank = axes[1].batch_rank;
    if (!tw_broadcast_shapes(&batches[0], &batches[1], outputs)) {
        return tw_invalid("the axes before the last two of shape and shape1 do not broadcast: "
                          "lined up from the inside, extents must be equal or 1");
    }
    for (size_t i = 0; i < 2; i++) {
        if (inputs[i].rank > 1) {
            outputs->shape[outputs->rank++] = inputs[i].shape[axes[i].kept];
        }
    }
    if (outputs->rank == 0) {
        outputs->shape[outputs->rank++] = 1;
    }
    return tw_ok();
}

const tw_op tw_op_matmul = {
    .name = "matmul",
    .summary = "matrix products of two activations, with broadcasting",
    .types = TW_F32_F16_BF16 | TW_BYTE_TYPES,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_matmul_params),
    .infer = infer,
    .inputs = {{.name = "left"}, {.name = "right"}},
};
