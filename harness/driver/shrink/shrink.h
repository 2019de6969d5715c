// Makes a failing case as small and plain as it can be while it fails in the same way.
#pragma once

#include "base/error.h"
#include "cases/case.h"

// Whether a finished case still fails. False with `*broken` set stops the search.
typedef bool tw_still_fails(void *context, const tw_case *c, bool *broken);

typedef struct tw_shrink_limits {
    size_t attempts; // a large case gets fewer
    double effort;   // 1, or how many times the usual attempts and work it may have
    double deadline; // by tw_now
} tw_shrink_limits;

typedef enum tw_shrink_end { TW_SHRUNK, TW_STOPPED_EARLY, TW_TEST_BROKE } tw_shrink_end;

// Replaces `c`, which fails, by the smallest case that it finds to do so.
tw_shrink_end tw_shrink(tw_case *c, tw_still_fails *still_fails, void *context,
                        const tw_shrink_limits *limits);
