// What the generators of fully_connected and conv2d share.
#pragma once

#include "base/smaller.h"

#include <twincheck/generator.h>

// A number of multiply-adds: usually some thousands.
size_t tw_draw_work(tw_draw *draw);
// From 1 to `most`, or to `least_most` if that is larger; favours sizes round every tile.
size_t tw_draw_extent(tw_draw *draw, size_t most, size_t least_most);
// A number of terms at which narrow accumulators give way: hundreds, thousands or over 2^16.
size_t tw_draw_deep(tw_draw *draw);
// As many output channels as so deep a sum can afford.
size_t tw_draw_deep_channels(tw_draw *draw, size_t terms);

// The parameters and the shapes of both inputs.
void tw_draw_conv2d_layer(tw_draw *draw);

// Draws the bias, and the quantization and patterns of all inputs. The shapes must be final.
// `extreme` holds the input and the weights at one end of their ranges, so that sums only grow.
void tw_draw_weighted_data(tw_draw *draw, bool extreme);
