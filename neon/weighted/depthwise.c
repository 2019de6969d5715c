// Depthwise convolution. The input under a tile of outputs is staged as a small padded image of one
// panel's channels, so the filters never meet a border, a gap or a short panel.
//
// Dilation is taken out first. Outputs a certain number of *phases* apart read only every
// `dilation`-th pixel, and over those pixels their windows are not dilated.
#include "paths.h"

#include "common/tap_range.h"

// One chunk in every working format; and a bound on the pixels that are staged but not read.
enum { MAX_TAPS = TW_CHUNK_BYTES / sizeof(float), MAX_STRIDE = 8 };

typedef struct axis {
    tw_slide slide;
    size_t phases;
    size_t stride; // between the windows of one phase, in staged pixels
    size_t tile;   // the most outputs in a tile
} axis;

static size_t common_divisor(size_t a, size_t b) {
    do {
        const size_t rest = a % b;
        a = b;
        b = rest;
    } while (b != 0);
    return a;
}

static axis describe_axis(const tw_problem *problem, size_t direction) {
    static const size_t tile_pixels[] = {[TW_Y] = MAX_STRIDE, [TW_X] = MAX_STRIDE * TW_STRIP_TILE};
    const tw_slide slide = tw_conv2d_slide(problem, direction);
    const size_t common = common_divisor(slide.stride, slide.dilation);
    const size_t stride = slide.stride / common;
    return (axis){slide, slide.dilation / common, stride, tile_pixels[direction] / stride};
}

static size_t staged_pixels(const axis *along, size_t outputs) {
    return (outputs - 1) * along->stride + along->slide.window;
}

static size_t whole_strips(size_t outputs) {
    return tw_count_parts(outputs, TW_STRIP_TILE) * TW_STRIP_TILE;
}

bool tw_depthwise_takes(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    const tw_conv2d_params *params = &problem->params.conv2d;
    return weights[3] == 1 && params->groups > 1 &&
           (double)weights[1] * (double)weights[2] <= MAX_TAPS &&
           params->stride[TW_Y] <= MAX_STRIDE && params->stride[TW_X] <= MAX_STRIDE;
}

bool tw_depthwise_is_3x3(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    return weights[1] == 3 && weights[2] == 3 && describe_axis(problem, TW_X).stride <= 2;
}

tw_status tw_depthwise_configure(tw_plan *plan, tw_layer *layer, const tw_method *method) {
    const tw_problem *problem = &plan->problem;
    const tw_status status = tw_layer_configure(
        plan, layer, method, tw_depthwise_is_3x3(problem) ? method->filter_3x3 : method->filter);
    const axis down = describe_axis(problem, TW_Y);
    const axis across = describe_axis(problem, TW_X);
    const size_t height = tw_smaller(problem->outputs[0].shape[1], down.tile);
    const size_t width = whole_strips(tw_smaller(problem->outputs[0].shape[2], across.tile));
    tw_layer_reserve(plan, layer,
                     staged_pixels(&down, height) * staged_pixels(&across, width) * TW_PANEL, width,
                     0);
    return status;
}

// Some outputs of one phase along one axis.
typedef struct series {
    size_t first, count;
    size_t pixels;       // staged under them
    tw_tap_range inside; // those that are not padding
    size_t source;       // the input coordinate of the first of those
} series;

static series describe_series(const axis *along, size_t first, size_t end) {
    const tw_slide *slide = &along->slide;
    const size_t count = tw_smaller(tw_count_parts(end - first, along->phases), along->tile);
    const size_t pixels = staged_pixels(along, count);
    const size_t start = first * slide->stride;
    const tw_tap_range inside = tw_inside(slide, start, slide->dilation, pixels);
    return (series){first, count, pixels, inside,
                    start + inside.begin * slide->dilation - slide->pad_before};
}

typedef struct tile {
    const tw_plan *plan;
    const tw_buffers *buffers;
    const tw_window *window;
    axis down, across;
    size_t batch;
    series rows, columns;
} tile;

// With a multiplier, neighbouring output channels read the same input channel. The staged pixels
// hold each once, from that of `channel` on; this repeats them to fill their lanes.
static void repeat_channels(char *image, size_t pixels, size_t size, size_t channel,
                            size_t multiplier) {
    uint8_t sources[TW_PANEL_BYTES];
    for (size_t byte = 0; byte < TW_PANEL * size; byte++) {
        const size_t lane = (channel % multiplier + byte / size) / multiplier;
        sources[byte] = (uint8_t)(lane * size + byte % size);
    }
    for (uint8_t *pixel = (uint8_t *)image; pixels > 0; pixels--, pixel += TW_PANEL * size) {
        const uint8x16x4_t table = vld1q_u8_x4(pixel);
        for (size_t byte = 0; byte < TW_PANEL * size; byte += 16) {
            vst1q_u8(pixel + byte, vqtbl4q_u8(table, vld1q_u8(sources + byte)));
        }
    }
}

