#pragma once

#include "draw.h"

// In some of the cases that name a vector length, puts an axis on or beside a multiple of its
// lanes.
void tw_draw_beside_lanes(tw_draw *draw);
