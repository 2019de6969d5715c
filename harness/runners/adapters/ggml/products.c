// block_matmul, by the calls that ggml's mul_mat makes for a share of the output.
#include "adapter.h"
#include "plugin.h"

#include <stdlib.h>

enum { GEMM_ROWS = 4 };

typedef struct product_state {
    size_t weight_bytes, activation_bytes; // of a row
    const struct ggml_type_traits_cpu *traits;
    ggml_from_float_t quantize; // for gemm, it takes GEMM_ROWS rows
    void (*multiply)(int k, float *out, size_t out_stride, const void *weights,
                     const void *activations, int rows, int columns);
} product_state;

static tw_status validate(const tw_problem *problem) {
    return tw_adapter_has_empty_tensor(problem) ? tw_decline("an empty matrix") : tw_ok();
}

static tw_status configure(tw_plan *plan, void *memory) {
    product_state *state = memory;
    const tw_ggml_entry *entry = plan->kernel->user;
    const tw_tensor *input = &plan->problem.inputs[0];
    __typeof__(ggml_get_type_traits_cpu) *get_traits = NULL;
    tw_ggml_find(entry->plugin, (void *)&get_traits, "ggml_get_type_traits_cpu");
    state->traits = get_traits(entry->format);
    const enum ggml_type quantized = state->traits->vec_dot_type;
    state->quantize = get_traits(quantized)->from_float;
    state->weight_bytes = ggml_row_size(entry->format, (int64_t)input->shape[1]);
    state->activation_bytes = ggml_row_size(quantized, (int64_t)input->shape[1]);
    plan->packed_size = plan->problem.inputs[1].shape[0] * state->weight_bytes;
    plan->scratch_size = input->shape[0] * state->activation_bytes;

    if (entry->method != TW_GGML_VEC_DOT) {
        plan->tile[1] = (size_t)entry->layout.rows;
        tw_ggml_find(entry->plugin, (void *)&state->multiply, "ggml_%s_%s_%dx%d_%s",
                     entry->method == TW_GGML_GEMM ? "gemm" : "gemv", ggml_type_name(entry->format),
                     entry->layout.rows, entry->layout.run, ggml_type_name(quantized));
    }
    if (entry->method == TW_GGML_GEMM) {
        plan->tile[0] = GEMM_ROWS;
        tw_ggml_find(entry->plugin, (void *)&state->quantize, "ggml_quantize_mat_%s_%dx%d",
                     ggml_type_name(quantized), GEMM_ROWS, entry->layout.run);
    }
    return tw_ok();
}

static tw_status prepare(const tw_plan *plan, void *memory, const tw_buffers *buffers) {
    (void)memory;
    const tw_ggml_entry *entry = plan->kernel->user;
    if (entry->method == TW_GGML_VEC_DOT) {
        tw_ggml_encode(entry->format, plan, buffers, buffers->packed);
        return tw_ok();
    }
    // This is ggml::cpu::repack::repack<block_FORMAT, run, rows>.
    int (*repack)(struct ggml_tensor * to, const void *from, size_t size) = NULL;
    tw_ggml_find(entry->plugin, (void *)&repack,
                 "_ZN4ggml3cpu6repack6repackI10block_%sLl%dELl%dEEEiP11ggml_tensorPKvm",
                 ggml_type_name(entry->format), entry->layout.run, entry->layout.rows);
    void *blocks = malloc(plan->packed_size);
    if (!blocks) {
        return tw_decline("out of memory");
    }
    tw_ggml_encode(entry->format, plan, buffers, blocks);
    const size_t *shape = plan->problem.inputs[1].shape;
    struct ggml_tensor packed = {
        .type = entry->format,
        .ne = {(int64_t)shape[1], (int64_t)shape[0], 1, 1},
        .data = buffers->packed,
    };
    const int status = repack(&packed, blocks, plan->packed_size);
    free(blocks);
    return status == 0 ? tw_ok() : tw_decline("repack refuses the shape");
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const product_state *state = tw_plan_state(plan);
    const tw_ggml_method method = ((const tw_ggml_entry *)plan->kernel->user)->method;
    const size_t k = plan->problem.inputs[0].shape[1], stride = plan->problem.outputs[0].shape[1];
    const size_t rows = window->end[0] - window->begin[0];
    const size_t columns = window->end[1] - window->begin[1];
    const float *input = (const float *)buffers->inputs[0] + window->begin[0] * k;
    const char *weights = (const char *)buffers->packed + window->begin[1] * state->weight_bytes;
    float *output = (float *)buffers->outputs[0] + window->begin[0] * stride + window->begin[1];
    char *activations = buffers->scratch;
    for (size_t m = 0; m < rows; m += method == TW_GGML_GEMM ? GEMM_ROWS : 1) {
        state->quantize(input + m * k, activations + m * state->activation_bytes, (int64_t)k);
    }
    if (method != TW_GGML_VEC_DOT) {
        state->multiply((int)k, output, stride, weights, activations, (int)rows, (int)columns);
        return;
    }
    // With i8mm, a call can make two by two results.
    const size_t step = rows % 2 == 0 && columns % 2 == 0 ? (size_t)state->traits->nrows : 1;
    for (size_t m = 0; m < rows; m += step) {
        for (size_t n = 0; n < columns; n += step) {
            state->traits->vec_dot((int)k, output + m * stride + n, stride,
                                   weights + n * state->weight_bytes, state->weight_bytes,
                                   activations + m * state->activation_bytes,
                                   state->activation_bytes, (int)step);
        }
    }
}

void tw_ggml_install_product(tw_kernel *kernel) {
    kernel->limits = TW_DENSE_ONLY | TW_NOT_IN_PLACE;
    kernel->state_size = sizeof(product_state);
    kernel->validate = validate;
    kernel->configure = configure;
    kernel->prepare = prepare;
    kernel->run = run;
}
