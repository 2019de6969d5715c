// Draws what depends on a case's results: the output's quantization, and a fused clamp.
#pragma once

#include "draw.h"

// Leaves the case finished. False if it is invalid.
// Unless it `measures` the results, which takes a run of the reference, neither will suit them.
bool tw_draw_output(tw_draw *draw, bool measures, tw_error *error);
