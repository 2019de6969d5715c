// What pad shares with fill.
#pragma once

#include "rows.h"

// Encodes a real number as an element of `tensor`, and repeats it.
void tw_make_pattern(tw_pattern *pattern, double value, const tw_tensor *tensor);

// The window is not empty.
void tw_fill_window(const tw_pattern *pattern, void *out, const tw_tensor *output,
                    const tw_window *window);
