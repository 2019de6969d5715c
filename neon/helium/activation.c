// The 8-bit activations: one gather looks up 16 bytes in a table that configure fills.
#include "helium.h"

#include "common/walk.h"
#include "lanes.h"

static double limit(double x, double lowest, double highest) {
    return fmin(fmax(x, lowest), highest);
}

static double logistic(double x) {
    return 0.5 + 0.5 * tanh(x / 2);
}

static double activate(const tw_activation_params *with, double x) {
    switch (with->fn) {
    case TW_FN_HARD_SWISH:
        return x * limit(x / 6 + 0.5, 0, 1);
    case TW_FN_HARD_SIGMOID:
        return limit(with->a * x + with->b, 0, 1);
    case TW_FN_RELU:
        return fmax(x, 0);
    case TW_FN_CLAMP:
        return limit(x, with->a, with->b);
    case TW_FN_LEAKY_RELU:
        return x < 0 ? with->a * x : x;
    case TW_FN_LOGISTIC:
        return logistic(x);
    case TW_FN_TANH:
        return tanh(x);
    case TW_FN_SWISH:
        return x * logistic(x);
    case TW_FN_ELU:
        return x < 0 ? with->a * (exp(x) - 1) : x;
    case TW_FN_GELU:
        return x * (1 + erf(x * M_SQRT1_2)) / 2;
    default: // gelu_tanh
        return x * logistic(M_2_SQRTPI * M_SQRT2 * (x + 0.044715 * x * x * x));
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    const tw_tensor *input = &problem->inputs[0];
    uint8_t *table = state;
    for (int32_t stored = tw_type_min(input->type); stored <= tw_type_max(input->type); stored++) {
        const double x =
            (double)input->quantization.scale * (stored - input->quantization.zero_point);
        table[(uint8_t)stored] =
            (uint8_t)tw_quantize(activate(&problem->params.activation, x), &problem->outputs[0]);
    }
    return tw_ok();
}

TW_INLINE void look_up_row(const int8_t *table, int8_t *to, size_t to_step, const int8_t *from,
                           size_t from_step, size_t length) {
    for (size_t i = 0; i < length; i += TW_VECTOR) {
        const int8x16_t x = tw_load_bytes(from + i * from_step, from_step, length - i);
        tw_store_bytes(to + i * to_step, to_step, tw_look_up(table, x), length - i);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *const strides[] = {plan->problem.outputs[0].strides,
                                     plan->problem.inputs[0].strides};
    const int8_t *table = tw_plan_state(plan);
    tw_walk walk;
    tw_walk_start(&walk, window, strides, TW_COUNT(strides));
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            int8_t *to = (int8_t *)buffers->outputs[0] + tw_walk_row(&walk, 0, row);
            const int8_t *from = (const int8_t *)buffers->inputs[0] + tw_walk_row(&walk, 1, row);
            if (walk.step[0] == 1 && walk.step[1] == 1) {
                look_up_row(table, to, 1, from, 1, walk.length);
            } else {
                look_up_row(table, to, walk.step[0], from, walk.step[1], walk.length);
            }
        }
    } while (tw_walk_next(&walk));
}

const tw_kernel tw_activation_table_q8_helium = {
    .name = "activation_table_q8_helium",
    .op = &tw_op_activation,
    .types = TW_BYTE_TYPES,
    TW_HELIUM,
    .state_size = UINT8_MAX + 1,
    .configure = configure,
    .run = run,
    .also = "fn=gelu_tanh",
};
