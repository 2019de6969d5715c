// What the driver keeps about a draw, beside what a generator sees.
#pragma once

#include "cases/where.h"

#include <twincheck/generator.h>

typedef struct tw_draw_state {
    tw_random random;
    tw_case *c;
    const tw_where *where;
    uint64_t choice; // picks among the predicate's alternatives
} tw_draw_state;

// The op's fused clamp, which is drawn to suit the results; null if it has none.
const tw_field *tw_clamp_field(const tw_op *op);
