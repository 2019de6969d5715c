#include "layer.h"

static size_t spatial_axis(const tw_pool2d_params *params, size_t direction) {
    return (params->layout == TW_NHWC ? 1 : 2) + direction;
}

static size_t reach(const tw_pool2d_params *params, size_t direction) {
    const size_t window = params->window[direction];
    return window > 0 ? (window - 1) * params->dilation[direction] + 1 : 1;
}

static void draw_options(tw_draw *draw, tw_pool2d_params *params) {
    static const tw_pool_mode modes[] = {TW_POOL_MAX, TW_POOL_MAX, TW_POOL_AVG, TW_POOL_AVG,
                                         TW_POOL_L2};
    params->mode =
        draw->layer > 0 ? (tw_pool_mode)tw_take_turn(draw, TW_POOL_L2 + 1) : TW_PICK(draw, modes);
    params->layout = tw_take_turn(draw, 2) == 0 ? TW_NHWC : TW_NCHW;
    params->round = tw_chance(draw, 50) ? TW_ROUND_FLOOR : (tw_rounding)tw_between(draw, 1, 2);
    tw_pin(draw);
    if (params->mode == TW_POOL_MAX) {
        params->init = tw_chance(draw, 40) ? TW_INIT_LOWEST : TW_INIT_INF;
        params->nan = tw_chance(draw, 35) ? TW_NAN_IGNORE : TW_NAN_PROPAGATE;
        params->empty = tw_chance(draw, 25) ? TW_EMPTY_ZERO : TW_EMPTY_INIT;
        params->indices = tw_chance(draw, 20);
    } else {
        params->count = tw_chance(draw, 45) ? TW_COUNT_INCLUDE : TW_COUNT_EXCLUDE;
    }
}

// Square windows of 2, 3, 5 and 7 with small strides are the ones that get kernels of their own.
static void draw_window(tw_draw *draw, tw_pool2d_params *params) {
    static const size_t squares[] = {2, 2, 2, 3, 3, 3, 3, 5, 7};
    static const size_t strides[] = {1, 1, 1, 2, 2, 2, 2, 3, 3, 4};
    const bool square = tw_chance(draw, 50);
    const bool dilated = tw_chance(draw, 20);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        params->window[direction] = tw_between(draw, 1, tw_chance(draw, 90) ? 4 : 11);
        params->stride[direction] =
            tw_chance(draw, 95) ? TW_PICK(draw, strides) : tw_between(draw, 5, 9);
        params->dilation[direction] = dilated ? tw_between(draw, 1, 3) : 1;
    }
    if (square) {
        params->window[TW_Y] = params->window[TW_X] = TW_PICK(draw, squares);
        if (tw_chance(draw, 60)) {
            params->stride[TW_Y] = params->stride[TW_X];
        }
    }
}

static void draw_padding(tw_draw *draw, tw_pool2d_params *params) {
    // An option is tested only by the cases in which it makes a difference.
    const bool empties = params->empty == TW_EMPTY_ZERO && tw_chance(draw, 50);
    const bool dilated = params->dilation[TW_Y] * params->dilation[TW_X] > 1;
    const bool pads = (dilated || params->count == TW_COUNT_INCLUDE) && tw_chance(draw, 50);
    const size_t style = tw_between(draw, empties ? 18 : pads ? 7 : 0, 19);
    for (size_t side = TW_TOP; side <= TW_RIGHT; side++) {
        const size_t span = reach(params, side / 2);
        if (style < 7) {
            params->pad[side] = 0;
        } else if (style < 11) { // "same"
            params->pad[side] = (span - 1 + side % 2) / 2;
        } else { // the last styles leave some windows wholly in the padding
            params->pad[side] = tw_between(draw, 0, style < 18 ? span - 1 : span + 2);
        }
    }
}

static void set_shape(tw_draw *draw, size_t batch, const size_t plane[2], size_t channels) {
    tw_tensor *input = &draw->problem->inputs[0];
    const tw_pool2d_params *params = &draw->problem->params.pool2d;
    input->rank = 4;
    input->shape[0] = batch;
    input->shape[params->layout == TW_NHWC ? 3 : 1] = channels;
    input->shape[spatial_axis(params, TW_Y)] = plane[TW_Y];
    input->shape[spatial_axis(params, TW_X)] = plane[TW_X];
    if (draw->layer == 0 && tw_chance(draw, 1)) {
        input->shape[tw_chance(draw, 50) ? 0 : params->layout == TW_NHWC ? 3 : 1] = 0;
    }
}

