// Runs an elementwise op over any layout. The op supplies only a *span function*: one vector loop
// over whole groups of contiguous elements. Long rows go to it directly. Tails, short rows and
// strided elements are first packed together on the stack, so that they too fill every lane.
#pragma once

#include <twincheck/kernel.h>

enum { TW_GROUP = 16, TW_MAP_INPUTS = 2 };

typedef struct tw_span {
    size_t groups; // at least 1
    char *output;  // may be an input
    const char *inputs[TW_MAP_INPUTS];
    size_t advances[TW_MAP_INPUTS]; // bytes to the next group: 0 only for a broadcast input
} tw_span;

// Lanes past the last element hold anything, and must not affect the others.
typedef void tw_span_fn(const void *state, const tw_span *span);

// One operand's share of a block. Steps are in bytes, and 0 where it is broadcast.
typedef struct tw_rows {
    char *data;
    size_t element_size, step, row_step;
} tw_rows;

typedef struct tw_block {
    size_t length, rows; // neither is 0
    size_t operand_count;
    tw_rows operands[1 + TW_MAP_INPUTS]; // the output, then the inputs
} tw_block;

void tw_map_block(tw_span_fn *function, const void *state, const tw_block *block);

// The start of the state of a kernel that runs through tw_map_run.
typedef struct tw_mapping {
    tw_span_fn *span;
    size_t dense_groups; // if not 0, the whole window is one span of so many
} tw_mapping;

// For an op of one input: lets a run over all of a dense tensor skip the walk. Never declines.
tw_status tw_map_configure(const tw_plan *plan, tw_mapping *mapping);
void tw_map_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// Calls a span function of one input on whole groups of contiguous elements.
static inline void tw_map_dense(tw_span_fn *function, const void *state, void *output,
                                const void *input, size_t count) {
    function(state, &(tw_span){.groups = count / TW_GROUP, .output = output, .inputs = {input}});
}
