// Draws what depends on a case's results: the output's quantization, and a fused clamp.
#pragma once

#include "draw.h"

// Leaves the case finished. False if it is invalid.
bool tw_draw_output(tw_draw *draw, tw_error *error);
