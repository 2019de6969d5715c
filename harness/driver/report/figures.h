// The pictures of the web page, as inline SVG. The style sheet colours them.
#pragma once

#include "report.h"

// A finding's `map`: a cell for each character, marked where that is `#`.
void tw_draw_map(const tw_strings *map, FILE *stream);

// Cases by their worst error: tenths of what is allowed, then beyond.
typedef struct tw_histogram {
    size_t cases[TW_ERROR_BINS];
    size_t largest;
} tw_histogram;

void tw_histogram_add(tw_histogram *histogram, const tw_kernel_row *kernel);
void tw_draw_histogram(const tw_histogram *histogram, FILE *stream);
// Without labels, to fit in a table.
void tw_draw_small_histogram(const tw_histogram *histogram, FILE *stream);
