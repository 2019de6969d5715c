// Walks a window: a band of rows at a time, and within it a panel of channels at a time.
#include "steps.h"

#include "common/group.h"
#include "common/pack.h"

// From the last granule to the first, since the floats overwrite the halves.
TW_INLINE void widen_in_place(tw_type type, float *row, size_t count) {
    for (size_t i = tw_count_granules(count); i-- > 0;) {
        const char *halves = (const char *)row + i * TW_GRANULE * tw_type_size(type);
        vst1q_f32_x4(row + i * TW_GRANULE, tw_load_group(type, halves, vdupq_n_s16(0)));
    }
}

void tw_stage_row(const tw_plan *plan, const tw_buffers *buffers, size_t row, float *to) {
    const tw_tensor *input = &plan->problem.inputs[TW_BLOCK_ACTIVATIONS];
    const size_t depth = input->shape[1];
    if (depth == 0) {
        return;
    }
    const tw_rows from = {.data = (char *)buffers->inputs[0] + row * input->strides[0],
                          .element_size = tw_type_size(input->type),
                          .step = input->strides[1]};
    tw_pack_rows((char *)to, &from, depth, 1);
    if (input->type == TW_F16) {
        widen_in_place(TW_F16, to, depth);
    } else if (input->type == TW_BF16) {
        widen_in_place(TW_BF16, to, depth);
    }
}

TW_INLINE void encode(tw_type type, const float clamp[2], const float *sums, const tw_rows *to,
                      size_t rows) {
    const float32x4_t lowest = vdupq_n_f32(clamp[0]);
    const float32x4_t highest = vdupq_n_f32(clamp[1]);
    for (size_t row = 0; row < rows; row++) {
        float32x4x4_t x = vld1q_f32_x4(sums + row * TW_PANEL);
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            x.val[i] = vminq_f32(vmaxq_f32(x.val[i], lowest), highest);
        }
        tw_store_group(type, to->data + row * to->row_step, x, vdupq_n_s16(0));
    }
}

void tw_block_finish(const tw_plan *plan, const tw_buffers *buffers, float *sums,
                     const tw_window *part) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_tensor *output = &plan->problem.outputs[0];
    const size_t size = tw_type_size(output->type);
    const size_t rows = part->end[0] - part->begin[0];
    const size_t channels = part->end[1] - part->begin[1];
    tw_rows target = {(char *)buffers->outputs[0] + part->begin[0] * output->strides[0] +
                          part->begin[1] * output->strides[1],
                      size, output->strides[1], output->strides[0]};
    // A panel that is cut short or has gaps is encoded over its own sums, then copied.
    const bool is_direct = channels == TW_PANEL && target.step == size;
    const tw_rows to = is_direct ? target : (tw_rows){(char *)sums, size, size, TW_PANEL_BYTES};
    if (output->type == TW_F32) {
        encode(TW_F32, params->clamp, sums, &to, rows);
    } else if (output->type == TW_F16) {
        encode(TW_F16, params->clamp, sums, &to, rows);
    } else {
        encode(TW_BF16, params->clamp, sums, &to, rows);
    }
    for (size_t row = 0; !is_direct && row < rows; row++) {
        tw_rows one = target;
        one.data += row * target.row_step;
        tw_unpack_rows(&one, to.data + row * to.row_step + part->begin[1] % TW_PANEL * size,
                       channels, 1);
    }
}

void tw_stage_band(const tw_plan *plan, const tw_buffers *buffers, size_t first, size_t rows,
                   tw_extent of_tensor) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_block_layer *layer = tw_plan_state(plan);
    float *staged = buffers->scratch;
    for (size_t row = 0; row < rows; row++) {
        if (params->dynamic == TW_DYNAMIC_NONE) {
            tw_stage_row(plan, buffers, first + row, staged + row * layer->row_floats);
        } else {
            char *tile = (char *)staged + layer->work + row / TW_TILE_ROWS * layer->tile_bytes;
            tw_stage_row(plan, buffers, first + row, staged);
            tw_quantize_row(plan, staged, of_tensor, tile, row % TW_TILE_ROWS);
        }
    }
}

static void compute_panel(const tw_plan *plan, const tw_buffers *buffers, const tw_window *part) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_block_layer *layer = tw_plan_state(plan);
    const char *panel =
        (const char *)buffers->packed + part->begin[1] / TW_PANEL * layer->panel_bytes;
    float *sums = (float *)((char *)buffers->scratch + layer->sums);
    const size_t rows = part->end[0] - part->begin[0];
    const float32x4x4_t bias = vld1q_f32_x4((const float *)tw_take(&panel, TW_PANEL_BYTES));
    for (size_t row = 0; row < rows; row++) {
        vst1q_f32_x4(sums + row * TW_PANEL, bias);
    }
    if (params->dynamic == TW_DYNAMIC_NONE) {
        tw_add_float_products(layer, buffers->scratch, rows, panel,
                              (part->end[1] - 1) % TW_PANEL + 1, sums);
    } else {
        tw_add_integer_products(layer, buffers->scratch, rows, panel, sums);
    }
    tw_block_finish(plan, buffers, sums, part);
}

void tw_block_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_extent of_tensor = params->dynamic_block == TW_WHOLE_TENSOR
                                    ? tw_measure_tensor(plan, buffers)
                                    : (tw_extent){0, 0};
    tw_window part = *window;
    for (; part.begin[0] < window->end[0]; part.begin[0] = part.end[0]) {
        part.end[0] = tw_smaller(part.begin[0] + TW_BAND_ROWS, window->end[0]);
        tw_stage_band(plan, buffers, part.begin[0], part.end[0] - part.begin[0], of_tensor);
        for (part.begin[1] = window->begin[1]; part.begin[1] < window->end[1];
             part.begin[1] = part.end[1]) {
            part.end[1] = tw_smaller((part.begin[1] / TW_PANEL + 1) * TW_PANEL, window->end[1]);
            compute_panel(plan, buffers, &part);
        }
    }
}
