// Poisons the processor's state before a call, and inspects it afterwards.
#include "modes.h"
#include "runner/arch.h"
#include "runner/lengths.h"

#include <stdio.h>
#include <string.h>

// In checked_call.S.
enum { POISONS_SVE = 1 << 0, HAS_SME = 1 << 1 };
uint32_t tw_call_with_canaries(const tw_plan *plan, const tw_buffers *buffers,
                               const tw_window *window, tw_run_function *run, uint64_t poison,
                               uint64_t options);

static const char *const register_names[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25",
                                             "x26", "x27", "x28", "x29", "d8",  "d9",  "d10",
                                             "d11", "d12", "d13", "d14", "d15", "FPCR"};
enum {
    ANY_REGISTER = (1 << TW_COUNT(register_names)) - 1,
    SAVED_VECTORS = 0xff << 11,
    STREAMING_ON = 1 << 20,
    ZA_ON = 1 << 21,
    OTHER_LENGTH = 1 << 22,
};

static bool has(uint32_t feature) {
    return (tw_runner_features() & feature) != 0;
}

// The procedure call standard lets a caller leave ZA on, with data that it wants back. Starting ZA
// then does not clear it. The room for that data is shared by all threads, since none reads it.
static const tw_lazy_save *poison_za(uint8_t poison) {
    static _Alignas(16) uint8_t room[TW_LONGEST_VECTOR * TW_LONGEST_VECTOR];
    static _Thread_local tw_lazy_save save;
    _Alignas(16) uint8_t row[TW_LONGEST_VECTOR];
    memset(row, poison, sizeof row);
    save = (tw_lazy_save){room, tw_streaming_bytes()};
    tw_fill_dormant_za(row, has(TW_CPU_SME2), &save);
    return &save;
}

// ZA may stay on only if it is as dormant as it was.
static uint32_t settle(const tw_lazy_save *dormant) {
    uint32_t damage = 0;
    const uint64_t svcr = has(TW_CPU_SME) ? tw_read_svcr() : 0;
    if (svcr != 0 || dormant != NULL) {
        const bool is_dormant = dormant != NULL && tw_read_tpidr2() == dormant;
        tw_stop_sme();
        damage |= (svcr & TW_SVCR_STREAMING) != 0 ? STREAMING_ON : 0;
        damage |= (svcr & TW_SVCR_ZA) != 0 && !is_dormant ? ZA_ON : 0;
    }
    return damage | (tw_restore_lengths() ? OTHER_LENGTH : 0);
}

uint32_t tw_settle_modes(void) {
    return settle(NULL);
}

uint32_t tw_checked_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                         tw_run_function *run, uint64_t poison) {
    const uint32_t needs = plan->kernel->features;
    const bool is_scalable = (needs & (TW_CPU_ANY_SVE | TW_CPU_ANY_SME)) != 0;
    tw_restore_lengths(); // each thread has its own
    // Under the other poison ZA is off, so that a kernel which leaves it on shows.
    const bool poisons_za = (needs & TW_CPU_ANY_SME) != 0 && (poison & 0x80) == 0;
    const tw_lazy_save *dormant = poisons_za ? poison_za((uint8_t)poison) : NULL;
    const uint64_t options =
        (is_scalable && has(TW_CPU_SVE) ? POISONS_SVE : 0) | (has(TW_CPU_SME) ? HAS_SME : 0);
    const uint32_t damage = tw_call_with_canaries(plan, buffers, window, run, poison, options);
    return damage | settle(dormant);
}

void tw_describe_damage(uint32_t damage, char *text, size_t size) {
    static const char *const modes[] = {"", "left streaming mode on", "left ZA on",
                                        "left streaming mode and ZA on"};
    size_t length = (size_t)snprintf(text, size, "%s", modes[damage / STREAMING_ON % 4]);
    if ((damage & OTHER_LENGTH) != 0 && length < size) {
        length += (size_t)snprintf(text + length, size - length, "%schanged the vector length",
                                   length > 0 ? ", and " : "");
    }
    // They cannot be restored before streaming mode has ended.
    damage &= (damage & STREAMING_ON) != 0 ? ~(uint32_t)SAVED_VECTORS : ~0U;
    if ((damage & ANY_REGISTER) != 0 && length < size) {
        length += (size_t)snprintf(text + length, size - length, "%sdid not restore",
                                   length > 0 ? ", and " : "");
    }
    for (size_t bit = 0; bit < TW_COUNT(register_names) && length < size; bit++) {
        if ((damage >> bit & 1) != 0) {
            length += (size_t)snprintf(text + length, size - length, " %s", register_names[bit]);
        }
    }
}

uint32_t tw_core_identity(void) {
    uint64_t midr = 0;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    return (uint32_t)midr;
}
