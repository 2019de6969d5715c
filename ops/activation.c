#include <math.h>
#include <twincheck/problem.h>

#define AT(member) offsetof(tw_activation_params, member)

static const tw_field fields[] = {
    {.name = "fn",
     .help = "the function",
     .offset = AT(fn),
     .required = true,
     .choices =
         (const char *const[]){"hard_swish", "hard_sigmoid", "relu", "clamp", "leaky_relu",
                               "logistic", "tanh", "swish", "elu", "gelu", "gelu_tanh", NULL},
     .added = 1U << TW_FN_GELU_TANH},
    {.name = "a",
     .help = "hard_sigmoid's slope (0.2), clamp's minimum (-inf), alpha of leaky_relu (0.01) and "
             "elu (1)",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(a)},
    {.name = "b",
     .help = "hard_sigmoid's offset (0.5), clamp's maximum (inf)",
     .kind = TW_FIELD_FLOAT,
     .offset = AT(b)},
};

// A parameter that the function does not have becomes NaN, whatever was given.
static float settle(float given, float usual) {
    return isnan(given) || isnan(usual) ? usual : given;
}

// The usual values are those of ONNX.
static void complete(tw_params *all) {
    tw_activation_params *params = &all->activation;
    float a = NAN;
    float b = NAN;
    switch (params->fn) {
    case TW_FN_HARD_SIGMOID:
        a = 0.2F;
        b = 0.5F;
        break;
    case TW_FN_CLAMP:
        a = -INFINITY;
        b = INFINITY;
        break;
    case TW_FN_LEAKY_RELU:
        a = 0.01F;
        break;
    case TW_FN_ELU:
        a = 1;
        break;
    default:
        break;
    }
    params->a = settle(params->a, a);
    params->b = settle(params->b, b);
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    (void)outputs;
    const tw_activation_params *params = &problem->params.activation;
    if (params->fn == TW_FN_CLAMP) {
        return params->a <= params->b ? tw_ok() : tw_invalid("fn=clamp needs a <= b");
    }
    return isinf(params->a) || isinf(params->b) ? tw_invalid("a and b must be finite") : tw_ok();
}

const tw_op tw_op_activation = {
    .name = "activation",
    .summary = "a function of each element",
    .types = TW_REALS_AND_BF16,
    .in_place = true,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &(const tw_params){.activation = {.a = NAN, .b = NAN}},
    .complete = complete,
    .infer = infer,
};