// The axis that kernels vectorise along gets the first pick of the budget.
static void draw_shape(tw_draw *draw, const tw_pool2d_params *params) {
    const size_t budget = tw_draw_budget(draw);
    const bool wide = params->layout == TW_NCHW ? tw_chance(draw, 75) : tw_chance(draw, 15);
    size_t plane[2];
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const size_t padding = params->pad[2 * direction] + params->pad[2 * direction + 1];
        const size_t span = reach(params, direction);
        const size_t stride = params->stride[direction];
        const size_t most = direction == TW_X && wide ? 8 + budget / 24 : 4 + budget / 1000;
        const size_t positions = tw_draw_length(draw, most < 300 ? most : 300);
        const size_t padded = span + (positions - 1) * stride + tw_between(draw, 0, stride - 1);
        plane[direction] = padded > padding ? padded - padding : tw_between(draw, 1, 3);
        if (params->window[direction] == 0) {
            plane[direction] = tw_draw_length(draw, wide ? 20 : 8);
        }
    }
    if (tw_chance(draw, 8) && plane[TW_X] < 16) {
        plane[TW_Y] = plane[TW_X];
    }
    const size_t room = budget / (plane[TW_Y] * plane[TW_X]);
    const size_t channels = tw_draw_length(draw, room + (wide ? 2 : 20));
    const bool batched = tw_chance(draw, room >= 2 * channels ? 55 : 10);
    set_shape(draw, batched ? tw_between(draw, 2, 4) : 1, plane, channels);
}

static size_t count_taps(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const size_t *plane = &problem->inputs[0].shape[spatial_axis(params, TW_Y)];
    const size_t *window = params->window[TW_Y] > 0 ? params->window : plane;
    return window[TW_Y] * window[TW_X];
}

// One window of about so many taps, or a few that overlap.
static void set_huge_window(tw_draw *draw, size_t taps, size_t most_channels) {
    tw_pool2d_params *params = &draw->problem->params.pool2d;
    size_t plane[2];
    const size_t odd = tw_chance(draw, 60); // an even count may survive rounding
    plane[TW_Y] = tw_between(draw, 1, 40) | odd;
    plane[TW_X] = (taps / plane[TW_Y] + 1) | odd;
    const bool global = tw_chance(draw, 60);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        params->window[direction] = global ? 0 : plane[direction];
        plane[direction] += global ? 0 : tw_between(draw, 0, 1);
    }
    set_shape(draw, 1, plane, tw_draw_length(draw, most_channels));
    tw_draw_input(draw, 0);
}

// Hundreds or thousands of taps on data of one sign: where narrow accumulators give way.
static void draw_huge_window(tw_draw *draw, tw_pool2d_params *params) {
    static const tw_pattern one_sided[] = {TW_DATA_HIGH,     TW_DATA_HIGH,     TW_DATA_LOW,
                                           TW_DATA_POSITIVE, TW_DATA_POSITIVE, TW_DATA_UNIFORM};
    const size_t style = tw_between(draw, 0, params->mode == TW_POOL_L2 ? 39 : 79);
    const tw_type type = draw->problem->inputs[0].type;
    // Half precision stops counting at 2048.
    const size_t medium = tw_type_is_narrow_float(type) ? 48 : 12;
    const size_t taps = style == 0       ? tw_between(draw, 66000, 70000)
                        : style < medium ? tw_between(draw, 2049, style % 4 == 0 ? 4500 : 2400)
                                         : tw_between(draw, 258, 700);
    set_huge_window(draw, taps, style == 0 ? 2 : style < medium ? 9 : 20);
    if (style >= medium && params->layout == TW_NHWC && tw_chance(draw, 25)) { // several vectors
        draw->problem->inputs[0].shape[3] = tw_between(draw, 64, 80) / tw_type_size(type);
    }
    if (params->mode != TW_POOL_MAX || tw_chance(draw, 30)) { // a maximum should lie anywhere
        draw->patterns[0] = TW_PICK(draw, one_sided);
    }
}

// The 2x2 and 3x3 windows of real networks, on several vectors of columns or of channels: where
// kernels unroll.
static void draw_strip(tw_draw *draw, tw_pool2d_params *params) {
    const size_t window = tw_between(draw, 2, 3);
    const size_t stride = tw_chance(draw, window == 2 ? 85 : 60) ? 2 : 1;
    const size_t pad = tw_between(draw, 0, window - 2);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        params->window[direction] = window;
        params->stride[direction] = stride;
        params->pad[2 * direction] = params->pad[2 * direction + 1] = pad;
    }
    params->indices &= tw_chance(draw, 40);
    tw_pin(draw);
    const size_t lanes = 16 / tw_type_size(draw->problem->inputs[0].type);
    const bool wide = tw_chance(draw, params->layout == TW_NCHW ? 85 : 25);
    size_t plane[2];
    plane[TW_Y] = tw_between(draw, 3, 5);
    plane[TW_X] = wide ? tw_between(draw, 2 * lanes, 8 * lanes) : tw_between(draw, 3, 5);
    set_shape(draw, 1, plane, wide ? tw_between(draw, 1, 3) : tw_between(draw, lanes, 6 * lanes));
    tw_draw_input(draw, 0);
    if (tw_chance(draw, 70)) { // as in networks; the fastest paths need it
        draw->problem->outputs[0].quantization = draw->problem->inputs[0].quantization;
        draw->keeps_output_quantization = true;
    }
}

