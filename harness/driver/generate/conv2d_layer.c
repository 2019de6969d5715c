// Convolutions from real networks, cut down. Libraries pick a tuned routine by these shapes.
#include "layer.h"
#include "weighted.h"

#include <math.h>

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

typedef enum family {
    DENSE,
    FIRST, // on an image's few channels
    GROUPED,
    DEPTHWISE,
} family;

typedef enum style {
    ALIGNED, // whole vectors of channels, and whole tiles of pixels
    EVEN,
    MANY_CHANNELS,
    MANY_PIXELS,
    ANY, // of those above, in turn
    DEEP_SUMS,
    HUGE_OUTPUT,
} style;

typedef struct layer {
    family family;
    size_t height, width, stride, dilation;
    style style;
} layer;

// A 3x3 window at stride 1 has the most routines, so it comes most often.
static const layer usual_layers[] = {
    {DENSE, 1, 1, 1, 1, ANY},     {DENSE, 1, 1, 1, 1, ANY},     {DENSE, 1, 1, 2, 1, ANY},
    {DENSE, 3, 3, 1, 1, ANY},     {DENSE, 3, 3, 1, 1, ANY},     {DENSE, 3, 3, 1, 1, ANY},
    {DENSE, 3, 3, 1, 1, ANY},     {DENSE, 3, 3, 1, 1, ANY},     {DENSE, 3, 3, 2, 1, ANY},
    {DENSE, 3, 3, 1, 2, ANY},     {DENSE, 5, 5, 1, 1, ANY},     {DENSE, 7, 7, 1, 1, ANY},
    {FIRST, 3, 3, 2, 1, ANY},     {FIRST, 7, 7, 2, 1, ANY},     {GROUPED, 3, 3, 1, 1, ANY},
    {DEPTHWISE, 3, 3, 1, 1, ANY}, {DEPTHWISE, 3, 3, 2, 1, ANY}, {DEPTHWISE, 3, 3, 1, 2, ANY},
    {DEPTHWISE, 5, 5, 1, 1, ANY}, {DEPTHWISE, 5, 5, 2, 1, ANY}, {DEPTHWISE, 7, 7, 1, 1, ANY},
};

// The four in a row share the turn of one usual layer.
static const layer rarer_layers[][4] = {
    {{DENSE, 1, 1, 1, 1, HUGE_OUTPUT},
     {DEPTHWISE, 3, 3, 1, 1, HUGE_OUTPUT},
     {DENSE, 1, 1, 1, 1, DEEP_SUMS},
     {DENSE, 3, 3, 1, 1, DEEP_SUMS}},
    {{DENSE, 5, 5, 1, 2, ANY},
     {DENSE, 7, 7, 1, 2, ANY},
     {DENSE, 3, 3, 1, 4, ANY},
     {DEPTHWISE, 5, 5, 1, 2, ANY}},
    {{DENSE, 1, 7, 1, 1, ANY},
     {DENSE, 7, 1, 1, 1, ANY},
     {DENSE, 1, 3, 1, 1, ANY},
     {DENSE, 3, 1, 1, 1, ANY}},
    {{DENSE, 2, 2, 2, 1, ANY},
     {DENSE, 5, 5, 2, 1, ANY},
     {GROUPED, 1, 1, 1, 1, ANY},
     {GROUPED, 3, 3, 2, 1, ANY}},
    {{FIRST, 6, 6, 2, 1, ANY},
     {FIRST, 4, 4, 4, 1, ANY},
     {FIRST, 11, 11, 4, 1, ANY},
     {FIRST, 16, 16, 16, 1, ANY}},
    {{FIRST, 3, 3, 1, 1, HUGE_OUTPUT},
     {FIRST, 3, 3, 1, 1, ANY},
     {FIRST, 5, 5, 1, 1, ANY},
     {FIRST, 5, 5, 2, 1, ANY}},
};

static layer draw_layer(tw_draw *draw) {
    const size_t turn = tw_take_turn(draw, TW_COUNT(usual_layers) + TW_COUNT(rarer_layers));
    layer drawn = turn < TW_COUNT(usual_layers)
                      ? usual_layers[turn]
                      : TW_TAKE_TURN(draw, rarer_layers[turn - TW_COUNT(usual_layers)]);
    drawn.style = drawn.style == ANY ? (style)tw_take_turn(draw, ANY) : drawn.style;
    return drawn;
}

static size_t draw_count(tw_draw *draw, const layer *kind, size_t least, size_t most) {
    return kind->style == ALIGNED ? 16 * tw_between(draw, (least + 15) / 16, most / 16)
                                  : tw_draw_channels(draw, least, most);
}

