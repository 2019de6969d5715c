#include "weighted.h"

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

// Libraries have a kernel for each of these.
typedef enum family { DENSE, POINTWISE, GROUPED, DEPTHWISE, DEPTHWISE_3X3 } family;

static size_t reach(const tw_problem *problem, size_t direction) {
    return (problem->inputs[1].shape[HEIGHT + direction] - 1) *
               problem->params.conv2d.dilation[direction] +
           1;
}

static size_t padding(const tw_problem *problem, size_t direction) {
    const size_t *pad = problem->params.conv2d.pad;
    return pad[2 * direction] + pad[2 * direction + 1];
}

static void draw_window(tw_draw *draw, family kind) {
    static const size_t squares[] = {2, 3, 3, 3, 5, 5, 7};
    static const size_t strides[] = {1, 1, 1, 1, 1, 2, 2, 2, 3, 4};
    tw_conv2d_params *params = &draw->problem->params.conv2d;
    size_t *window = &draw->problem->inputs[1].shape[HEIGHT];
    const bool dilated = tw_chance(draw, 25);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        window[direction] = tw_between(draw, 1, tw_chance(draw, 92) ? 4 : 11);
        params->stride[direction] =
            tw_chance(draw, 96) ? TW_PICK(draw, strides) : tw_between(draw, 5, 11);
        params->dilation[direction] = dilated ? tw_between(draw, 1, 4) : 1;
    }
    if (kind == POINTWISE || kind == DEPTHWISE_3X3) {
        window[TW_Y] = window[TW_X] = kind == POINTWISE ? 1 : 3;
    } else if (tw_chance(draw, 35)) {
        window[TW_Y] = window[TW_X] = TW_PICK(draw, squares);
    }
    if (tw_chance(draw, 55)) {
        params->stride[TW_Y] = params->stride[TW_X] = tw_chance(draw, 65) ? 1 : 2;
    }
}

static void draw_padding(tw_draw *draw) {
    tw_problem *problem = draw->problem;
    const size_t style = tw_between(draw, 0, 19);
    for (size_t side = TW_TOP; style >= 5 && side <= TW_RIGHT; side++) {
        const size_t most = reach(problem, side / 2) - 1;
        // "Same"; or any; or so much that some windows miss the input.
        problem->params.conv2d.pad[side] =
            style < 11 ? (most + side % 2) / 2 : tw_between(draw, 0, most + (style < 18 ? 0 : 3));
    }
}

static void set_channels(tw_draw *draw, size_t groups, size_t depth, size_t group_outputs) {
    tw_problem *problem = draw->problem;
    problem->params.conv2d.groups = groups;
    tw_pin(draw);
    problem->inputs[1].shape[0] = problem->params.conv2d.groups * group_outputs;
    problem->inputs[1].shape[CHANNELS] = depth;
}

// `work` is for one tap of one output pixel.
static void draw_channels(tw_draw *draw, family kind, size_t work) {
    if (kind == DEPTHWISE || kind == DEPTHWISE_3X3) {
        const size_t multiplier =
            tw_chance(draw, 75) ? 1 : tw_draw_length(draw, tw_chance(draw, 80) ? 4 : 18);
        const size_t groups =
            tw_draw_extent(draw, tw_smaller(work, 70) / multiplier, multiplier > 4 ? 3 : 18);
        set_channels(draw, groups, 1, multiplier);
        return;
    }
    const bool grouped = kind == GROUPED || (kind == POINTWISE && tw_chance(draw, 15));
    const size_t groups = grouped ? tw_between(draw, 2, 4) : 1;
    const size_t depth = tw_draw_extent(draw, tw_smaller(work / groups / 4, 70), 5);
    const size_t outputs =
        tw_draw_extent(draw, tw_smaller(work / groups / depth, 70), grouped ? 9 : 18);
    set_channels(draw, groups, depth, outputs);
}

// Hundreds or thousands of terms: over channels, or for depthwise over a huge window.
static void draw_deep(tw_draw *draw, family kind) {
    size_t *weights = draw->problem->inputs[1].shape;
    if (kind == DEPTHWISE) {
        const size_t taps = tw_between(draw, 230, tw_chance(draw, 50) ? 300 : 700);
        weights[HEIGHT] = tw_between(draw, 1, 30);
        weights[WIDTH] = taps / weights[HEIGHT];
        set_channels(draw, tw_between(draw, 2, 3), 1, 1);
        return;
    }
    const size_t terms = tw_draw_deep(draw);
    const size_t taps = weights[HEIGHT] * weights[WIDTH];
    const size_t outputs = tw_draw_deep_channels(draw, terms);
    set_channels(draw, kind == GROUPED ? 2 : 1, (terms + taps - 1) / taps, outputs);
}

