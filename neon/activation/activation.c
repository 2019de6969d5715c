// Every function in f32 lanes. The 8-bit types run it once, over all 256 inputs, to make a table.
#include "activation.h"

#include "common/conversion.h"
#include "common/group.h"
#include "common/subnormals.h"
#include "common/table.h"
#include "functions.h"

#include <math.h>

typedef struct setting {
    tw_mapping map;
    tw_activation_fn fn;
    float a, b;
    float scale, inverse_scale; // of a qs16 input and output
} setting;

TW_INLINE void apply(tw_type type, tw_lanes_fn *function, const setting *how, const tw_span *span) {
    const tw_coefficients with = {vdupq_n_f32(how->a), vdupq_n_f32(how->b)};
    const float scale = how->scale;
    const float inverse_scale = how->inverse_scale;
    const int16x8_t zero_point = vdupq_n_s16(0);
    for (tw_span at = *span; at.groups > 0; tw_span_next(&at, type, type)) {
        float32x4x4_t x = tw_load_group(type, at.inputs[0], zero_point);
        x = type == TW_QS16 ? tw_scale_group(x, scale) : x;
        const float32x4x4_t y = {{function(x.val[0], with), function(x.val[1], with),
                                  function(x.val[2], with), function(x.val[3], with)}};
        tw_store_group(type, at.output, type == TW_QS16 ? tw_scale_group(y, inverse_scale) : y,
                       zero_point);
    }
}

TW_INLINE uint8x16_t hard_swish_f32(const void *with, uint8x16_t x) {
    const tw_coefficients unused = *(const tw_coefficients *)with;
    return vreinterpretq_u8_f32(tw_hard_swish_lanes(vreinterpretq_f32_u8(x), unused));
}

TW_INLINE void activate(tw_type type, const setting *how, const tw_span *span) {
    switch (how->fn) {
    case TW_FN_HARD_SWISH:
        if (type == TW_F32) { // so little arithmetic that the loop's own instructions matter
            tw_unrolled_span(span, sizeof(float), hard_swish_f32, &(tw_coefficients){0});
        } else {
            apply(type, tw_hard_swish_lanes, how, span);
        }
        break;
    case TW_FN_HARD_SIGMOID:
        apply(type, tw_hard_sigmoid_lanes, how, span);
        break;
    case TW_FN_LEAKY_RELU:
        apply(type, tw_leaky_relu_lanes, how, span);
        break;
    case TW_FN_LOGISTIC:
        apply(type, tw_logistic_lanes, how, span);
        break;
    case TW_FN_TANH:
        apply(type, tw_tanh_lanes, how, span);
        break;
    case TW_FN_SWISH:
        apply(type, tw_swish_lanes, how, span);
        break;
    case TW_FN_ELU:
        apply(type, tw_elu_lanes, how, span);
        break;
    case TW_FN_GELU:
        apply(type, tw_gelu_lanes, how, span);
        break;
    case TW_FN_GELU_TANH:
        apply(type, tw_gelu_tanh_lanes, how, span);
        break;
    default: // relu and clamp
        apply(type, tw_clamp_lanes, how, span);
        break;
    }
}

static void span_f32(const void *state, const tw_span *span) {
    activate(TW_F32, state, span);
}

static void span_f16(const void *state, const tw_span *span) {
    activate(TW_F16, state, span);
}

static void span_bf16(const void *state, const tw_span *span) {
    activate(TW_BF16, state, span);
}

static void span_qs16(const void *state, const tw_span *span) {
    activate(TW_QS16, state, span);
}

static setting setting_of(const tw_problem *problem, tw_span_fn *span) {
    const tw_activation_params *params = &problem->params.activation;
    const bool is_relu = params->fn == TW_FN_RELU;
    return (setting){
        .map.span = span,
        .fn = params->fn,
        .a = is_relu ? 0 : params->a,
        .b = is_relu ? INFINITY : params->b,
        .scale = tw_scale_of(&problem->inputs[0]),
        .inverse_scale = 1 / tw_scale_of(&problem->outputs[0]),
    };
}

