// What the runner needs of an operating system, besides arena.h, threads.h and trap.h. See os/.
#pragma once

#include "protocol/lengths.h"

#include <stdbool.h>
#include <twincheck/link.h>

typedef struct tw_system {
    bool has_threads, has_row_guards; // cases run without what it lacks
    // Bytes of requests to read at once, and of results to gather. 0 if memory is scarce: the
    // runner then holds one request, and keeps nothing from it.
    size_t batch_size;
} tw_system;
extern const tw_system tw_this_system;

// Under Linux the link to the driver is standard input and output.
bool tw_link_is_terminal(void);
// Takes it out of reach of a kernel's printf or getchar. Sets errno if it fails.
bool tw_link_open(void);

// The bytes of stack that the last tw_checked_call used; 0 if that is not measured.
size_t tw_stack_used(void);

// The bytes that the tensors of one case may span in all, with room left for the runner's own
// copies of them. The driver sends no larger case, and no far gap. 0 states no limit.
size_t tw_memory_for_tensors(void);

// Seconds on a clock that never steps.
double tw_clock_seconds(void);
bool tw_can_identify_core(void);
bool tw_has_emulated_system_calls(void);
// Changes this thread's vector length, and returns the one that it got; 0 if the system refuses.
size_t tw_ask_for_vector_bytes(tw_vector_mode mode, size_t bytes);