// An input with about so many windows, most often in a row. A `broad` one has, along one axis,
// more than a kernel's tile of them.
static void draw_input_shape(tw_draw *draw, size_t windows, bool broad) {
    tw_problem *problem = draw->problem;
    size_t *shape = problem->inputs[0].shape;
    const size_t first = tw_chance(draw, 65) ? TW_X : TW_Y;
    shape[BATCH] = windows >= 6 && tw_chance(draw, 25) ? tw_between(draw, 2, 3) : 1;
    windows /= shape[BATCH];
    size_t positions[2];
    positions[first] = broad ? tw_between(draw, 17, first == TW_X ? 72 : 40)
                             : tw_draw_length(draw, tw_smaller(windows / 2 + 1, 70));
    positions[1 - first] =
        tw_draw_extent(draw, tw_smaller(windows / positions[first], 12), broad ? 3 : 1);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const size_t stride = problem->params.conv2d.stride[direction];
        const size_t spare = tw_between(draw, 0, stride - 1);
        const size_t padded =
            reach(problem, direction) + (positions[direction] - 1) * stride + spare;
        const size_t pads = padding(problem, direction);
        shape[HEIGHT + direction] = padded > pads ? padded - pads : tw_between(draw, 1, 2);
    }
    shape[CHANNELS] = problem->inputs[1].shape[CHANNELS] * problem->params.conv2d.groups;
    problem->inputs[0].rank = 4;
}

// The user may have fixed the input's channels: the groups and the weights then give way.
static void match_channels(tw_draw *draw) {
    tw_problem *problem = draw->problem;
    size_t *groups = &problem->params.conv2d.groups;
    size_t *weights = problem->inputs[1].shape;
    const size_t channels = problem->inputs[0].shape[CHANNELS];
    if (channels != weights[CHANNELS] * *groups) {
        const size_t group_outputs = weights[0] / *groups;
        const bool splits = *groups > 1 && channels > 0 && weights[CHANNELS] > 0 &&
                            channels % weights[CHANNELS] == 0;
        set_channels(draw, splits ? channels / weights[CHANNELS] : 1, 0, group_outputs);
        weights[CHANNELS] = channels / *groups;
        tw_pin(draw);
    }
}

// True if the sums are deep.
static bool draw_any_shapes(tw_draw *draw) {
    static const family families[] = {DENSE,   DENSE,     DENSE,     POINTWISE,     POINTWISE,
                                      GROUPED, DEPTHWISE, DEPTHWISE, DEPTHWISE_3X3, DEPTHWISE_3X3};
    tw_problem *problem = draw->problem;
    size_t *weights = problem->inputs[1].shape;
    // The longest sums run along channels, and padding would hide their first and last terms.
    const bool is_longest = draw->long_sum > 4000;
    const family kind =
        is_longest ? (tw_chance(draw, 50) ? DENSE : POINTWISE) : TW_PICK(draw, families);
    const bool deep = kind != DEPTHWISE_3X3 && (tw_chance(draw, 7) || draw->long_sum > 0);
    const size_t work = tw_draw_work(draw);
    problem->inputs[1].rank = 4;
    draw_window(draw, kind);
    if (deep) {
        draw_deep(draw, kind);
    } else {
        draw_channels(draw, kind, work / 8 / (weights[HEIGHT] * weights[WIDTH] + 1));
    }
    if (tw_chance(draw, 2)) {
        weights[tw_chance(draw, 50) ? 0 : CHANNELS] = 0;
    }
    tw_pin(draw);
    if (!is_longest && (kind != POINTWISE || tw_chance(draw, 10))) {
        draw_padding(draw);
    }
    tw_pin(draw);
    // A pixel costs a kernel a vector of channels, and something to store, however few it has.
    const size_t terms = weights[HEIGHT] * weights[WIDTH] * weights[CHANNELS];
    const size_t windows = work / ((terms + 4) * (weights[0] + 8));
    draw_input_shape(draw,
                     windows + (terms > 5000 ? 0
                                : deep       ? 3
                                             : 10),
                     terms < 64 && tw_chance(draw, 12));
    // Libraries have a kernel for one-dimensional signals, too.
    if (weights[HEIGHT] == 1 && weights[WIDTH] > 1 && tw_chance(draw, 70)) {
        problem->inputs[0].shape[HEIGHT] = 1;
        problem->params.conv2d.pad[TW_TOP] = problem->params.conv2d.pad[TW_BOTTOM] = 0;
    }
    if (tw_chance(draw, 1)) {
        problem->inputs[0].shape[BATCH] = 0;
    }
    return deep;
}

