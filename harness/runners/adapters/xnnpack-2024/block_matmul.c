// Fully connected operators with low-bit weights. The dynamic ones take rows that a convert
// operator has quantized, which is how the library's runtime chains them.
#include "operator.h"

#include <twincheck/ops/block_matmul.h>

enum { NIBBLE_ZERO_POINT = 8 };

typedef struct product {
    tw_xnn_operator op, quantize;
    size_t rows_offset; // in scratch, of the quantized rows; their parameters come first
} product;

// The operands in the library's formats. They lie in the packed weights, in this order.
typedef struct operands {
    float *bias;
    uint16_t *bf16_scales;
    uint8_t *nibbles;
} operands;

static operands convert_operands(const tw_plan *plan, const tw_buffers *buffers) {
    const tw_tensor *inputs = plan->problem.inputs;
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t n = inputs[TW_BLOCK_INTEGERS].shape[0];
    const size_t k = inputs[TW_BLOCK_INTEGERS].shape[1];
    const size_t scale_count = tw_tensor_count(&inputs[TW_BLOCK_SCALES]);
    operands to = {.bias = buffers->packed};
    to.bf16_scales = (uint16_t *)(to.bias + n);
    to.nibbles = (uint8_t *)(to.bf16_scales + scale_count);

    const void *bias = tw_xnn_bias(plan, buffers);
    for (size_t i = 0; bias != NULL && i < n; i++) {
        to.bias[i] =
            inputs[0].type == TW_F16 ? ((const __fp16 *)bias)[i] : ((const float *)bias)[i];
    }
    to.bias = bias != NULL ? to.bias : NULL;
    const uint16_t *halves = tw_input_data(buffers, TW_BLOCK_SCALES);
    for (size_t i = 0; i < scale_count; i++) {
        to.bf16_scales[i] = halves[2 * i + 1];
    }
    const int8_t *integers = buffers->inputs[TW_BLOCK_INTEGERS];
    // A row of odd length ends in a spare nibble. Dynamic products multiply by it, and the others
    // do not mask it off.
    const int spare = params->dynamic == TW_DYNAMIC_NONE ? -NIBBLE_ZERO_POINT : 0;
    const size_t pairs = params->weights == TW_WEIGHTS_S4 ? (k + 1) / 2 : 0;
    for (size_t i = 0; i < n * pairs; i++) {
        const size_t column = i % pairs * 2;
        const int8_t *pair = &integers[i / pairs * k + column];
        const int second = column + 1 < k ? pair[1] : spare;
        to.nibbles[i] = (uint8_t)(pair[0] + NIBBLE_ZERO_POINT + (second + NIBBLE_ZERO_POINT) * 16);
    }
    return to;
}

static tw_status configure(tw_plan *plan, void *state) {
    product *self = state;
    const tw_problem *problem = &plan->problem;
    const tw_block_matmul_params *params = tw_params_of(problem);
    const size_t m = problem->inputs[0].shape[0];
    const size_t k = problem->inputs[0].shape[1];
    const size_t n = problem->outputs[0].shape[1];
    plan->packed_size = n * (sizeof(float) + (k + 1) / 2) +
                        tw_tensor_count(&problem->inputs[TW_BLOCK_SCALES]) * sizeof(uint16_t);
    if (params->dynamic == TW_DYNAMIC_NONE) {
        return tw_ok();
    }
    self->rows_offset =
        (m + XNN_EXTRA_QUANTIZATION_PARAMS) * sizeof(struct xnn_quantization_params);
    plan->scratch_size = self->rows_offset + m * k + XNN_EXTRA_BYTES;
    tw_xnn_operator *op = &self->quantize;
    const enum xnn_status status = problem->inputs[0].type == TW_F16
                                       ? CREATE(op, quantize, convert_nc_f16_qd8, 0)
                                       : CREATE(op, quantize, convert_nc_f32_qd8, 0);
    return tw_xnn_configured(op, RESHAPE(status, op->reshape.quantize, op, m, k, k, k));
}

// Creates a dynamic product for the type of the output, from what comes between sizes and bias.
#define CREATE_DYNAMIC(weights, ...)                                                               \
    (problem->inputs[0].type == TW_F16 ? CREATE(op, dynamic, fully_connected_nc_qd8_f16_##weights, \
                                                k, n, k, n, __VA_ARGS__, TAIL)                     \
                                       : CREATE(op, dynamic, fully_connected_nc_qd8_f32_##weights, \
                                                k, n, k, n, __VA_ARGS__, TAIL))
#define TAIL own.bias, params->clamp[0], params->clamp[1], NO_CACHES

static enum xnn_status create(const tw_plan *plan, const tw_buffers *buffers, tw_xnn_operator *op) {
    const tw_problem *problem = &plan->problem;
    const tw_block_matmul_params *params = tw_params_of(problem);
    const size_t k = problem->inputs[0].shape[1];
    const size_t n = problem->outputs[0].shape[1];
    const operands own = convert_operands(plan, buffers);
    const float *scales = tw_input_data(buffers, TW_BLOCK_SCALES);
    const int8_t *bytes = buffers->inputs[TW_BLOCK_INTEGERS];
    const bool has_nibbles = params->weights == TW_WEIGHTS_S4;
    if (params->dynamic == TW_DYNAMIC_NONE) {
        return has_nibbles ? CREATE(op, product, fully_connected_nc_f32_qc4w, k, n, k, n,
                                    NIBBLE_ZERO_POINT, scales, own.nibbles, TAIL)
                           : CREATE(op, product, fully_connected_nc_f32_qc8w, k, n, k, n, scales,
                                    bytes, TAIL);
    }
    if (params->block != TW_WHOLE_ROW) {
        return CREATE_DYNAMIC(qb4w, params->block, NIBBLE_ZERO_POINT, own.bf16_scales, own.nibbles);
    }
    return has_nibbles ? CREATE_DYNAMIC(qc4w, NIBBLE_ZERO_POINT, scales, own.nibbles)
                       : CREATE_DYNAMIC(qc8w, scales, bytes);
}

static tw_status prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    tw_xnn_operator *op = &((product *)state)->op;
    const enum xnn_status status = create(plan, buffers, op);
    if (status == xnn_status_invalid_parameter && tw_tensor_count(&plan->problem.inputs[1]) > 0) {
        return tw_decline("XNNPACK wants positive, normal scales here, as with data3=positive");
    }
    return tw_xnn_created(
        RESHAPE(status, op->reshape.product, op, plan->problem.inputs[0].shape[0]));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const product *self = tw_plan_state(plan);
    const tw_xnn_operator *quantize = &self->quantize;
    if (quantize->handle == NULL) {
        tw_xnn_run_plain(plan, buffers, window);
        return;
    }
    int8_t *rows = (int8_t *)buffers->scratch + self->rows_offset;
    tw_xnn_run(quantize->handle, quantize->setup.quantize(quantize->handle, buffers->inputs[0],
                                                          rows, buffers->scratch));
    tw_xnn_run(self->op.handle, self->op.setup.dynamic(self->op.handle, rows, buffers->outputs[0],
                                                       buffers->scratch));
}

static void release(void *state) {
    product *self = state;
    tw_xnn_release(&self->op);
    tw_xnn_release(&self->quantize);
}

const tw_kernel tw_xnn_block_matmul = {.limits = TW_DENSE_ONLY,
                                       .state_size = sizeof(product),
                                       .configure = configure,
                                       .prepare = prepare,
                                       .run = run,
                                       .release = release};
