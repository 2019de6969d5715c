// What the runner needs of an operating system, besides arena.h, threads.h and trap.h. See os/.
#pragma once

#include "protocol/lengths.h"

#include <stdbool.h>

// The link to the driver is standard input and output.
bool tw_link_is_terminal(void);
// Takes it out of reach of a kernel's printf or getchar. Sets errno if it fails.
bool tw_link_open(void);
// Waits for some bytes, and returns how many; 0 at the end.
size_t tw_link_receive(uint8_t *to, size_t most);
// Exits if the driver is gone.
void tw_link_send(const uint8_t *from, size_t size);

// The bytes that the tensors of one case may span in all, with room left for the runner's own
// copies of them. The driver sends no larger case, and no far gap. 0 states no limit.
size_t tw_memory_for_tensors(void);

// Seconds on a clock that never steps.
double tw_clock_seconds(void);
bool tw_can_identify_core(void);
bool tw_has_emulated_system_calls(void);
// Changes this thread's vector length, and returns the one that it got; 0 if the system refuses.
size_t tw_ask_for_vector_bytes(tw_vector_mode mode, size_t bytes);
