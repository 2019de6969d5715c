// Sums up samples of time.
#pragma once

#include <stddef.h>

typedef struct tw_timing {
    size_t samples; // 0 if nothing was timed
    double median;  // seconds
    double spread;  // seconds between the first and the third quartile
} tw_timing;

tw_timing tw_summarize_times(const double *seconds, size_t count);
