// Draws where a case's tensors lie, and how its kernel is called.
#pragma once

#include "draw.h"

// The case must be finished, and needs finishing again.
void tw_draw_placement(tw_draw *draw);
