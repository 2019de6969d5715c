// Cuts a window into pieces, as a caller with threads of its own would.
#pragma once

#include "protocol/placement.h"

#include <twincheck/window.h>

typedef struct tw_pieces {
    size_t count;
    tw_window windows[1 << TW_MAX_CUTS];
} tw_pieces;

// The pieces cover `whole` exactly once, none is empty, and the seed shuffles them. A cut that
// misses the window is ignored.
void tw_cut_window(const tw_window *whole, const tw_placement *placement, uint64_t seed,
                   tw_pieces *pieces);
