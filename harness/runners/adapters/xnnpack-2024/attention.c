// Rotary embedding and scaled dot-product attention.
#include "operator.h"

#include <math.h>
#include <string.h>
#include <twincheck/ops/attention.h>
#include <twincheck/ops/rope.h>

// The library shares its tables over a batch, so the batch is run as one long sequence.
static tw_status configure_rope(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *in = &plan->problem.inputs[0];
    const tw_rope_params *params = tw_params_of(&plan->problem);
    const size_t tokens = in->shape[0] * in->shape[1];
    const size_t channels = tw_rope_head_size(&plan->problem);
    plan->scratch_size = tokens * channels * tw_type_size(in->type) + XNN_EXTRA_BYTES;
    const enum xnn_status status = CREATE_FLOAT(op, rope, in, rope_nthc, 0);
    return tw_xnn_configured(
        op, RESHAPE(status, op->reshape.rope, op, 1, tokens, params->heads, channels));
}

// Its one table has each token's cosines, then its sines.
static void run_rope(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_tensor *in = &plan->problem.inputs[0];
    const size_t half = tw_rope_pair_count(&plan->problem) * tw_type_size(in->type);
    for (size_t i = 0; i < 2 * in->shape[0] * in->shape[1]; i++) {
        const char *table = buffers->inputs[i % 2 == 0 ? TW_ROPE_COS : TW_ROPE_SIN];
        memcpy((char *)buffers->scratch + i * half, table + i / 2 * half, half);
    }
    tw_xnn_run(op->handle, op->setup.rope(op->handle, buffers->inputs[0], buffers->scratch,
                                          buffers->outputs[0]));
}

// The packed weights are a scale for each channel of the query, and then a mask to add.
static tw_status configure_attention(tw_plan *plan, void *state) {
    tw_xnn_operator *op = state;
    const tw_tensor *query = &plan->problem.inputs[0];
    const tw_attention_params *params = tw_params_of(&plan->problem);
    const tw_attention_sizes of = tw_attention_sizes_of(&plan->problem);
    const struct xnn_attention_logits_cap_tanh_params cap = {params->softcap};
    tw_xnn_workspace workspace = {0};
    enum xnn_status status = CREATE_FLOAT(op, attention, query, scaled_dot_product_attention_nhtc,
                                          cap.cap > 0 ? xnn_attention_logits_cap_type_tanh
                                                      : xnn_attention_logits_cap_type_none,
                                          &cap, 0);
    status = RESHAPE(status, op->reshape.attention, op, of.batch, of.heads, of.queries,
                     of.key_heads, of.keys, of.depth, of.value_depth, WORKSPACE(workspace));
    plan->packed_size =
        (of.depth + of.queries * of.keys) * tw_type_size(query->type) + XNN_EXTRA_BYTES;
    plan->scratch_size = tw_xnn_workspace_size(&workspace);
    return tw_xnn_configured(op, status);
}

static tw_status prepare_attention(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)state;
    const tw_tensor *query = &plan->problem.inputs[0];
    const tw_attention_params *params = tw_params_of(&plan->problem);
    const tw_attention_sizes of = tw_attention_sizes_of(&plan->problem);
    const size_t size = tw_type_size(query->type);
    const size_t ahead = params->causal == TW_CAUSAL_BOTTOM_RIGHT ? of.keys : of.queries;
    for (size_t i = 0; i < of.depth + of.queries * of.keys; i++) {
        double value = params->scale > 0 ? params->scale : 1 / sqrt((double)of.depth);
        if (i >= of.depth) {
            const size_t row = (i - of.depth) / of.keys;
            const size_t key = (i - of.depth) % of.keys;
            value =
                params->causal != TW_NOT_CAUSAL && key + of.queries > row + ahead ? -INFINITY : 0;
        }
        const tw_adapter_element element = tw_adapter_encode(query, value);
        memcpy((char *)buffers->packed + i * size, &element, size);
    }
    return tw_ok();
}

static void run_attention(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    const tw_tensor *query = &plan->problem.inputs[0];
    const char *scales = buffers->packed;
    tw_xnn_run(op->handle, op->setup.attention(op->handle, buffers->scratch, buffers->inputs[0],
                                               buffers->inputs[1], buffers->inputs[2], scales,
                                               scales + query->shape[3] * tw_type_size(query->type),
                                               buffers->outputs[0]));
}

const tw_kernel tw_xnn_rope = {
    .limits = TW_DENSE_ONLY, .configure = configure_rope, .run = run_rope};
const tw_kernel tw_xnn_attention = {.limits = TW_DENSE_ONLY,
                                    .configure = configure_attention,
                                    .prepare = prepare_attention,
                                    .run = run_attention};
