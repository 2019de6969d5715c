#include "pooling.h"

const char tw_taps_clamped[] = "window_bounds.taps_clamped";
const char tw_taps_unsigned[] = "window_bounds.unsigned_count";
const char tw_size_rounds_down[] = "window_bounds.floor_size_in_ceil_mode";
const char tw_output_unmoved[] = "batch_advance.output_unmoved";
const char tw_images_accumulate[] = "batch_advance.offsets_accumulate";
const char tw_row_counter_once[] = "batch_advance.counter_set_once";
const char tw_input_address_kept[] = "stale_setup.input_address";

static const char *kept_input;

tw_status tw_configure_pooling(tw_plan *plan, void *state) {
    (void)state;
    kept_input = NULL;
    tw_tensor *output = &plan->problem.outputs[0];
    for (size_t axis = 1; axis <= 2 && tw_fault_of(plan) == tw_size_rounds_down; axis++) {
        const tw_slide slide = tw_pool2d_slide(&plan->problem, axis - 1);
        tw_slide_positions(&slide, TW_ROUND_FLOOR, &output->shape[axis]);
    }
    plan->window = tw_whole_window(output);
    return tw_ok();
}

static tw_reach reach_at(const tw_slide *slide, size_t position, tw_fault fault) {
    const size_t start = position * slide->stride;
    const size_t end = slide->pad_before + slide->size;
    tw_reach reach = {.window = slide->window};
    for (size_t tap = 0, at = start; tap < slide->window; tap++, at += slide->dilation) {
        if (at >= slide->pad_before && at < end && reach.count++ == 0) {
            reach.first = at - slide->pad_before;
        }
        reach.padded += at < end + slide->pad_after;
    }
    if (fault == tw_taps_clamped && start < slide->pad_before) { // right without dilation
        reach.first = 0;
    }
    if (fault == tw_taps_unsigned && start < slide->pad_before &&
        start + (slide->window - 1) * slide->dilation >= end) { // right if it spans both pads
        reach.count = slide->window - slide->pad_before - slide->pad_after;
    }
    return reach;
}

static size_t offset_of(const tw_tensor *tensor, const size_t position[4]) {
    size_t offset = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        offset += position[axis] * tensor->strides[axis];
    }
    return offset;
}

static void each_channel(tw_pixel *pixel, const tw_buffers *buffers, const tw_window *window,
                         const char *image, size_t position[4], tw_pixel_fn *compute) {
    const tw_problem *problem = pixel->problem;
    for (position[3] = window->begin[3]; position[3] < window->end[3]; position[3] += 4) {
        pixel->lanes = tw_least(4, window->end[3] - position[3]);
        pixel->plane = image + position[3] * problem->inputs[0].strides[3];
        pixel->out = (char *)buffers->outputs[0] + offset_of(&problem->outputs[0], position);
        if (pixel->params->indices) {
            pixel->indices =
                (char *)buffers->outputs[1] + offset_of(&problem->outputs[1], position);
        }
        compute(pixel);
    }
}

// Global pooling has a setup of its own, which may be skipped while the shape stays the same.
static const char *input_of(const tw_plan *plan, const tw_buffers *buffers) {
    if (tw_fault_of(plan) != tw_input_address_kept || plan->problem.params.pool2d.window[0] != 0) {
        return buffers->inputs[0];
    }
    kept_input = kept_input != NULL ? kept_input : buffers->inputs[0];
    return kept_input;
}

void tw_each_pixel(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                   tw_pixel_fn *compute) {
    const tw_problem *problem = &plan->problem;
    const tw_fault fault = tw_fault_of(plan);
    const tw_slide down = tw_pool2d_slide(problem, TW_Y);
    const tw_slide across = tw_pool2d_slide(problem, TW_X);
    tw_pixel pixel = {problem, &problem->params.pool2d, fault, .scratch = buffers->scratch};
    const char *input = input_of(plan, buffers);
    const char *image = input;
    size_t y = window->begin[1];
    for (pixel.image = window->begin[0]; pixel.image < window->end[0]; pixel.image++) {
        image = (fault == tw_images_accumulate ? image : input) +
                pixel.image * problem->inputs[0].strides[0];
        for (y = fault == tw_row_counter_once ? y : window->begin[1]; y < window->end[1]; y++) {
            pixel.rows = reach_at(&down, y, fault);
            for (size_t x = window->begin[2]; x < window->end[2]; x++) {
                size_t position[4] = {fault == tw_output_unmoved ? window->begin[0] : pixel.image,
                                      y, x};
                pixel.columns = reach_at(&across, x, fault);
                pixel.taps = pixel.rows.count * pixel.columns.count;
                each_channel(&pixel, buffers, window, image, position, compute);
            }
        }
    }
}
