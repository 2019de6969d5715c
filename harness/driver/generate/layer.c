// What generators share for drawing the layers of real networks.
#include "draw.h"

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
