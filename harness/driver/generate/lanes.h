#pragma once

#include "draw.h"

// In some of the cases that name a vector length, puts an axis on or beside a multiple of its
// lanes.
void tw_draw_beside_lanes(tw_draw *draw);

// The draw's `long_sum`, cut down at a long streaming length. An outer product fills a whole tile
// for each term, so at 2,048 bits the deepest sum would take minutes to emulate.
size_t tw_terms_for_lanes(const tw_draw *draw);
