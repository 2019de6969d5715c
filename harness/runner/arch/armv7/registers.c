// Poisons the processor's state before a call, and inspects it afterwards.
#include "runner/arch.h"
#include "runner/lengths.h"

#include <stdio.h>

// In checked_call.S.
uint32_t tw_call_with_canaries(const tw_plan *plan, const tw_buffers *buffers,
                               const tw_window *window, tw_run_function *run, uint32_t poison,
                               bool has_neon);

uint32_t tw_checked_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                         tw_run_function *run, uint64_t poison) {
    return tw_call_with_canaries(plan, buffers, window, run, (uint32_t)poison,
                                 (tw_runner_features() & TW_CPU_NEON) != 0);
}

void tw_describe_damage(uint32_t damage, char *text, size_t size) {
    static const char *const names[] = {"r4",  "r5",  "r6",  "r7",  "r8",   "r9",
                                        "r10", "r11", "d8",  "d9",  "d10",  "d11",
                                        "d12", "d13", "d14", "d15", "FPSCR"};
    size_t length = (size_t)snprintf(text, size, "did not restore");
    for (size_t bit = 0; bit < TW_COUNT(names) && length < size; bit++) {
        if ((damage >> bit & 1) != 0) {
            length += (size_t)snprintf(text + length, size - length, " %s", names[bit]);
        }
    }
}

// The rest concerns SME, which is AArch64's.

uint32_t tw_settle_modes(void) {
    return 0;
}

bool tw_recover_from_signal(void *context) {
    (void)context;
    return false;
}

void tw_mend_signal_context(void *context) {
    (void)context;
}

// Linux does not let a 32-bit program read MIDR.
uint32_t tw_core_identity(void) {
    return 0;
}
