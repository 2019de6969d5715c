#include "pieces.h"

#include "protocol/random.h"

static void cut(tw_pieces *pieces, size_t axis, size_t position) {
    for (size_t i = pieces->count; i-- > 0;) {
        tw_window *piece = &pieces->windows[i];
        if (axis < piece->rank && piece->begin[axis] < position && position < piece->end[axis]) {
            tw_window *rest = &pieces->windows[pieces->count++];
            *rest = *piece;
            rest->begin[axis] = piece->end[axis] = position;
        }
    }
}

void tw_cut_window(const tw_window *whole, const tw_placement *placement, uint64_t seed,
                   tw_pieces *pieces) {
    pieces->count = tw_window_is_empty(whole) ? 0 : 1;
    pieces->windows[0] = *whole;
    for (size_t i = 0; i + 1 < placement->split_count; i += 2) {
        cut(pieces, placement->split[i], placement->split[i + 1]);
    }
    tw_random random = {seed};
    for (size_t left = pieces->count; left > 1; left--) {
        tw_window *other = &pieces->windows[tw_random_below(&random, (uint32_t)left)];
        const tw_window last = pieces->windows[left - 1];
        pieces->windows[left - 1] = *other;
        *other = last;
    }
}
