#include "layer.h"

#include "base/smaller.h"
#include "draw.h"

#include <math.h>
#include <string.h>

// The layers that have made the same choices so far are dealt the next one from a shuffled deck.
size_t tw_take_turn(tw_draw *draw, size_t count) {
    enum { LARGEST_DECK = 64 };
    if (draw->layer == 0 || count < 2 || count > LARGEST_DECK) {
        return tw_between(draw, 0, count > 0 ? count - 1 : 0);
    }
    tw_turns *turns = &draw->state->turns;
    tw_random random = tw_random_stream(turns->choices, turns->visit / count);
    size_t deck[LARGEST_DECK] = {0};
    for (size_t card = 0; card < count; card++) {
        const size_t other = tw_random_below(&random, (uint32_t)card + 1);
        deck[card] = deck[other];
        deck[other] = card;
    }
    const size_t choice = deck[turns->visit % count];
    turns->visit /= count;
    turns->choices = tw_random_stream(~turns->choices, choice).state;
    return choice;
}

size_t tw_draw_channels(tw_draw *draw, size_t least, size_t most) {
    static const size_t units[] = {4, 8, 8, 16, 16, 16, 32, 64, 64};
    size_t unit = TW_PICK(draw, units);
    while (unit > 1 && most / unit * unit < (least > 0 ? least : 1)) {
        unit /= 2;
    }
    const size_t first = least > unit ? (least + unit - 1) / unit : 1;
    const size_t multiple = unit * tw_between(draw, first, most / unit);
    const size_t style = tw_between(draw, 0, 9);
    const size_t channels = style < 6   ? multiple
                            : style < 7 ? multiple - 1
                            : style < 8 ? multiple + 1
                                        : multiple + tw_between(draw, 1, unit - 1);
    return channels >= least && channels <= most && channels > 0 ? channels : multiple;
}

size_t tw_layer_elements(const tw_draw *draw) {
    return draw->layer / 16;
}

// From half of `most` up to it.
static size_t draw_side(tw_draw *draw, size_t most, size_t tile) {
    const size_t side = tw_between(draw, most - most / 2, most);
    return side > tile ? side / tile * tile : tile;
}

// The output's batch, height and width.
static void draw_pixels(tw_draw *draw, size_t pixels, tw_fit fit, size_t shape[3]) {
    static const size_t tiles[] = {4, 8, 8, 12};
    shape[0] = pixels >= 100 && tw_chance(draw, 20) ? tw_between(draw, 2, 3) : 1;
    const size_t each = (pixels + shape[0] - 1) / shape[0];
    size_t tile = fit == TW_FIT_TILES ? TW_PICK(draw, tiles) : 1;
    tile = tile > 4 && tile * tile > 2 * each ? 4 : tile;
    const size_t side = (size_t)fmax(1.3 * sqrt((double)each), 5);
    const size_t style = tw_between(draw, 0, 9); // square; any; a strip that is long one way
    const size_t first = style < 9 && tw_chance(draw, 50) ? 2 : 1;
    shape[first] = draw_side(draw, style < 8 ? side : side / 3 + 2, tile);
    const size_t rest = each / shape[first] + 1;
    shape[3 - first] = fit == TW_FIT_AT_LEAST ? rest + tw_between(draw, 0, 1)
                       : style < 3            ? shape[first]
                                              : draw_side(draw, rest + rest / 3 + 2, tile);
}

void tw_draw_image(tw_draw *draw, const tw_layer_window *window, size_t pixels, tw_fit fit,
                   size_t shape[3]) {
    // TensorFlow pads for "same" only as far as the last window reaches; PyTorch pads both sides.
    enum { VALID, SAME, SYMMETRIC, STYLE_COUNT };
    const size_t style = tw_take_turn(draw, STYLE_COUNT);
    const bool divides = tw_chance(draw, 70); // the stride divides the input's sides
    draw_pixels(draw, pixels, fit, shape);
    size_t spare[2];
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const size_t most = window->reach[direction] - 1;
        spare[direction] = divides ? window->stride[direction] - 1 : 0;
        const size_t needed = most - tw_smaller(spare[direction], most);
        const size_t total = style == VALID ? 0 : style == SAME ? needed : most / 2 * 2;
        window->pad[2 * direction] = total / 2;
        window->pad[2 * direction + 1] = total - total / 2;
        spare[direction] =
            style == SAME || most + 1 == window->stride[direction] ? 0 : spare[direction];
    }
    tw_pin(draw);
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const size_t pads = window->pad[2 * direction] + window->pad[2 * direction + 1];
        const size_t padded = window->reach[direction] + spare[direction] +
                              (shape[1 + direction] - 1) * window->stride[direction];
        shape[1 + direction] = padded > pads ? padded - pads : 1;
    }
}

void tw_draw_activations(tw_draw *draw, tw_tensor *tensor) {
    const bool is_huge = tw_take_turn(draw, 2) == 0;
    const bool is_image = tw_take_turn(draw, 2) == 0;
    const size_t channels = is_image              ? tw_draw_channels(draw, 16, 272)
                            : tw_chance(draw, 75) ? tw_draw_channels(draw, 64, 1088)
                                                  : tw_draw_channels(draw, 4096, 4224);
    const size_t rows = (is_huge ? 1 << 16 : tw_layer_elements(draw)) / channels + 1;
    size_t image[3];
    draw_pixels(draw, rows, is_huge ? TW_FIT_AT_LEAST : TW_FIT_ANY, image);
    const size_t tokens = image[1] * image[2];
    const size_t shapes[][4] = {{image[0] * tokens, channels},
                                {image[0], tokens, channels},
                                {image[0], image[1], image[2], channels},
                                {image[0], channels, image[1], image[2]}};
    const size_t form = is_image ? 2 + tw_chance(draw, 35) : tw_chance(draw, 50);
    tensor->rank = is_image ? 4 : 2 + (uint32_t)form;
    memset(tensor->shape, 0, sizeof tensor->shape);
    memcpy(tensor->shape, shapes[form], sizeof shapes[form]);
}
