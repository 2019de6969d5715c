// Drives a kernel as the library's examples do: weights are packed once, and each window packs its
// own rows of activations.
#include "product.h"

#include "adapter.h"

#include <arm_neon.h>
#include <stdlib.h>

typedef struct product_state {
    tw_kai_shape shape;
    float clamp[2];
    struct kai_matmul_requantize32_params requantize;
    size_t widened_at; // in the scratch
    const void **offsets;
    void *padding;
} product_state;

static tw_status validate(const tw_problem *problem) {
    return tw_adapter_has_empty_tensor(problem) ? tw_decline("an empty matrix") : tw_ok();
}

static const float *clamp_of(const tw_problem *problem) {
    const void *params = tw_params_of(problem);
    if (problem->op == &tw_op_block_matmul) {
        return ((const tw_block_matmul_params *)params)->clamp;
    }
    return problem->op == &tw_op_conv2d ? ((const tw_conv2d_params *)params)->clamp
                                        : ((const tw_fully_connected_params *)params)->clamp;
}

static tw_status configure(tw_plan *plan, void *memory) {
    product_state *state = memory;
    const tw_kai_product *product = plan->kernel->user;
    const tw_problem *problem = &plan->problem;
    const tw_tensor *weights = &problem->inputs[1], *output = &problem->outputs[0];
    tw_kai_shape *shape = &state->shape;
    shape->n = weights->shape[0];
    shape->k = weights->shape[weights->rank - 1];
    shape->m = tw_tensor_count(output) / shape->n;
    shape->taps = tw_tensor_count(weights) / shape->n / shape->k;
    if (problem->op == &tw_op_block_matmul) {
        shape->bl = ((const tw_block_matmul_params *)tw_params_of(problem))->block;
    }
    product->get_tiles(shape);
    plan->tile[0] = output->rank == 2 ? shape->m_step : 0;
    plan->tile[1] = output->rank == 2 ? shape->n_step : 0;

    memcpy(state->clamp, clamp_of(problem), sizeof state->clamp);
    if (output->type == TW_QS8) {
        state->requantize.min_value = tw_adapter_quantize(output, state->clamp[0]);
        state->requantize.max_value = tw_adapter_quantize(output, state->clamp[1]);
        state->requantize.output_zero_point = output->quantization.zero_point;
    }

    plan->packed_size = product->rhs->size(shape);
    plan->scratch_size = product->lhs ? product->lhs->size(shape) : 0;
    if (problem->inputs[0].type == TW_BF16) {
        state->widened_at = tw_align(plan->scratch_size);
        plan->scratch_size = state->widened_at + shape->m * shape->k * sizeof(float);
    }
    return tw_ok();
}

// Where tap `tap` of window `position` lies; in the leading padding it wraps, past any size.
static size_t place(const tw_slide *slide, size_t position, size_t tap) {
    return position * slide->stride + tap * slide->dilation - slide->pad_before;
}

// The table has a block for each m_step pixels of the output, and in that a run for each tap.
static tw_status list_pixels(const tw_problem *problem, product_state *state) {
    const tw_kai_shape *shape = &state->shape;
    const tw_tensor *input = &problem->inputs[0];
    const size_t height = problem->outputs[0].shape[1], width = problem->outputs[0].shape[2];
    const tw_slide down = tw_conv2d_slide(problem, TW_Y), across = tw_conv2d_slide(problem, TW_X);
    state->offsets = calloc(tw_round_up_to(shape->m, shape->m_step) * shape->taps, sizeof(void *));
    state->padding = malloc(shape->k * tw_type_size(input->type));
    if (!state->offsets || !state->padding) {
        return tw_decline("out of memory");
    }
    memset(state->padding, input->type == TW_QS8 ? input->quantization.zero_point : 0,
           shape->k * tw_type_size(input->type));
    for (size_t pixel = 0; pixel < shape->m; pixel++) {
        const size_t lane = pixel % shape->m_step;
        for (size_t tap = 0; tap < shape->taps; tap++) {
            const size_t y = place(&down, pixel / width % height, tap / across.window);
            const size_t x = place(&across, pixel % width, tap % across.window);
            const size_t offset = pixel / width / height * input->strides[0] +
                                  y * input->strides[1] + x * input->strides[2];
            state->offsets[(pixel - lane) * shape->taps + tap * shape->m_step + lane] =
                // NOLINTNEXTLINE(performance-no-int-to-ptr): the packer adds the input's address.
                y < down.size && x < across.size ? (const void *)offset : state->padding;
        }
    }
    return tw_ok();
}

static tw_status prepare(const tw_plan *plan, void *memory, const tw_buffers *buffers) {
    product_state *state = memory;
    const tw_status status =
        plan->problem.op == &tw_op_conv2d ? list_pixels(&plan->problem, state) : tw_ok();
    return tw_failed(status) ? status : tw_kai_pack_weights(plan, &state->shape, buffers);
}

// The bf16 kernels' packers take only f32.
static void widen_rows(tw_kai_call *call, size_t k, float *widened) {
    for (size_t row = call->row; row < call->row + call->rows; row++) {
        const uint16_t *from = (const uint16_t *)(call->lhs + row * call->lhs_stride);
        float *to = widened + row * k;
        size_t i = 0;
        for (; i + 4 <= k; i += 4) {
            vst1q_f32(to + i, vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(from + i), 16)));
        }
        for (; i < k; i++) {
            to[i] = kai_cast_f32_bf16(from[i]);
        }
    }
    call->lhs = (const char *)widened;
    call->lhs_stride = k * sizeof(float);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const product_state *state = tw_plan_state(plan);
    const tw_kai_product *product = plan->kernel->user;
    const tw_tensor *output = &plan->problem.outputs[0];
    const uint32_t last = output->rank - 1;
    tw_kai_call call = {
        .row = window->begin[0],
        .rows = output->rank == 2 ? window->end[0] - window->begin[0] : state->shape.m,
        .column = window->begin[last],
        .columns = window->end[last] - window->begin[last],
        .lhs = buffers->inputs[0],
        .lhs_stride = plan->problem.inputs[0].strides[0],
        .offsets = state->offsets,
        .padding = state->padding,
        .packed_lhs = buffers->scratch,
        .packed_rhs = buffers->packed,
        .dst = buffers->outputs[0],
        .dst_stride = output->strides[last - 1],
        .clamp = state->clamp,
        .requantize = &state->requantize,
    };
    if (state->widened_at > 0) {
        widen_rows(&call, state->shape.k, (float *)(call.packed_lhs + state->widened_at));
    }
    if (product->lhs) {
        product->lhs->pack(&state->shape, &call);
    }
    product->multiply(&state->shape, &call);
}

static void release(void *memory) {
    product_state *state = memory;
    free((void *)state->offsets);
    free(state->padding);
}

void tw_kai_install(tw_kernel *kernel) {
    kernel->limits = TW_ROW_GAPS_ONLY | TW_NOT_IN_PLACE |
                     (kernel->op == &tw_op_conv2d ? TW_WHOLE_WINDOW_ONLY : 0);
    kernel->state_size = sizeof(product_state);
    kernel->validate = validate;
    kernel->configure = configure;
    kernel->prepare = prepare;
    kernel->run = run;
    kernel->release = release;
}