static tw_status configure(tw_plan *plan, void *state) {
    static tw_span_fn *const spans[] = {
        [TW_F32] = span_f32, [TW_F16] = span_f16, [TW_BF16] = span_bf16, [TW_QS16] = span_qs16};
    *(setting *)state = setting_of(&plan->problem, spans[plan->problem.inputs[0].type]);
    return tw_map_configure(plan, state);
}

static tw_status configure_table(tw_plan *plan, void *state) {
    const tw_conversion decode = tw_conversion_to_f32(&plan->problem.inputs[0]);
    const setting function = setting_of(&plan->problem, span_f32);
    const tw_conversion encode = tw_conversion_from_f32(&plan->problem.outputs[0]);
    tw_table *table = state;
    float reals[TW_TABLE_SIZE];
    tw_table_start(table);
    tw_map_dense(decode.map.span, &decode, reals, table->entries, TW_TABLE_SIZE);
    tw_map_dense(function.map.span, &function, reals, reals, TW_TABLE_SIZE);
    tw_map_dense(encode.map.span, &encode, table->entries, reals, TW_TABLE_SIZE);
    return tw_map_configure(plan, state);
}

// A contract belongs to a kernel, so the functions with an error in ulp have kernels of their own.
static bool has_ulp_bound(const tw_problem *problem) {
    const tw_activation_fn fn = problem->params.activation.fn;
    return fn == TW_FN_LOGISTIC || fn == TW_FN_TANH || fn == TW_FN_ELU;
}

static tw_status validate_ulp(const tw_problem *problem) {
    return has_ulp_bound(problem) ? tw_ok() : tw_decline("fn must be logistic, tanh or elu");
}

static tw_status validate_others(const tw_problem *problem) {
    return has_ulp_bound(problem) ? tw_decline("fn must not be logistic, tanh or elu") : tw_ok();
}

const tw_kernel tw_activation_table_q8 = {
    .name = "activation_table_q8",
    .op = &tw_op_activation,
    .types = TW_BYTE_TYPES,
    .state_size = sizeof(tw_table),
    .configure = configure_table,
    .run = tw_map_run,
    .also = "fn=gelu_tanh",
};

#define IN_LANES                                                                                   \
    .op = &tw_op_activation, .state_size = sizeof(setting), .configure = configure,                \
    .run = tw_map_run

const tw_kernel tw_activation_ulp_f32 = {
    .name = "activation_ulp_f32",
    .types = TW_TYPE(TW_F32),
    .contract = {.ulp = 3, .subnormals = TW_LANE_SUBNORMALS},
    .validate = validate_ulp,
    IN_LANES,
};

const tw_kernel tw_activation_ulp_f16 = {
    .name = "activation_ulp_f16",
    .types = TW_TYPE(TW_F16),
    .contract = {.ulp = 1},
    .validate = validate_ulp,
    IN_LANES,
};

const tw_kernel tw_activation_ulp_bf16 = {
    .name = "activation_ulp_bf16",
    .types = TW_TYPE(TW_BF16),
    .contract = {.ulp = 1, .subnormals = TW_LANE_SUBNORMALS},
    .validate = validate_ulp,
    IN_LANES,
};

const tw_kernel tw_activation_f32 = {
    .name = "activation_f32",
    .types = TW_TYPE(TW_F32),
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .validate = validate_others,
    IN_LANES,
    .also = "fn=gelu_tanh",
};

const tw_kernel tw_activation_f16 = {
    .name = "activation_f16",
    .types = TW_TYPE(TW_F16),
    .contract = {.subnormals = TW_LANE_SUBNORMALS}, // a subnormal `a` can meet an infinity
    .validate = validate_others,
    IN_LANES,
    .also = "fn=gelu_tanh",
};

const tw_kernel tw_activation_bf16 = {
    .name = "activation_bf16",
    .types = TW_TYPE(TW_BF16),
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .validate = validate_others,
    IN_LANES,
    .also = "fn=gelu_tanh",
};

const tw_kernel tw_activation_qs16 = {
    .name = "activation_qs16",
    .types = TW_TYPE(TW_QS16),
    IN_LANES,
    .also = "fn=gelu_tanh",
};
