// fully_connected, and convolutions with a 1x1 window. Pixels merge into long runs, and the input
// is read where it lies unless it needs widening or closing up.
#include "matrix.h"

#include "common/walk.h"

static tw_input_rows pixel_rows(const tw_pixel_block *block, tw_terms chunk) {
    const tw_layer *layer = tw_plan_state(block->plan);
    const char *from =
        block->input + (chunk.group * layer->terms + chunk.first) * layer->input_step;
    const size_t bytes = tw_row_bytes(layer->method, chunk.count);
    const size_t length = bytes / layer->method->element_size;
    const bool contiguous = layer->input_step == layer->size && length == chunk.count;
    if (chunk.count == 0 || (contiguous && layer->widen == NULL)) {
        return (tw_input_rows){from, block->input_step, block->pixels, bytes};
    }
    char *scratch = block->buffers->scratch;
    if (length > chunk.count) {
        tw_stage_zeros(layer, scratch, block->pixels * length);
    }
    tw_copy_pixels(scratch, (tw_steps){length * layer->size, layer->size}, from,
                   (tw_steps){block->input_step, layer->input_step}, block->pixels, chunk.count,
                   layer->size);
    return (tw_input_rows){tw_stage_widen(layer, scratch, block->pixels * length), bytes,
                           block->pixels, bytes};
}

void tw_pointwise_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const tw_layer *layer = tw_plan_state(plan);
    tw_window pixels = *window;
    pixels.rank--;
    tw_walk walk;
    tw_walk_start(&walk, &pixels,
                  (const size_t *[]){problem->inputs[0].strides, problem->outputs[0].strides}, 2);

    tw_pixel_block block = {
        .plan = plan,
        .buffers = buffers,
        .source = pixel_rows,
        .first_channel = window->begin[pixels.rank],
        .end_channel = window->end[pixels.rank],
        .output_step = walk.step[1],
        .input_step = walk.step[0],
    };
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            const char *input =
                (const char *)buffers->inputs[0] + walk.offset[0] + row * walk.row_step[0];
            char *output = (char *)buffers->outputs[0] + walk.offset[1] + row * walk.row_step[1];
            for (size_t pixel = 0; pixel < walk.length; pixel += block.pixels) {
                block.pixels = tw_smaller(walk.length - pixel, layer->block_pixels);
                block.input = input + pixel * block.input_step;
                block.output = output + pixel * block.output_step;
                tw_compute_block(&block);
            }
        }
    } while (tw_walk_next(&walk));
}
