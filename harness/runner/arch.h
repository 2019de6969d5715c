// What the runner needs of a processor architecture. See arch/.
#pragma once

#include "protocol/lengths.h"

#include <twincheck/kernel.h>

// Calls run with poison in the vector registers and on the stack. Returns the damage: bits for the
// registers and modes that it should have restored, and did not. They are restored now.
typedef void tw_run_function(const tw_plan *, const tw_buffers *, const tw_window *);
uint32_t tw_checked_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                         tw_run_function *run, uint64_t poison);
// After any other call into a kernel: likewise, for the modes alone.
uint32_t tw_settle_modes(void);
// Such as "did not restore x19 d8".
void tw_describe_damage(uint32_t damage, char *text, size_t size);

// Of this thread; 0 if the CPU lacks the mode.
size_t tw_vector_bytes(tw_vector_mode mode);
// Tries SME on a sample. Only an emulator can fail.
bool tw_outer_products_are_right(void);
// For a handler that will leave by a jump. Returns whether the signal came in streaming mode.
bool tw_recover_from_signal(void *context);
// For a handler that may return.
void tw_mend_signal_context(void *context);
// Such as "an instruction that this CPU lacks".
const char *tw_describe_illegal(const void *instruction, bool was_streaming);

// Each makes its call from the instruction at tw_marker.
typedef void tw_any_function(void);
tw_status tw_marked_call(const void *a, const void *b, const void *c, tw_any_function *function);
void tw_marked_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                   tw_run_function *run);
extern const uint32_t tw_marker[];

// The register that names the core's model. Reading it traps unless tw_can_identify_core.
uint32_t tw_core_identity(void);
