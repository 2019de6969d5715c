// General convolution. A block is part of one output row; the patches under its windows are
// gathered into scratch a tap at a time, over zeros that remain wherever a tap is padding.
#include "matrix.h"

#include "common/tap_range.h"

typedef struct gathering {
    const tw_pixel_block *block;
    const tw_layer *layer;
    const tw_tensor *input;
    tw_slide down, across;
    size_t depth; // channels in a group
    tw_chunk chunk;
    size_t length; // elements in a gathered row
} gathering;

// Gathers the patches of some pixels of the block. `taps` neighbouring taps move as one piece, so
// if that is more than 1, all their columns must be inside the input.
static void gather(const gathering *job, size_t begin, size_t end, size_t taps) {
    if (begin >= end) {
        return;
    }
    const tw_layer *layer = job->layer;
    const tw_slide *across = &job->across;
    const size_t *strides = job->input->strides;
    const tw_steps to_steps = {job->length * layer->size, layer->size};
    const tw_steps from_steps = {across->stride * strides[2], layer->input_step};
    const char *image = job->block->input + job->chunk.group * job->depth * layer->input_step;
    const size_t piece = taps * job->depth;
    for (size_t done = 0, count = 0; done < job->chunk.terms; done += count) {
        const size_t term = job->chunk.first + done;
        const size_t tap = term / piece * taps;
        const size_t skipped = term % piece;
        count = tw_smaller(piece - skipped, job->chunk.terms - done);

        // A row above the input wraps round to a large number.
        const size_t y = job->block->y * job->down.stride +
                         tap / across->window * job->down.dilation - job->down.pad_before;
        const size_t start =
            (job->block->x + begin) * across->stride + tap % across->window * across->dilation;
        const tw_tap_range inside = tw_inside(across, start, across->stride, end - begin);
        if (y < job->down.size && inside.begin < inside.end) {
            const size_t x = start + inside.begin * across->stride - across->pad_before;
            char *to = (char *)job->block->buffers->scratch +
                       (begin + inside.begin) * to_steps.pixel + done * layer->size;
            const char *from =
                image + y * strides[1] + x * strides[2] + skipped * layer->input_step;
            tw_copy_pixels(to, to_steps, from, from_steps, inside.end - inside.begin, count,
                           layer->size);
        }
    }
}

// The pixels of the block for which each row of the window is one evenly spaced run of elements.
// Moving rows whole pays only where a tap is less than a vector.
static tw_tap_range find_whole_rows(const gathering *job) {
    const tw_slide *across = &job->across;
    const size_t tap_step = job->depth * job->layer->input_step;
    if (tap_step >= 16 || across->dilation * job->input->strides[2] != tap_step) {
        return (tw_tap_range){0, 0};
    }
    const size_t start = job->block->x * across->stride;
    const size_t reach = (across->window - 1) * across->dilation;
    const size_t begin = tw_inside(across, start, across->stride, job->block->pixels).begin;
    const size_t end = tw_inside(across, start + reach, across->stride, job->block->pixels).end;
    return begin < end ? (tw_tap_range){begin, end} : (tw_tap_range){0, 0};
}

static tw_input_rows patch_rows(const tw_pixel_block *block, tw_chunk chunk) {
    const tw_problem *problem = &block->plan->problem;
    const tw_layer *layer = tw_plan_state(block->plan);
    const size_t bytes = tw_row_bytes(layer->method, chunk.terms);
    const gathering job = {
        .block = block,
        .layer = layer,
        .input = &problem->inputs[0],
        .down = tw_conv2d_slide(problem, TW_Y),
        .across = tw_conv2d_slide(problem, TW_X),
        .depth = problem->inputs[1].shape[3],
        .chunk = chunk,
        .length = bytes / layer->method->element_size,
    };
    char *scratch = block->buffers->scratch;
    tw_stage_zeros(layer, scratch, block->pixels * job.length);
    const tw_tap_range whole = find_whole_rows(&job);
    gather(&job, 0, whole.begin, 1);
    gather(&job, whole.begin, whole.end, job.across.window);
    gather(&job, whole.end, block->pixels, 1);
    return (tw_input_rows){tw_stage_widen(layer, scratch, block->pixels * job.length), bytes,
                           block->pixels, bytes};
}

void tw_patches_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *strides = plan->problem.outputs[0].strides;
    tw_pixel_block block = {
        .plan = plan,
        .buffers = buffers,
        .source = patch_rows,
        .first_channel = window->begin[3],
        .end_channel = window->end[3],
        .output_step = strides[2],
    };
    for (size_t batch = window->begin[0]; batch < window->end[0]; batch++) {
        block.input = (const char *)buffers->inputs[0] + batch * plan->problem.inputs[0].strides[0];
        for (block.y = window->begin[1]; block.y < window->end[1]; block.y++) {
            char *row = (char *)buffers->outputs[0] + batch * strides[0] + block.y * strides[1];
            for (block.x = window->begin[2]; block.x < window->end[2]; block.x += block.pixels) {
                block.pixels = tw_smaller(window->end[2] - block.x, TW_BLOCK_PIXELS);
                block.output = row + block.x * strides[2];
                tw_compute_block(&block);
            }
        }
    }
}
