#include <twincheck/problem.h>

#define AT(member) offsetof(tw_reduce_params, member)

static const tw_field fields[] = {
    {.name = "mode",
     .help = "what to make of the elements",
     .offset = AT(mode),
     .required = true,
     .choices = (const char *const[]){"sum", "mean", "max", "min", NULL}},
    {.name = "axes",
     .help = "the axes to reduce; -1 is the innermost",
     .kind = TW_FIELD_INT,
     .offset = AT(axes),
     .items = TW_MAX_RANK,
     .is_list = true,
     .length_offset = AT(axis_count),
     .min = -TW_MAX_RANK,
     .max = TW_MAX_RANK - 1,
     .zero = "all"},
    {.name = "keep",
     .help = "whether those axes stay, with an extent of 1",
     .kind = TW_FIELD_FLAG,
     .offset = AT(keep)},
    {.name = "nan",
     .help = "whether NaN wins a maximum or a minimum",
     .offset = AT(nan),
     .choices = (const char *const[]){"propagate", "ignore", NULL}},
};

uint32_t tw_reduced_axes(const tw_problem *problem) {
    const tw_reduce_params *params = tw_params_of(problem);
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    uint32_t axes = params->axis_count == 0 ? (1U << rank) - 1 : 0;
    for (uint32_t i = 0; i < params->axis_count; i++) {
        const int32_t axis = params->axes[i] + (params->axes[i] < 0 ? rank : 0);
        axes |= axis >= 0 && axis < rank ? 1U << axis : 0;
    }
    return axes;
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_reduce_params *params = tw_params_of(problem);
    const tw_tensor *input = &problem->inputs[0];
    const uint32_t reduced = tw_reduced_axes(problem);
    if ((uint32_t)__builtin_popcount(reduced) < params->axis_count) {
        return tw_invalid("axes must be from -rank to rank - 1, and name no axis twice");
    }
    if (params->nan == TW_NAN_IGNORE && params->mode != TW_REDUCE_MAX &&
        params->mode != TW_REDUCE_MIN) {
        return tw_invalid("nan=ignore needs mode=max or mode=min");
    }
    size_t shape[TW_MAX_RANK] = {1}; // no axes make one element
    uint32_t rank = 0;
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        if ((reduced >> axis & 1) == 0) {
            shape[rank++] = input->shape[axis];
        } else if (params->keep) {
            shape[rank++] = 1;
        }
    }
    outputs[0] = tw_dense_tensor(input->type, rank > 0 ? rank : 1, shape);
    outputs[0].quantization = input->quantization;
    return tw_ok();
}

const tw_op tw_op_reduce = {
    .name = "reduce",
    .summary = "the sum, mean, maximum or minimum over some axes",
    .types = TW_REALS_AND_BF16,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_reduce_params),
    .inputs = {{.name = "input"}},
    .infer = infer,
};
