#include <float.h>
#include <twincheck/fields.h>

#define AT(member) offsetof(tw_attention_params, member)

static const tw_field fields[] = {
    {.name = "heads",
     .help = "at rank 3, how many heads lie side by side on the query's last axis",
     .kind = TW_FIELD_SIZE,
     .offset = AT(heads),
     .min = 1,
     .max = TW_MAX_GEOMETRY},
    {.name = "scale",
     .help = "a factor on the scores; auto is 1 / sqrt(depth)",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(scale),
     .zero = "auto",
     .most = FLT_MAX},
    {.name = "softcap",
     .help = "turns a score into softcap * tanh(score / softcap)",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(softcap),
     .zero = "none",
     .most = FLT_MAX},
    {.name = "causal",
     .help = "hides the keys past a diagonal that meets this corner",
     .offset = AT(causal),
     .choices = (const char *const[]){"no", "top_left", "bottom_right", NULL}},
    {.name = "empty",
     .help = "what a query gives that sees no key; any is not judged",
     .offset = AT(empty),
     .choices = (const char *const[]){"zero", "any", NULL}},
};

static size_t quotient(size_t a, size_t b) {
    return b > 0 ? a / b : 0;
}

tw_attention_sizes tw_attention_sizes_of(const tw_problem *problem) {
    const tw_attention_params *params = tw_params_of(problem);
    const size_t *query = problem->inputs[TW_ATTENTION_QUERY].shape;
    const size_t *key = problem->inputs[TW_ATTENTION_KEY].shape;
    const size_t *value = problem->inputs[TW_ATTENTION_VALUE].shape;
    if (problem->inputs[0].rank == 4) {
        return (tw_attention_sizes){query[0], query[1], key[1],  query[2],
                                    key[2],   query[3], value[3]};
    }
    const size_t depth = quotient(query[2], params->heads);
    const size_t key_heads = quotient(key[2], depth);
    return (tw_attention_sizes){
        query[0], params->heads, key_heads, query[1], key[1], depth, quotient(value[2], key_heads)};
}

// Whether a tensor of the right rank has these sizes.
static bool holds(const tw_tensor *tensor, size_t batch, size_t heads, size_t length,
                  size_t depth) {
    const size_t *shape = tensor->shape;
    return shape[0] == batch && shape[tensor->rank - 2] == length &&
           (tensor->rank == 4 ? shape[1] == heads && shape[3] == depth : shape[2] == heads * depth);
}

static tw_status check_heads(const tw_problem *problem, tw_attention_sizes n) {
    const tw_attention_params *params = tw_params_of(problem);
    const tw_tensor *inputs = problem->inputs;
    if (inputs[0].rank == 4 && params->heads != 1) {
        return tw_invalid("`heads` is for rank 3; at rank 4 they are axis 1");
    }
    if (n.depth == 0 || !holds(&inputs[0], n.batch, n.heads, n.queries, n.depth)) {
        return tw_invalid("the query's last axis must be a multiple of `heads`, and not 0");
    }
    if (!holds(&inputs[1], n.batch, n.key_heads, n.keys, n.depth)) {
        return tw_invalid("the key, shape1, must have the query's batch and depth of a head");
    }
    if (n.key_heads == 0 || n.heads % n.key_heads != 0) {
        return tw_invalid("the key's heads must divide the query's");
    }
    return holds(&inputs[2], n.batch, n.key_heads, n.keys, n.value_depth)
               ? tw_ok()
               : tw_invalid("the value, shape2, must have the key's batch, heads and length");
}

static bool fits_scores(const tw_tensor *input, tw_attention_sizes n) {
    const tw_tensor scores = {.rank = 4, .shape = {n.batch, n.heads, n.queries, n.keys}};
    tw_tensor both;
    return tw_broadcast_shapes(input, &scores, &both) && tw_same_shape(&both, &scores);
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_tensor *inputs = problem->inputs;
    const uint32_t rank = inputs[0].rank;
    if ((rank != 3 && rank != 4) || inputs[1].rank != rank || inputs[2].rank != rank) {
        return tw_invalid("query, key and value must all be batch x heads x length x depth, or all "
                          "batch x length x (heads * depth)");
    }
    const tw_attention_sizes n = tw_attention_sizes_of(problem);
    const tw_status status = check_heads(problem, n);
    if (tw_failed(status)) {
        return status;
    }
    if (!fits_scores(&inputs[TW_ATTENTION_BIAS], n)) {
        return tw_invalid("the bias, shape3, must broadcast to batch x heads x queries x keys");
    }
    if (!fits_scores(&inputs[TW_ATTENTION_MASK], n)) {
        return tw_invalid("the mask, shape4, must broadcast to batch x heads x queries x keys");
    }
    return __builtin_mul_overflow(rank == 3 ? n.heads : 1, n.value_depth, &outputs->shape[rank - 1])
               ? tw_invalid("the output does not fit the address space")
               : tw_ok();
}

const tw_op tw_op_attention = {
    .name = "attention",
    .summary = "scaled dot-product attention, with grouped heads and masks",
    .types = TW_F32_F16_BF16,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_attention_params),
    .default_params = &(const tw_attention_params){.heads = 1},
    .infer = infer,
    .inputs = {{.name = "query"},
               {.name = "key"},
               {.name = "value"},
               {.name = "bias", .optional = true},
               {.name = "mask", .types = TW_TYPE(TW_U8), .optional = true, .range = "0, 1"}},
};