// Whether a kernel might use Winograd's method.
static bool can_tile(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    const size_t *stride = problem->params.conv2d.stride;
    return tw_type_is_float(problem->inputs[0].type) && weights[HEIGHT] * weights[WIDTH] > 1 &&
           stride[TW_Y] == 1 && stride[TW_X] == 1;
}

// In half precision, the bound of that method is narrow for no other data.
static void draw_impulses(tw_draw *draw) {
    draw->patterns[0] = draw->patterns[1] = TW_DATA_IMPULSES;
    draw->patterns[2] = draw->present[2] ? TW_DATA_NARROW : TW_DATA_UNIFORM;
}

static void draw_conv2d(tw_draw *draw) {
    bool deep = false;
    if (draw->layer > 0) {
        tw_draw_conv2d_layer(draw);
    } else {
        deep = draw_any_shapes(draw);
    }
    tw_pin(draw);
    match_channels(draw);
    tw_draw_weighted_data(draw, tw_chance(draw, deep ? 65 : 4));
    if (!deep && draw->layer == 0 && can_tile(draw->problem) && tw_chance(draw, 15)) {
        draw_impulses(draw);
    }
}

// A cut of the input's or the output's channels that falls between groups takes whole groups away.
static void follow_groups(tw_problem *problem, const tw_cut *cut) {
    size_t *groups = &problem->params.conv2d.groups;
    const size_t size = cut->extent / *groups;
    if (cut->begin < cut->end && cut->begin % size == 0 && cut->end % size == 0) {
        const size_t other = 1 - cut->input;
        const uint32_t axis = other == 0 ? CHANNELS : 0;
        const size_t other_size = problem->inputs[other].shape[axis] / *groups;
        tw_keep_range(problem, other, axis, cut->begin / size * other_size,
                      cut->end / size * other_size);
        *groups = (cut->end - cut->begin) / size;
    }
}

// The weights have lost channels, and so does each group of the input.
static void follow_depth(tw_problem *problem, const tw_cut *cut) {
    size_t *shape = problem->inputs[0].shape;
    const size_t groups = problem->params.conv2d.groups;
    shape[WIDTH] *= groups; // for the moment, each group counts as a pixel
    shape[CHANNELS] /= groups;
    tw_keep_range(problem, 0, CHANNELS, cut->begin, cut->end);
    shape[WIDTH] /= groups;
    shape[CHANNELS] *= groups;
}

static void follow_conv2d(tw_problem *problem, const tw_cut *cut) {
    if (cut->drops_axis || cut->input > 1) {
        return;
    }
    const bool grouped = problem->params.conv2d.groups > 1;
    if (cut->input == 1 && cut->axis == CHANNELS) {
        follow_depth(problem, cut);
    } else if (grouped && cut->axis == (cut->input == 0 ? CHANNELS : 0)) {
        follow_groups(problem, cut);
    } else if (cut->axis == CHANNELS) {
        tw_keep_range(problem, 1, CHANNELS, cut->begin, cut->end);
    } else if (cut->input == 0 && cut->axis != BATCH) {
        // A window that no longer fits loses the taps that the input lost.
        const size_t direction = cut->axis - HEIGHT;
        const size_t dilation = problem->params.conv2d.dilation[direction];
        const size_t padded = cut->end - cut->begin + padding(problem, direction);
        if (padded > 0 && reach(problem, direction) > padded) {
            const size_t taps = (padded - 1) / dilation + 1;
            const size_t first =
                tw_smaller(cut->begin / dilation, problem->inputs[1].shape[cut->axis] - taps);
            tw_keep_range(problem, 1, cut->axis, first, first + taps);
        }
    }
}

const tw_generator tw_conv2d_generator = {
    .draw = draw_conv2d, .follow = follow_conv2d, .layers = 666};
