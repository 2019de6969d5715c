// How a seed becomes data. What a pattern gives for a seed must never change.
#pragma once

#include <twincheck/status.h>

TW_BEGIN_C

typedef enum tw_pattern {
    TW_DATA_UNIFORM,
    TW_DATA_POSITIVE,
    TW_DATA_NEGATIVE,
    TW_DATA_NARROW,
    TW_DATA_CLUSTER,
    TW_DATA_WIDE,
    TW_DATA_LOG,
    TW_DATA_TINY,
    TW_DATA_EXTREMES,
    TW_DATA_HIGH,
    TW_DATA_LOW,
    TW_DATA_SPECIAL,
    TW_DATA_NAN,
    TW_DATA_NEG_INF,
    TW_DATA_TIES,
    TW_DATA_BITS,
    TW_DATA_SWEEP,
    TW_DATA_SPARSE,
    TW_DATA_PEAKS,
    TW_DATA_SIGNS,
    TW_DATA_ROWS,
    TW_DATA_OUTLIERS,
    TW_DATA_PATCHES,
    TW_DATA_RISING,
    TW_DATA_MASKED,
    TW_DATA_IMPULSES,
} tw_pattern;

// Indexed by tw_pattern, and ended by a null.
extern const char *const tw_pattern_names[];

TW_END_C