// The windows and strides that networks use. A window of 0 is global.
static void draw_layer(tw_draw *draw, tw_pool2d_params *params) {
    static const size_t layers[][2] = {{2, 2}, {3, 2}, {3, 1}, {0, 1}, {5, 1}};
    static const size_t rarer[][2] = {{5, 1}, {5, 1}, {7, 1}, {2, 1}, {5, 3}, {9, 1}};
    const size_t *layer = TW_TAKE_TURN(draw, layers);
    layer = layer[0] > 3 ? TW_PICK(draw, rarer) : layer;
    params->window[TW_Y] = params->window[TW_X] = layer[0];
    params->stride[TW_Y] = params->stride[TW_X] = layer[1];
    params->indices &= tw_chance(draw, 30);
    tw_pin(draw);
    const size_t taps = params->window[TW_Y] * params->window[TW_X];
    size_t image[] = {1, 0, 0};
    size_t channels = 0;
    if (taps == 0) {
        image[1] = image[2] = tw_chance(draw, 50) ? 7 : tw_between(draw, 4, 14);
        channels = tw_draw_channels(draw, 64, 64 + tw_layer_elements(draw) / (image[1] * image[2]));
    } else {
        const tw_layer_window window = {
            {reach(params, TW_Y), reach(params, TW_X)}, params->stride, params->pad};
        const bool is_nhwc = params->layout == TW_NHWC;
        const bool is_huge = taps == 9 && params->stride[TW_X] == 1 &&
                             tw_chance(draw, params->mode == TW_POOL_MAX && is_nhwc ? 100 : 4);
        channels = tw_draw_channels(draw, is_nhwc ? 16 : 4, is_nhwc ? 136 : 17);
        const size_t cost = 2 * params->stride[TW_Y] * params->stride[TW_X] + taps / 2;
        const size_t outputs = is_huge ? 1 << 16 : tw_layer_elements(draw) / cost;
        const tw_fit fit = is_huge               ? TW_FIT_AT_LEAST
                           : tw_chance(draw, 30) ? TW_FIT_TILES
                                                 : TW_FIT_ANY;
        tw_draw_image(draw, &window, outputs / channels + 1, fit, image);
    }
    set_shape(draw, image[0], &image[1], channels);
    tw_draw_input(draw, 0);
}

static void draw_pool2d(tw_draw *draw) {
    static const uint32_t huge_percent[] = {[TW_POOL_MAX] = 3, [TW_POOL_AVG] = 9, [TW_POOL_L2] = 4};
    static const tw_pattern for_maxima[] = {TW_DATA_NEGATIVE, TW_DATA_NARROW, TW_DATA_NEG_INF,
                                            TW_DATA_NEG_INF,  TW_DATA_NAN,    TW_DATA_NAN};
    tw_pool2d_params *params = &draw->problem->params.pool2d;
    draw_options(draw, params);
    draw->fit_percent = 25;
    if (draw->layer > 0) {
        draw_layer(draw, params);
        return;
    }
    const bool sums = params->mode != TW_POOL_MAX;
    if (sums && draw->long_sum > 0) {
        set_huge_window(draw, tw_draw_long_sum(draw), 1 + 6000 / draw->long_sum);
        tw_draw_sparse(draw, 0, TW_DATA_SPARSE);
        return;
    }
    if (tw_chance(draw, huge_percent[params->mode])) {
        draw_huge_window(draw, params);
        return;
    }
    if (params->layout == TW_NHWC && tw_chance(draw, 10)) { // several pixels fit in a vector
        set_huge_window(draw, tw_between(draw, 30, 200), 7);
        return;
    }
    if (tw_chance(draw, params->mode == TW_POOL_L2 ? 10 : 24)) {
        draw_strip(draw, params);
        return;
    }
    if (!tw_chance(draw, 8)) { // else global
        draw_window(draw, params);
        tw_pin(draw);
        draw_padding(draw, params);
    }
    tw_pin(draw);
    draw_shape(draw, params);
    tw_draw_input(draw, 0);
    if (params->mode == TW_POOL_MAX && tw_type_is_float(draw->problem->inputs[0].type) &&
        tw_chance(draw, 45)) {
        draw->patterns[0] = TW_PICK(draw, for_maxima);
    } else if (sums && tw_wants_sparse(draw, count_taps(draw->problem))) {
        tw_draw_sparse(draw, 0, TW_DATA_SPARSE);
    }
}

// A window that no longer fits shrinks with the input.
static void follow_pool2d(tw_problem *problem, const tw_cut *cut) {
    tw_pool2d_params *params = &problem->params.pool2d;
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const size_t padded =
            cut->end - cut->begin + params->pad[2 * direction] + params->pad[2 * direction + 1];
        if (cut->axis == spatial_axis(params, direction) && reach(params, direction) > padded) {
            params->window[direction] = (padded - 1) / params->dilation[direction] + 1;
        }
    }
}

const tw_generator tw_pool2d_generator = {
    .draw = draw_pool2d, .follow = follow_pool2d, .layers = 180};
