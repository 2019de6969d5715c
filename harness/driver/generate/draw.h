// What the driver keeps about a draw, beside what a generator sees.
#pragma once

#include "cases/where.h"

#include <twincheck/generator.h>

// Where a layer stands in the order of tw_take_turn.
typedef struct tw_turns {
    uint64_t choices; // a hash of those made so far, and of the run's seed
    size_t visit;     // how many earlier layers made the same ones
} tw_turns;

typedef struct tw_draw_state {
    tw_random random;
    tw_case *c;
    const tw_where *where;
    uint64_t choice; // picks among the predicate's alternatives
    tw_turns turns;
    bool is_lean; // it is spared the placements that are slow to set up
} tw_draw_state;

// Finishes what has been drawn so far, under any quantization. Free the copy even if it is invalid.
bool tw_finish_copy(const tw_draw *draw, tw_case *copy);

// Goes round a set of TW_TYPE() bits.
tw_type tw_nth_type(uint32_t types, size_t nth);

// The op's fused clamp, which is drawn to suit the results; null if it has none.
const tw_field *tw_clamp_field(const tw_op *op);
