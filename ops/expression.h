// The arithmetic inside shape patterns.
#pragma once

#include <twincheck/shape.h>

// A size that is not known yet, and a value to try for it.
typedef struct tw_unknown {
    tw_pattern_text name; // empty until the expression turns out to have one
    int64_t value;
} tw_unknown;

// TW_INVALID if the text is malformed, or has a new size beside `unknown`, which may be null.
// TW_DECLINED if it divides by 0 or overflows.
tw_status tw_evaluate(const tw_sizes *sizes, tw_pattern_text text, tw_unknown *unknown,
                      int64_t *result);

bool tw_same_pattern_text(tw_pattern_text a, tw_pattern_text b);
