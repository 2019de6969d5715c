#include <twincheck/fields.h>

#define AT(member) offsetof(tw_block_matmul_params, member)
#define BLOCK_LENGTH(member)                                                                       \
    .name = #member, .kind = TW_FIELD_SIZE, .offset = AT(member), .min = 1, .max = TW_MAX_GEOMETRY

enum { USUAL_SUPER_BLOCK = 256 };

static const tw_field fields[] = {
    {.name = "weights",
     .help = "the range of the weights' integers: signed or unsigned, and their bits",
     .offset = AT(weights),
     .required = true,
     .choices = (const char *const[]){"s2", "s3", "s4", "s5", "s6", "s7", "s8", "u2", "u3", "u4",
                                      "u5", "u6", "u7", "u8", NULL}},
    {BLOCK_LENGTH(block), .help = "weights that share a scale along K, or row", .zero = "row"},
    {.name = "scales",
     .help = "a type in which scales and offsets are exact",
     .offset = AT(scales),
     .choices = tw_type_names,
     .types = TW_F32_F16_BF16},
    {.name = "sub_scales",
     .help = "each scale and offset is such an integer times an f16 of input 5",
     .offset = AT(sub_scales),
     .choices = (const char *const[]){"none", "u4", "s6", "u6", "s8", NULL}},
    {BLOCK_LENGTH(super_block), .help = "weights that share that f16"},
    {.name = "dynamic",
     .help = "how the kernel first quantizes the activations to 8 bits",
     .offset = AT(dynamic),
     .choices = (const char *const[]){"none", "symmetric", "asymmetric", NULL}},
    {BLOCK_LENGTH(dynamic_block), .help = "activations that share a scale, or row, or tensor",
     .zero = "row", .maximum = "tensor"},
    {.name = "dynamic_scales",
     .help = "the type to which that scale is rounded, after dividing by it",
     .offset = AT(dynamic_scales),
     .choices = tw_type_names,
     .types = TW_FLOAT_TYPES},
    {TW_CLAMP_FIELD(tw_block_matmul_params)},
};

static void describe_integers(const tw_problem *problem, tw_tensor *tensor) {
    const tw_block_matmul_params *params = tw_params_of(problem);
    tensor->type = tw_weights_are_signed(params->weights) ? TW_S8 : TW_U8;
}

static tw_status check_levels(const tw_block_matmul_params *params) {
    if (params->sub_scales == TW_ONE_LEVEL) {
        return params->super_block == USUAL_SUPER_BLOCK
                   ? tw_ok()
                   : tw_invalid("super_block needs sub_scales");
    }
    if (params->block == TW_WHOLE_ROW || params->super_block % params->block != 0) {
        return tw_invalid("sub_scales needs a block that divides super_block");
    }
    return params->scales == TW_F32
               ? tw_ok()
               : tw_invalid("sub_scales needs scales=f32, since no other type holds the products");
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    (void)outputs;
    const tw_block_matmul_params *params = tw_params_of(problem);
    if (params->dynamic == TW_DYNAMIC_NONE &&
        (params->dynamic_block != TW_WHOLE_ROW || params->dynamic_scales != TW_F32)) {
        return tw_invalid("dynamic_block and dynamic_scales need dynamic=symmetric or asymmetric");
    }
    const tw_status status = check_levels(params);
    return tw_failed(status) ? status : tw_check_clamp(params->clamp);
}

#define PER_BLOCK .shape = "N, ceil(K/block)", .types = TW_TYPE(TW_F32), .role = TW_ROLE_WEIGHTS

const tw_op tw_op_block_matmul = {
    .name = "block_matmul",
    .summary = "float activations times low-bit weights with a scale per block",
    .types = TW_F32_F16_BF16,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .params_size = sizeof(tw_block_matmul_params),
    .default_params =
        &(const tw_block_matmul_params){.super_block = USUAL_SUPER_BLOCK, TW_NO_CLAMP},
    .infer = infer,
    .inputs = {{.name = "activations", .shape = "M, K"},
               {.name = "integers",
                .shape = "N, K",
                .types = TW_TYPE(TW_S8) | TW_TYPE(TW_U8),
                .role = TW_ROLE_WEIGHTS,
                .describe = describe_integers},
               {TW_BIAS("N")},
               {.name = "scales", PER_BLOCK},
               {.name = "offsets", PER_BLOCK, .optional = true},
               {.name = "super_scales",
                .shape = "N, ceil(K/super_block), 2",
                .types = TW_TYPE(TW_F16),
                .role = TW_ROLE_WEIGHTS,
                .when = "sub_scales"}},
    .outputs = {{.name = "output", .shape = "M, N"}},
};
