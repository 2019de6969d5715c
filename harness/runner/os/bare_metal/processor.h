// Between the parts of a runner with no operating system: the memory map, and the processor.
#pragma once

#include "runner/trap.h"

#include <stddef.h>
#include <stdint.h>

// From twincheck.ld. The addresses of the last two are their values.
extern uint8_t tw_stack_start[], tw_heap_start[], tw_heap_end[], tw_cells_start[], tw_cells_end[];
extern uint8_t tw_stack_guard_size[], tw_cpu_hertz[];

// Arenas are runs of equal cells, with a closed cell after each. A set has bit n for cell n.
enum { TW_CELL_COUNT = 32 };
typedef uint32_t tw_cells;

static inline size_t tw_cell_size(void) {
    return ((uintptr_t)tw_cells_end - (uintptr_t)tw_cells_start) / TW_CELL_COUNT;
}

// The closed bytes at address 0, where the vector table may lie.
enum { TW_NULL_GUARD = 1024 };

// How many runs of open cells the processor can protect.
size_t tw_most_open_runs(void);
// Until tw_unprotect, any access to a cell that is not open faults, and any write to `read_only`.
// A run that starts at cell 0 has no guard before it.
void tw_protect(tw_cells open, tw_cells read_only);
void tw_unprotect(void);

// Calls tw_on_tick so often, or never for 0.
void tw_set_tick_rate(uint32_t per_second);

// Runs body(context), with the stack pointer to come back to in *landing.
void tw_call_with_landing(void (*body)(void *), void *context, void *volatile *landing);
// Returns from that call at once.
_Noreturn void tw_land(void *landing);

// The processor's handlers call these. They return a landing, or null to go on.
void *tw_on_fault(tw_trap trap);
void *tw_on_tick(void);
// Counts the calls of tw_on_tick.
extern volatile uint32_t tw_tick_count;

// Ends the body of tw_trap_run, as a fault would.
_Noreturn void tw_trap_raise(tw_trap trap);

// The processor calls it after a reset, on the runner's stack.
_Noreturn void tw_start(void);

// What semihosting offers besides the link. With another link, they halt, discard and count ticks.
_Noreturn void tw_host_exit(int status);
void tw_host_print(const void *text, size_t size);
// In hundredths of a second. QEMU gives its CPU time.
uint32_t tw_host_time(void);