// `most` is for the input's and the output's channels of one group, multiplied.
static void draw_group_channels(tw_draw *draw, const layer *kind, size_t most) {
    size_t *weights = draw->problem->inputs[1].shape;
    const size_t taps = weights[HEIGHT] * weights[WIDTH];
    size_t outputs = 0;
    if (kind->family == FIRST) {
        weights[CHANNELS] = kind->style != MANY_PIXELS ? 3 : tw_between(draw, 1, 4);
        outputs = draw_count(draw, kind, kind->style == MANY_CHANNELS ? 32 : 8, 72);
    } else if (kind->style == DEEP_SUMS) {
        const size_t least = 4096 / (taps + !taps) + 1;
        weights[CHANNELS] = tw_draw_channels(draw, least, least + 128);
        outputs = tw_draw_channels(draw, 8, 17);
    } else if (kind->style == HUGE_OUTPUT) {
        weights[CHANNELS] = tw_draw_channels(draw, 1, taps > 1 ? 3 : 9);
        outputs = tw_draw_channels(draw, 16, 136);
    } else {
        const size_t side = (size_t)fmin(fmax(sqrt((double)most), 13), 80);
        const size_t least = kind->style == MANY_CHANNELS ? tw_smaller(side, 65) : 8;
        weights[CHANNELS] = draw_count(draw, kind, least, side + side / 4);
        outputs = draw_count(draw, kind, least, side + side / 4);
    }
    weights[0] = outputs * draw->problem->params.conv2d.groups;
}

static void draw_channels(tw_draw *draw, const layer *kind, size_t work) {
    static const size_t few_groups[] = {2, 3, 4, 8};
    const size_t pixels = kind->style == MANY_CHANNELS ? 12 : kind->style == MANY_PIXELS ? 400 : 64;
    const size_t least = kind->style == MANY_CHANNELS ? 65 : 8;
    size_t *groups = &draw->problem->params.conv2d.groups;
    size_t *weights = draw->problem->inputs[1].shape;
    *groups = kind->family == DEPTHWISE ? draw_count(draw, kind, least, 3 * least + 48)
              : kind->family == GROUPED ? TW_PICK(draw, few_groups)
                                        : 1;
    tw_pin(draw);
    if (kind->family == DEPTHWISE && *groups > 1) { // the user may have ruled groups out
        weights[0] = *groups * (kind->style == EVEN && tw_chance(draw, 40) ? 2 : 1);
    } else {
        draw_group_channels(draw, kind,
                            work / (weights[HEIGHT] * weights[WIDTH] * *groups * pixels + 1));
    }
    tw_pin(draw);
}

static size_t count_pixels(const tw_draw *draw, const layer *kind, size_t work) {
    const tw_conv2d_params *params = &draw->problem->params.conv2d;
    const size_t *weights = draw->problem->inputs[1].shape;
    const size_t terms = weights[HEIGHT] * weights[WIDTH] * weights[CHANNELS];
    const size_t inputs =
        weights[CHANNELS] * params->groups * params->stride[TW_Y] * params->stride[TW_X];
    if (kind->style == HUGE_OUTPUT) {
        return (1 << 16) / (weights[0] + !weights[0]) + 1;
    }
    const size_t affordable = tw_smaller(work / (terms * weights[0] + 1),
                                         tw_layer_elements(draw) / (weights[0] + inputs + 1));
    return affordable < 65 && terms == weights[CHANNELS] && terms < 4096 ? 65 : affordable;
}

// There are so many of these layers that each gets only the work that its style needs.
static size_t work_of(const layer *kind) {
    if (kind->style == MANY_CHANNELS && kind->height * kind->width <= 9) {
        return 7 << 16; // 64 channels each way under a 3x3 window, for a dozen pixels
    }
    return kind->style == EVEN || kind->style == ALIGNED ? 1 << 17 : 3 << 16;
}

void tw_draw_conv2d_layer(tw_draw *draw) {
    tw_conv2d_params *params = &draw->problem->params.conv2d;
    tw_tensor *input = &draw->problem->inputs[0];
    tw_tensor *weights = &draw->problem->inputs[1];
    const layer kind = draw_layer(draw);
    const size_t work = work_of(&kind);
    *weights = tw_dense_tensor(weights->type, 4, (size_t[]){1, kind.height, kind.width, 1});
    params->stride[TW_Y] = params->stride[TW_X] = kind.stride;
    params->dilation[TW_Y] = params->dilation[TW_X] = kind.dilation;
    tw_pin(draw);
    draw_channels(draw, &kind, work);

    tw_layer_window window = {.stride = params->stride, .pad = params->pad};
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        window.reach[direction] =
            (weights->shape[HEIGHT + direction] - 1) * params->dilation[direction] + 1;
    }
    // As a matrix product, a pointwise layer with many channels is past 64 on all axes.
    const bool is_product = kind.style == MANY_CHANNELS && kind.height * kind.width == 1;
    const tw_fit fit = kind.style == HUGE_OUTPUT || is_product ? TW_FIT_AT_LEAST
                       : kind.style == ALIGNED                 ? TW_FIT_TILES
                                                               : TW_FIT_ANY;
    size_t shape[] = {[CHANNELS] = weights->shape[CHANNELS] * params->groups};
    tw_draw_image(draw, &window, count_pixels(draw, &kind, work), fit, shape);
    *input = tw_dense_tensor(input->type, 4, shape);
}
