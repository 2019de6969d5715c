// What the variants share: all but the arithmetic on one head.
#pragma once

#include "common/specialize.h"

#include <twincheck/kernel.h>

// All are contiguous, and the output may be the input.
typedef struct tw_head {
    const char *input, *cos, *sin;
    char *output;
    size_t pairs;
} tw_head;

// Turns the pairs, and leaves the rest of the head alone.
typedef void tw_turn_fn(const tw_head *head);

typedef struct tw_rope_state {
    tw_turn_fn *turn;
    size_t pairs;
    size_t head_bytes, row_bytes;
} tw_rope_state;

tw_status tw_rope_configure(tw_plan *plan, tw_rope_state *state, tw_turn_fn *turn);
void tw_rope_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

enum { TW_ROPE_STEP = 8 };

// Turns `count` pairs, at most a step of them, from pair `first` on.
typedef void tw_turn_step_fn(tw_type type, bool interleaved, const tw_head *head, size_t first,
                             size_t count);

// The loop of a tw_turn_fn. The copy of the head cannot be changed by the stores.
TW_INLINE void tw_turn_in_steps(tw_turn_step_fn *step, tw_type type, bool interleaved,
                                tw_head head) {
    size_t done = 0;
    for (; done + TW_ROPE_STEP <= head.pairs; done += TW_ROPE_STEP) {
        step(type, interleaved, &head, done, TW_ROPE_STEP);
    }
    if (done < head.pairs) {
        step(type, interleaved, &head, done, head.pairs % TW_ROPE_STEP);
    }
}

// Where a step's elements lie in a head, as two runs of at most a step each. Of halves, these are
// the pairs' first and second elements.
typedef struct tw_rope_runs {
    size_t offsets[2]; // bytes
    size_t counts[2];
} tw_rope_runs;

TW_INLINE tw_rope_runs tw_runs_of_step(size_t element_size, bool interleaved, size_t pairs,
                                       size_t first, size_t count) {
    if (!interleaved) {
        return (tw_rope_runs){{first * element_size, (pairs + first) * element_size},
                              {count, count}};
    }
    const size_t leading = tw_smaller(2 * count, TW_ROPE_STEP);
    return (tw_rope_runs){{2 * first * element_size, (2 * first + leading) * element_size},
                          {leading, 2 * count - leading}};
}
