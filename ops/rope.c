#include <float.h>
#include <twincheck/fields.h>

#define AT(member) offsetof(tw_rope_params, member)

static const tw_field fields[] = {
    {.name = "pairs",
     .help = "halves pairs element i with i + width / 2, and interleaved 2i with 2i + 1",
     .offset = AT(pairs),
     .required = true,
     .choices = (const char *const[]){"halves", "interleaved", NULL}},
    {.name = "heads",
     .help = "at rank 3, the heads that share the innermost axis",
     .kind = TW_FIELD_SIZE,
     .offset = AT(heads),
     .min = 1,
     .max = TW_MAX_GEOMETRY},
    {.name = "width",
     .help = "the elements at the start of each head that turn",
     .kind = TW_FIELD_SIZE,
     .offset = AT(width),
     .max = TW_MAX_GEOMETRY,
     .zero = "all"},
    {.name = "positions",
     .help = "the rows of the tables, and adds input 3, which picks one for each token",
     .kind = TW_FIELD_SIZE,
     .offset = AT(positions),
     .max = TW_MAX_GEOMETRY,
     .zero = "none"},
    {.name = "base",
     .help = "in place of tables, pair i turns by its position times base^(-2i / width)",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(base),
     .zero = "none",
     .most = FLT_MAX,
     .added = 1},
};

// Operands are described before `infer` refuses a rank. 0 stands for the innermost axis.
static size_t extent_from_end(const tw_problem *problem, uint32_t index) {
    const tw_tensor *input = &problem->inputs[0];
    return index < input->rank ? input->shape[input->rank - 1 - index] : 1;
}

size_t tw_rope_head_size(const tw_problem *problem) {
    const tw_rope_params *params = tw_params_of(problem);
    return extent_from_end(problem, 0) / params->heads;
}

size_t tw_rope_pair_count(const tw_problem *problem) {
    const tw_rope_params *params = tw_params_of(problem);
    return (params->width > 0 ? params->width : tw_rope_head_size(problem)) / 2;
}

static void one_for_each_token(const tw_problem *problem, tw_tensor *tensor) {
    tensor->rank = 2;
    tensor->shape[0] = problem->inputs[0].shape[0];
    tensor->shape[1] = extent_from_end(problem, 1);
}

static void describe_table(const tw_problem *problem, tw_tensor *tensor) {
    const tw_rope_params *params = tw_params_of(problem);
    if (params->positions > 0) {
        tensor->rank = 1;
        tensor->shape[0] = params->positions;
    } else {
        one_for_each_token(problem, tensor);
    }
    tensor->shape[tensor->rank++] = tw_rope_pair_count(problem);
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_rope_params *params = tw_params_of(problem);
    const uint32_t rank = outputs[0].rank;
    if (rank != 3 && (rank != 4 || params->heads != 1)) {
        return tw_invalid("the input must be BxHxTxD, or BxTx(H*D) with heads=H");
    }
    if (extent_from_end(problem, 0) % params->heads != 0) {
        return tw_invalid("heads must divide the innermost axis");
    }
    const size_t head_size = tw_rope_head_size(problem);
    if (params->width > head_size || (params->width > 0 ? params->width : head_size) % 2 != 0) {
        return tw_invalid("the width that turns must be even, and at most a head's size");
    }
    return params->base == 0 || params->base >= 1 ? tw_ok() : tw_invalid("base must be at least 1");
}

const tw_op tw_op_rope = {
    .name = "rope",
    .summary = "rotary position embedding, from tables of cosines and sines, or from a base",
    .types = TW_F32_F16_BF16,
    .in_place = true,
    .in_place_needs_whole_window = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_rope_params),
    .default_params = &(const tw_rope_params){.heads = 1},
    .inputs = {{.name = "input"},
               {.name = "cos", .when = "!base", .describe = describe_table},
               {.name = "sin", .when = "!base", .describe = describe_table},
               {.name = "ids",
                .types = TW_TYPE(TW_S32),
                .when = "positions",
                .range = "0, positions-1",
                .describe = one_for_each_token}},
    .infer = infer,
};
