// General convolution: the patch under each window is gathered into a row of the matrix.
#include "matrix.h"

typedef struct gathering {
    const tw_layer *layer;
    const char *image;     // the group's first channel
    const size_t *strides; // of its rows and columns
    tw_slide slides[2];
    size_t width;      // of the output
    size_t first;      // the number of the block's first pixel
    char *rows;        // of the matrix
    size_t length;     // elements in each
    bool needs_tail;   // of zeros
    size_t begin, end; // the terms to gather
    tw_windows windows;
} gathering;

static size_t reach(const tw_slide *slide) {
    return (slide->window - 1) * slide->dilation;
}

static tw_tap_range taps_at(const tw_slide *slide, size_t position) {
    return tw_inside(slide, position * slide->stride, slide->dilation, slide->window);
}

static bool is_whole(tw_tap_range taps, const tw_slide *slide) {
    return taps.begin == 0 && taps.end == slide->window;
}

// Of so many windows from `position` on, those that end before the input does.
static size_t count_ending_inside(const tw_slide *slide, size_t position, size_t count) {
    return tw_count_before(position * slide->stride + reach(slide), slide->stride, count,
                           slide->pad_before + slide->size);
}

static void zero_rows(const gathering *job, char *to, size_t step, size_t count) {
    const size_t together = step == job->length * job->layer->size ? count : 1;
    for (size_t row = 0; row < count; row += together) {
        tw_stage_zeros(job->layer, to + row * step, together * job->length);
    }
}

// Gathers a row or a column of pixels. Windows that lie between the edges in that direction go
// together, and any other alone.
static void gather_line(gathering *job, size_t direction, size_t y, size_t x, size_t count) {
    const tw_slide *along = &job->slides[direction];
    const size_t row_bytes = job->length * job->layer->size;
    const size_t step = direction == TW_X ? row_bytes : job->width * row_bytes;
    char *to = job->rows + (y * job->width + x - job->first) * row_bytes;
    size_t at[] = {[TW_Y] = y, [TW_X] = x};
    tw_windows *windows = &job->windows;
    windows->step = along->stride * job->strides[direction];
    do {
        bool is_padded = false;
        bool is_empty = false;
        size_t offset = 0;
        TW_UNROLLED
        for (size_t axis = TW_Y; axis <= TW_X; axis++) {
            const tw_slide *slide = &job->slides[axis];
            const tw_tap_range taps = windows->taps[axis] = taps_at(slide, at[axis]);
            is_padded |= !is_whole(taps, slide);
            is_empty |= taps.begin >= taps.end;
            offset +=
                (at[axis] * slide->stride + taps.begin * slide->dilation - slide->pad_before) *
                job->strides[axis];
        }
        windows->count = is_whole(windows->taps[direction], along)
                             ? count_ending_inside(along, at[direction], count)
                             : 1;
        if (is_padded || job->needs_tail) {
            zero_rows(job, to, step, windows->count);
        }
        if (!is_empty) {
            windows->first = job->image + offset;
            tw_gather(to, step, windows, job->begin, job->end);
        }
        at[direction] += windows->count;
        to += windows->count * step;
    } while ((count -= windows->count) > 0);
}

// Goes along the rows of the output, but down those columns whose windows cross an edge.
static void gather_block(gathering *job, size_t pixels) {
    const tw_slide *across = &job->slides[TW_X];
    const size_t width = job->width;
    const size_t left = tw_count_before(0, across->stride, width, across->pad_before);
    const size_t right = count_ending_inside(across, 0, width);
    const size_t end = job->first + pixels;
    for (size_t pixel = job->first, count = 0; pixel < end; pixel += count) {
        const size_t x = pixel % width;
        const bool is_inner = x >= left && x < right;
        count = is_inner ? tw_smaller(right - x, end - pixel) : 1;
        if (is_inner) {
            gather_line(job, TW_X, pixel / width, x, count);
        } else if (pixel < job->first + width) {
            gather_line(job, TW_Y, pixel / width, x, tw_count_parts(end - pixel, width));
        }
    }
}

static tw_input_rows patch_rows(const tw_pixel_block *block, tw_terms chunk) {
    const tw_problem *problem = &block->plan->problem;
    const tw_layer *layer = tw_plan_state(block->plan);
    const size_t *strides = problem->inputs[0].strides + 1;
    const size_t *dilation = problem->params.conv2d.dilation;
    const size_t depth = problem->inputs[1].shape[3];
    const size_t bytes = tw_row_bytes(layer->method, chunk.count);
    const size_t length = bytes / layer->method->element_size;
    char *scratch = block->buffers->scratch;
    if (chunk.count == 0) {
        return (tw_input_rows){scratch, 0, block->pixels, 0};
    }
    // A tap that one instruction can move counts as one element. No chunk cuts such a tap.
    const bool fits = layer->input_step == layer->size && (depth & (depth - 1)) == 0 &&
                      depth * layer->size <= TW_QUAD;
    const size_t unit = fits ? depth : 1;
    gathering job = {
        .layer = layer,
        .image = block->input + chunk.group * depth * layer->input_step,
        .strides = strides,
        .slides = {tw_conv2d_slide(problem, TW_Y), tw_conv2d_slide(problem, TW_X)},
        .width = problem->outputs[0].shape[2],
        .first = block->pixel,
        .rows = scratch,
        .length = length,
        // The tail's weights are 0, which is enough for integers.
        .needs_tail = length > chunk.count && tw_type_is_float(layer->type),
        .begin = chunk.first / unit,
        .end = (chunk.first + chunk.count) / unit,
        .windows = {.row_step = dilation[TW_Y] * strides[TW_Y],
                    .column_step = dilation[TW_X] * strides[TW_X],
                    .channel_step = layer->input_step,
                    .size = layer->size * unit,
                    .depth = depth / unit,
                    .row_terms = problem->inputs[1].shape[2] * depth / unit},
    };
    gather_block(&job, block->pixels);
    return (tw_input_rows){tw_stage_widen(layer, scratch, block->pixels * length), bytes,
                           block->pixels, bytes};
}

void tw_patches_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_layer *layer = tw_plan_state(plan);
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
                block.pixels = tw_smaller(end - x, layer->block_pixels);
                block.output = row + x * strides[2];
                tw_compute_block(&block);
            }
        }
    }
}
