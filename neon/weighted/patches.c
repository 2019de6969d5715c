// General convolution: the patch under each window is gathered into a row of the matrix.
#include "matrix.h"

typedef struct gathering {
    const tw_layer *layer;
    const char *image; // the group's first channel
    const size_t *strides;
    tw_slide down, across;
    tw_terms chunk;
    size_t length; // elements in a gathered row
    tw_windows windows;
} gathering;

static bool is_whole(tw_tap_range taps, const tw_slide *slide) {
    return taps.begin == 0 && taps.end == slide->window;
}

// Gathers pixels `x` to `end` of output row `y`. Those whose windows lie between the left and the
// right edge go together, and any other alone.
static char *gather_row(gathering *job, char *to, size_t y, size_t x, size_t end) {
    const tw_slide *down = &job->down;
    const tw_slide *across = &job->across;
    tw_windows *windows = &job->windows;
    const size_t step = job->length * job->layer->size;
    // The weights of a row's tail are 0, which only integers can rely on.
    const bool needs_tail = job->length > job->chunk.count && tw_type_is_float(job->layer->type);
    windows->rows = tw_inside(down, y * down->stride, down->dilation, down->window);
    for (; x < end; x += windows->count, to += windows->count * step) {
        const size_t left = x * across->stride;
        const size_t right = left + (across->window - 1) * across->dilation;
        windows->columns = tw_inside(across, left, across->dilation, across->window);
        const bool fits = is_whole(windows->columns, across);
        windows->count = fits ? tw_count_before(right, across->stride, end - x,
                                                across->pad_before + across->size)
                              : 1;
        if (!fits || !is_whole(windows->rows, down) || needs_tail) {
            tw_stage_zeros(job->layer, to, windows->count * job->length);
        }
        if (windows->rows.begin < windows->rows.end &&
            windows->columns.begin < windows->columns.end) {
            const size_t top = y * down->stride + windows->rows.begin * down->dilation;
            const size_t first = left + windows->columns.begin * across->dilation;
            windows->first = job->image + (top - down->pad_before) * job->strides[1] +
                             (first - across->pad_before) * job->strides[2];
            tw_gather(to, step, windows, job->chunk.first, job->chunk.first + job->chunk.count);
        }
    }
    return to;
}

static tw_input_rows patch_rows(const tw_pixel_block *block, tw_terms chunk) {
    const tw_problem *problem = &block->plan->problem;
    const tw_layer *layer = tw_plan_state(block->plan);
    const size_t *strides = problem->inputs[0].strides;
    const size_t *dilation = problem->params.conv2d.dilation;
    const size_t depth = problem->inputs[1].shape[3];
    const size_t width = problem->outputs[0].shape[2];
    const size_t bytes = tw_row_bytes(layer->method, chunk.count);
    gathering job = {
        .layer = layer,
        .image = block->input + chunk.group * depth * layer->input_step,
        .strides = strides,
        .down = tw_conv2d_slide(problem, TW_Y),
        .across = tw_conv2d_slide(problem, TW_X),
        .chunk = chunk,
        .length = bytes / layer->method->element_size,
        .windows = {.step = problem->params.conv2d.stride[TW_X] * strides[2],
                    .row_step = dilation[TW_Y] * strides[1],
                    .column_step = dilation[TW_X] * strides[2],
                    .channel_step = layer->input_step,
                    .size = layer->size,
                    .depth = depth,
                    .row_terms = problem->inputs[1].shape[2] * depth},
    };
    char *scratch = block->buffers->scratch;
    char *to = scratch;
    const size_t end = chunk.count > 0 ? block->pixel + block->pixels : 0;
    for (size_t y = block->pixel / width, x = block->pixel % width; y * width + x < end;
         y++, x = 0) {
        to = gather_row(&job, to, y, x, tw_smaller(end - y * width, width));
    }
    return (tw_input_rows){tw_stage_widen(layer, scratch, block->pixels * job.length), bytes,
                           block->pixels, bytes};
}

void tw_patches_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *strides = plan->problem.outputs[0].strides;
    const size_t width = plan->problem.outputs[0].shape[2];
    const size_t columns = window->end[2] - window->begin[2];
    // A block runs on into the next row of the output if its pixels stay evenly spaced.
    const bool rows_join = columns == width && strides[1] == width * strides[2];
    const size_t rows = rows_join ? window->end[1] - window->begin[1] : 1;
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
        for (size_t y = window->begin[1]; y < window->end[1]; y += rows) {
            char *row = (char *)buffers->outputs[0] + batch * strides[0] + y * strides[1];
            const size_t end = window->begin[2] + rows * columns;
            for (size_t x = window->begin[2]; x < end; x += block.pixels) {
                block.pixel = y * width + x;
                block.pixels = tw_smaller(end - x, TW_BLOCK_PIXELS);
                block.output = row + x * strides[2];
                tw_compute_block(&block);
            }
        }
    }
}
