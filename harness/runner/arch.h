// What the runner needs of a processor architecture. See arch/.
#pragma once

#include <twincheck/kernel.h>

// Calls run with poison in the vector registers and on the stack. Returns a bit for each register
// that it should have restored, and did not.
uint32_t tw_checked_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                         void (*run)(const tw_plan *, const tw_buffers *, const tw_window *),
                         uint64_t poison);
// By those bits, and ended by a null.
extern const char *const tw_register_names[];

// Calls function(a, b, c) from the instruction at tw_marker. The status is meaningless if the
// function returns none.
typedef void tw_any_function(void);
tw_status tw_marked_call(const void *a, const void *b, const void *c, tw_any_function *function);
extern const uint32_t tw_marker[];

// The register that names the core's model. Reading it traps unless tw_can_identify_core.
uint32_t tw_core_identity(void);
