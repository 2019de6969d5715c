// Depthwise convolution. The input under a tile of outputs is staged as a small padded image of one
// panel's channels, so the filters never meet a border, a gap or a short panel.
//
// Dilation is taken out first. Outputs a certain number of *phases* apart read only every
// `dilation`-th pixel, and over those pixels their windows are not dilated.
#include "paths.h"

#include "common/tap_range.h"

// The sums of so many taps cannot overflow; and a bound on the pixels that are staged but not read.
enum { MAX_TAPS = 256, MAX_STRIDE = 8 };
// A tile's image is about so many pixels wide and large: 32 KiB of f32, for the L1 cache.
enum { TILE_WIDTH = MAX_STRIDE * TW_TILE, TILE_PIXELS = 512 };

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

static size_t staged_pixels(const axis *along, size_t outputs) {
    return (outputs - 1) * along->stride + along->slide.window;
}

// The filters take at least a tile of windows in a row.
static size_t strip_length(size_t outputs) {
    return outputs > TW_TILE ? outputs : TW_TILE;
}

static axis describe_axis(const tw_problem *problem, size_t direction) {
    const tw_slide slide = tw_conv2d_slide(problem, direction);
    const size_t common = common_divisor(slide.stride, slide.dilation);
    const size_t stride = slide.stride / common;
    return (axis){slide, slide.dilation / common, stride, TILE_WIDTH / stride};
}

static size_t widest_strip(const tw_problem *problem, const axis *across) {
    return strip_length(tw_smaller(problem->outputs[0].shape[2], across->tile));
}

// A narrow tile can be taller.
static axis describe_rows(const tw_problem *problem, const axis *across) {
    axis down = describe_axis(problem, TW_Y);
    const size_t rows = TILE_PIXELS / staged_pixels(across, widest_strip(problem, across));
    down.tile = rows > down.slide.window ? (rows - down.slide.window) / down.stride + 1 : 1;
    return down;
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
    tw_filter *filter = tw_depthwise_is_3x3(problem) ? method->filter_3x3 : method->filter;
    const tw_status status = tw_layer_configure(plan, layer, method, filter, TW_PANEL);
    const axis across = describe_axis(problem, TW_X);
    const axis down = describe_rows(problem, &across);
    const size_t height = tw_smaller(problem->outputs[0].shape[1], down.tile);
    const size_t width = widest_strip(problem, &across);
    tw_layer_reserve(plan, layer,
                     staged_pixels(&down, height) * staged_pixels(&across, width) * TW_PANEL,
                     height * width);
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

static bool is_padded(const series *outputs) {
    return outputs->inside.end - outputs->inside.begin < outputs->pixels;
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

// Finishes the sums of a tile, all at once if its pixels are evenly spaced.
static void finish_tile(const tile *at, const tw_strips *strips, tw_target target,
                        size_t row_step) {
    const tw_layer *layer = tw_plan_state(at->plan);
    const bool rows_join =
        target.pixels == strips->count[TW_X] && row_step == target.pixels * target.step;
    target.pixels *= rows_join ? at->rows.count : 1;
    for (size_t row = 0; row < (rows_join ? 1 : at->rows.count); row++, target.pixel += row_step) {
        tw_finish(layer, at->buffers->packed, strips->sums + row * strips->sums_step[TW_Y], NULL,
                  &target);
    }
}

static void compute_tile(const tile *at) {
    const tw_layer *layer = tw_plan_state(at->plan);
    const size_t *strides = at->plan->problem.outputs[0].strides;
    const size_t row_step = at->down.phases * strides[1];
    const size_t length = strip_length(at->columns.count);
    const size_t width = staged_pixels(&at->across, length);
    tw_strips strips = {
        .row_step = width * TW_PANEL * layer->staged_size,
        .window = {at->down.slide.window, at->across.slide.window},
        .stride = {at->down.stride, at->across.stride},
        .count = {at->rows.count, length},
    };
    tw_target target = {
        .pixel = (char *)at->buffers->outputs[0] + at->batch * strides[0] +
                 at->rows.first * strides[1] + at->columns.first * strides[2],
        .step = at->across.phases * strides[2],
        .pixels = at->columns.count,
    };
    // Every panel has its padding in the same places, so the zeros last.
    if (is_padded(&at->rows) || is_padded(&at->columns)) {
        tw_stage_zeros(layer, at->buffers->scratch, at->rows.pixels * width * TW_PANEL);
    }
    for (target.channel = at->window->begin[3]; target.channel < at->window->end[3];
         target.channel += target.channels) {
        target.lane = target.channel % TW_PANEL;
        target.channels = tw_smaller(at->window->end[3] - target.channel, TW_PANEL - target.lane);
        const bool stores = layer->sums_are_results && tw_takes_whole_panels(layer, &target) &&
                            length == target.pixels;
        strips.first =
            stage_tile(at, width, target.channel - target.lane, target.channel + target.channels);
        strips.panel =
            (const char *)at->buffers->packed + target.channel / TW_PANEL * layer->panel_bytes;
        strips.sums =
            stores ? tw_target_start(layer, &target) : (char *)at->buffers->scratch + layer->sums;
        strips.sums_step[TW_Y] = stores ? row_step : length * TW_PANEL_BYTES;
        strips.sums_step[TW_X] = stores ? target.step : TW_PANEL_BYTES;
        layer->filter(&strips);
        if (!stores) {
            finish_tile(at, &strips, target, row_step);
        }
    }
}

// The first output of the next tile along an axis: further on in this phase, or the next phase's.
static size_t next_tile(const axis *along, size_t first, size_t begin, size_t end) {
    const uint64_t further = first + (uint64_t)along->tile * along->phases;
    const size_t phase = (first - begin) % along->phases + 1;
    if (further < end) {
        return (size_t)further;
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
        .across = describe_axis(&plan->problem, TW_X),
    };
    at.down = describe_rows(&plan->problem, &at.across);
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
