// Brings a band of activations to scratch.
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

// Copies a row as f32, and writes up to layer->row_floats in all.
static void copy_row(const tw_tensor *input, const char *data, size_t row, float *to) {
    const size_t depth = input->shape[1];
    if (depth == 0) {
        return;
    }
    const tw_rows from = {.data = (char *)data + row * input->strides[0],
                          .element_size = tw_type_size(input->type),
                          .step = input->strides[1]};
    tw_pack_rows((char *)to, &from, depth, 1);
    if (input->type == TW_F16) {
        widen_in_place(TW_F16, to, depth);
    } else if (input->type == TW_BF16) {
        widen_in_place(TW_BF16, to, depth);
    }
}

// A row as dense f32: where it lies if it is that already, and else in a slot of scratch.
static const float *read_row(const tw_plan *plan, const tw_buffers *buffers, size_t row,
                             size_t slot) {
    const tw_block_layer *layer = tw_plan_state(plan);
    const tw_tensor *input = &plan->problem.inputs[TW_BLOCK_ACTIVATIONS];
    const char *data = buffers->inputs[TW_BLOCK_ACTIVATIONS];
    if (input->type == TW_F32 && input->strides[1] == sizeof(float) && input->shape[1] > 0) {
        return (const float *)(data + row * input->strides[0]);
    }
    float *copy = (float *)buffers->scratch + slot * layer->row_floats;
    copy_row(input, data, row, copy);
    return copy;
}

tw_band tw_begin_bands(const tw_plan *plan, const tw_buffers *buffers) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_block_layer *layer = tw_plan_state(plan);
    const tw_tensor *input = &plan->problem.inputs[TW_BLOCK_ACTIVATIONS];
    const char *packed = buffers->packed;
    tw_band band = {.layer = layer,
                    .chunks = (const tw_chunk *)packed,
                    .segments = (const tw_segment *)(packed + layer->packed.segments),
                    .scratch = buffers->scratch};
    for (size_t row = 0; params->dynamic_block == TW_WHOLE_TENSOR && row < input->shape[0]; row++) {
        band.of_tensor =
            tw_widen_extent(band.of_tensor, read_row(plan, buffers, row, 0), layer->depth);
    }
    return band;
}

void tw_stage_band(const tw_plan *plan, const tw_buffers *buffers, size_t first, size_t rows,
                   tw_band *band) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_tensor *input = &plan->problem.inputs[TW_BLOCK_ACTIVATIONS];
    const size_t spare_rows = TW_TILE_ROWS - band->layer->method->fewest_rows;
    band->rows = band->padded_rows = rows;
    if (params->dynamic == TW_DYNAMIC_NONE) {
        for (size_t row = 0; row < rows; row++) {
            copy_row(input, buffers->inputs[TW_BLOCK_ACTIVATIONS], first + row,
                     (float *)band->scratch + row * band->layer->row_floats);
        }
        return;
    }
    band->rows_in_fours = (rows + spare_rows) / TW_TILE_ROWS * TW_TILE_ROWS;
    band->padded_rows = band->rows_in_fours > rows ? band->rows_in_fours : rows;
    size_t row = 0;
    for (; row < band->rows_in_fours; row += TW_TILE_ROWS) {
        const float *x[TW_TILE_ROWS];
        for (size_t i = 0; i < TW_TILE_ROWS; i++) { // spare rows repeat the first
            x[i] = i == 0 || row + i < rows ? read_row(plan, buffers, first + row + i, i) : x[0];
        }
        tw_quantize_four_rows(params, band, row, x);
    }
    for (; row < rows; row++) {
        tw_quantize_row(params, band, row, read_row(plan, buffers, first + row, 0));
    }
}
