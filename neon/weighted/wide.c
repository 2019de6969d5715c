#include "wide.h"

enum { WORD = 4, GRANULE = 16, BAND_ROWS = 32, MOST_TERMS = 16384 };

tw_status tw_wide_validate(const tw_problem *problem) {
    // Rows are not cut into chunks, so scratch grows with them, and integer sums would overflow.
    return problem->inputs[0].shape[1] <= MOST_TERMS
               ? tw_ok()
               : tw_decline("a sum may have at most 16,384 terms");
}

tw_status tw_wide_configure(tw_plan *plan, tw_wide_layer *wide, const tw_wide_method *method) {
    static const tw_method floats = {.element_size = 4, .run = 1, .granule = GRANULE};
    static const tw_method bytes = {.element_size = 1, .run = WORD, .granule = GRANULE};
    const bool is_float = plan->problem.inputs[0].type == TW_F32;
    tw_layer *layer = &wide->layer;
    const tw_status status =
        tw_layer_configure(plan, layer, is_float ? &floats : &bytes, NULL, method->lanes);
    if (tw_failed(status)) {
        return status;
    }
    wide->multiply = is_float ? method->multiply_f32 : method->multiply_s8;
    wide->band_rows = method->by_outer_products ? method->lanes : BAND_ROWS;
    wide->row_bytes = tw_row_bytes(layer->method, layer->terms);

    const size_t rows = tw_smaller(plan->problem.outputs[0].shape[0], wide->band_rows);
    wide->turned = rows * wide->row_bytes;
    wide->sums = wide->turned + (method->by_outer_products ? wide->row_bytes * method->lanes : 0);
    wide->panel_of_sums = wide->sums + rows * TW_WIDE_PASS * sizeof(float);
    plan->scratch_size = wide->panel_of_sums + rows * TW_PANEL_BYTES;
    return tw_ok();
}

// The rows where they lie, if they follow one another without a tail.
static const char *stage_rows(const tw_wide_layer *wide, const char *from, size_t step,
                              size_t count, char *scratch) {
    const tw_layer *layer = &wide->layer;
    const bool has_tail = layer->terms * layer->size < wide->row_bytes;
    if (layer->terms == 0 ||
        (!has_tail && layer->input_step == layer->size && step == wide->row_bytes)) {
        return from;
    }
    for (size_t row = 1; has_tail && row <= count; row++) {
        vst1q_u8((uint8_t *)scratch + row * wide->row_bytes - GRANULE, vdupq_n_u8(0));
    }
    tw_copy_pixels(scratch, (tw_steps){wide->row_bytes, layer->size}, from,
                   (tw_steps){step, layer->input_step}, count, layer->terms, layer->size);
    return scratch;
}

// Finishes the target's channels and those after them up to `end`. `sums` is that of the first.
static void finish_pass(const tw_wide_layer *wide, const tw_buffers *buffers, const float *sums,
                        tw_target target, size_t end) {
    float *panel = (float *)((char *)buffers->scratch + wide->panel_of_sums);
    for (; target.channel < end; target.channel += TW_PANEL, sums += TW_PANEL) {
        target.channels = tw_smaller(end - target.channel, TW_PANEL);
        for (size_t row = 0; row < target.pixels; row++) {
            vst1q_f32_x4(panel + row * TW_PANEL, vld1q_f32_x4(sums + row * TW_WIDE_PASS));
        }
        tw_finish(&wide->layer, buffers->packed, panel, NULL, &target);
    }
}

void tw_wide_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_wide_layer *wide = tw_plan_state(plan);
    const size_t input_step = plan->problem.inputs[0].strides[0];
    char *scratch = buffers->scratch;
    tw_wide_job job = {.row_bytes = wide->row_bytes,
                       .panel_bytes = wide->layer.panel_bytes,
                       .sums = (float *)(scratch + wide->sums),
                       .turned = scratch + wide->turned};
    tw_target target = {.step = plan->problem.outputs[0].strides[0]};
    for (size_t row = window->begin[0]; row < window->end[0]; row += job.count) {
        target.pixels = job.count = tw_smaller(window->end[0] - row, wide->band_rows);
        target.pixel = (char *)buffers->outputs[0] + row * target.step;
        job.rows = stage_rows(wide, (const char *)buffers->inputs[0] + row * input_step, input_step,
                              job.count, scratch);
        for (target.channel = window->begin[1]; target.channel < window->end[1];) {
            const size_t lane = target.channel % wide->layer.lanes;
            const size_t first = target.channel - lane;
            job.panels =
                (const char *)buffers->packed + first / wide->layer.lanes * wide->layer.panel_bytes;
            job.channels = tw_smaller(window->end[1] - first, TW_WIDE_PASS);
            wide->multiply(&job);
            finish_pass(wide, buffers, job.sums + lane, target, first + job.channels);
            target.channel = first + job.channels;
        }
    }
}