// Stages the input of output channels `channel` to `end`, in rows of `width` pixels.
static const char *stage_tile(const tile *at, size_t width, size_t channel, size_t end) {
    const tw_layer *layer = tw_plan_state(at->plan);
    const tw_tensor *input = &at->plan->problem.inputs[0];
    const size_t multiplier = layer->channels / input->shape[3];
    const size_t first = channel / multiplier;
    const size_t rows = at->rows.inside.end - at->rows.inside.begin;
    const size_t columns = at->columns.inside.end - at->columns.inside.begin;
    const size_t pixels = at->rows.pixels * width;
    char *scratch = at->buffers->scratch;
    if (rows * columns < at->rows.pixels * at->columns.pixels) {
        tw_stage_zeros(layer, scratch, pixels * TW_PANEL);
    }
    const tw_steps to_steps = {TW_PANEL * layer->size, layer->size};
    const tw_steps from_steps = {at->across.slide.dilation * input->strides[2], layer->input_step};
    const size_t origin = at->batch * input->strides[0] + at->columns.source * input->strides[2] +
                          first * layer->input_step;
    for (size_t row = 0; columns > 0 && row < rows; row++) {
        const size_t y = at->rows.source + row * at->down.slide.dilation;
        const size_t pixel = (at->rows.inside.begin + row) * width + at->columns.inside.begin;
        tw_copy_pixels(scratch + pixel * to_steps.pixel, to_steps,
                       (const char *)at->buffers->inputs[0] + origin + y * input->strides[1],
                       from_steps, columns, (end - 1) / multiplier + 1 - first, layer->size);
    }
    char *image = tw_stage_widen(layer, scratch, pixels * TW_PANEL);
    if (multiplier > 1) {
        repeat_channels(image, pixels, layer->staged_size, channel, multiplier);
    }
    return image;
}

static void compute_tile(const tile *at) {
    const tw_layer *layer = tw_plan_state(at->plan);
    const size_t *strides = at->plan->problem.outputs[0].strides;
    const char *packed = at->buffers->packed;
    float *sums = (float *)((char *)at->buffers->scratch + layer->sums);
    char *output = (char *)at->buffers->outputs[0] + at->batch * strides[0] +
                   at->rows.first * strides[1] + at->columns.first * strides[2];
    const size_t width = staged_pixels(&at->across, whole_strips(at->columns.count));
    tw_strip strip = {
        .row_step = width * TW_PANEL * layer->staged_size,
        .window = {at->down.slide.window, at->across.slide.window},
        .stride = at->across.stride,
        .count = at->columns.count,
    };
    tw_target target = {.step = at->across.phases * strides[2], .pixels = at->columns.count};
    for (target.channel = at->window->begin[3]; target.channel < at->window->end[3];
         target.channel += target.channels) {
        const size_t lane = target.channel % TW_PANEL;
        const char *panel = packed + target.channel / TW_PANEL * layer->panel_bytes;
        target.channels = tw_smaller(at->window->end[3] - target.channel, TW_PANEL - lane);
        target.pixel = output;
        strip.first =
            stage_tile(at, width, target.channel - lane, target.channel + target.channels);
        for (size_t row = 0; row < at->rows.count; row++) {
            layer->filter(&strip, panel, sums);
            tw_finish(layer, packed, sums + lane, &target);
            strip.first += at->down.stride * strip.row_step;
            target.pixel += at->down.phases * strides[1];
        }
    }
}

// The first output of the next tile along an axis: further on in this phase, or the next phase's.
static size_t next_tile(const axis *along, size_t first, size_t begin, size_t end) {
    const size_t further = first + along->tile * along->phases;
    const size_t phase = (first - begin) % along->phases + 1;
    if (further < end) {
        return further;
    }
    return phase < along->phases ? begin + phase : end;
}

void tw_depthwise_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *begin = window->begin;
    const size_t *end = window->end;
    tile at = {
        .plan = plan,
        .buffers = buffers,
        .window = window,
        .down = describe_axis(&plan->problem, TW_Y),
        .across = describe_axis(&plan->problem, TW_X),
    };
    for (at.batch = begin[0]; at.batch < end[0]; at.batch++) {
        for (size_t y = begin[1]; y < end[1]; y = next_tile(&at.down, y, begin[1], end[1])) {
            at.rows = describe_series(&at.down, y, end[1]);
            for (size_t x = begin[2]; x < end[2]; x = next_tile(&at.across, x, begin[2], end[2])) {
                at.columns = describe_series(&at.across, x, end[2]);
                compute_tile(&at);
            }
        }
    }
}
